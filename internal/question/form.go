package question

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// maxChoices is how many a form lists for one field.
const maxChoices = 25

// A Choice is one value that a field may take, and what a person knows it by.
type Choice struct{ Value, Label string }

func (c Choice) String() string {
	if c.Label == "" {
		return c.Value
	}
	return c.Value + ": " + c.Label
}

// Details are the part of a question that comes from data. They count as a stranger's text.
type Details struct {
	About   []string
	Choices map[string][]Choice // by field
}

// Empty reports whether the question has only the author's words.
func (d Details) Empty() bool { return len(d.About) == 0 && len(d.Choices) == 0 }

// A Form is a question with its details, as one call puts it.
type Form struct {
	*Question
	Details
}

// A property is the schema of a field, as far as the protocol's forms have one.
type property struct {
	Type        string         `json:"type,omitzero"`
	Title       string         `json:"title,omitzero"`
	Description string         `json:"description,omitzero"`
	Default     jsontext.Value `json:"default,omitzero"`
	Format      string         `json:"format,omitzero"`
	MinLength   jsontext.Value `json:"minLength,omitzero"`
	MaxLength   jsontext.Value `json:"maxLength,omitzero"`
	Minimum     jsontext.Value `json:"minimum,omitzero"`
	Maximum     jsontext.Value `json:"maximum,omitzero"`
	MinItems    jsontext.Value `json:"minItems,omitzero"`
	MaxItems    jsontext.Value `json:"maxItems,omitzero"`
	Enum        jsontext.Value `json:"enum,omitzero"`
	EnumNames   []string       `json:"enumNames,omitzero"`
	OneOf       []option       `json:"oneOf,omitzero"`
	AnyOf       []option       `json:"anyOf,omitzero"`
	Items       *property      `json:"items,omitzero"`
}

type option struct {
	Value string `json:"const"`
	Title string `json:"title"`
}

// Check returns the author's mistake in the details, if any.
func (f Form) Check() error {
	unused := len(f.Choices)
	for _, field := range f.fields {
		choices, given := f.Choices[field.name]
		switch {
		case !given && field.Items != nil && field.Items.Enum == nil:
			return fmt.Errorf("the list %s has neither an enum nor choices", field.name)
		case !given:
			continue
		case field.Type != "string" && field.Type != "array":
			return fmt.Errorf("%s has choices, but is neither a string nor a list", field.name)
		case len(choices) == 0:
			return fmt.Errorf("%s has no choice to make", field.name)
		}
		unused--
	}
	if unused > 0 {
		return errors.New("it has choices for a field that its answer lacks")
	}
	return nil
}

// Digest differs for forms that differ, so that an answer counts only for what was asked.
func (f Form) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s %#v", f.Name, f.Text, f.Answer.Schema(), f.Details))
	return hex.EncodeToString(sum[:16])
}

// Show returns the form's text and schema, and reports whether the room shows them whole.
// The text opens with the server's words, which no approval does.
func (f Form) Show(asker string, room approval.Room, cleaner sanitize.Cleaner) (text string, fields jsontext.Value, shown bool) {
	about := make([]string, len(f.About))
	for i, passage := range f.About {
		about[i], _ = cleaner.Clean(passage, true)
	}
	text, shown = room.Lay(asker+" asks: "+f.Text, about)

	var members []string
	for _, field := range f.fields {
		p, listed := field.with(f.Choices[field.name], cleaner)
		encoded, err := json.Marshal(p)
		shown = shown && listed && err == nil
		members = append(members, string(schema.AppendString(nil, field.name))+":"+string(encoded))
	}
	required, _ := json.Marshal(f.required) // the author's names, which the schema has held already
	return text, fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(members, ","), required), shown
}

// with returns p narrowed to the choices, and reports whether a form can list them.
func (p property) with(choices []Choice, cleaner sanitize.Cleaner) (_ property, listed bool) {
	if len(choices) > maxChoices {
		return p, false
	}
	var options []option
	var values, titles []string
	for _, choice := range choices {
		cleaned, _ := cleaner.Clean(choice.String(), true)
		title, shown := approval.QuoteLabel(cleaned)
		// A label may be cut or masked. A value goes out as it is, and must show as it is.
		showsValue := strings.Contains(title, choice.Value) && approval.FitsChoice(choice.Value) && !cleaner.HasSecret(choice.Value)
		if !shown || !showsValue || slices.Contains(titles, title) {
			return p, false
		}
		options = append(options, option{choice.Value, title})
		values = append(values, choice.Value)
		titles = append(titles, title)
	}
	switch {
	case len(choices) == 0 && p.Items != nil:
		p.Items = &property{Type: "string", Enum: p.Items.Enum}
	case len(choices) == 0:
	case p.Items != nil:
		p = property{Type: p.Type, Title: p.Title, MinItems: p.MinItems, MaxItems: p.MaxItems, Items: &property{AnyOf: options}}
	case p.Enum != nil: // it stays an enum, which the oldest clients read too
		enum, _ := json.Marshal(values) // each fits a label, so it is valid UTF-8
		p = property{Type: p.Type, Title: p.Title, Enum: enum, EnumNames: titles}
	default:
		p = property{Type: p.Type, Title: p.Title, OneOf: options}
	}
	return p, true
}

// Lines returns the details as text, for a model that has to ask in the form's place.
func (f Form) Lines() []string {
	lines := slices.Clone(f.About)
	for _, field := range f.fields {
		for _, choice := range f.Choices[field.name] {
			lines = append(lines, field.name+" "+choice.String())
		}
	}
	return lines
}

// Wants names the fields of the answer, each with the values that its type lists.
func (f Form) Wants() string {
	wants := make([]string, len(f.fields))
	for i, field := range f.fields {
		wants[i] = field.name
		enum := field.Enum
		if field.Items != nil {
			enum = field.Items.Enum
		}
		if enum != nil && f.Choices[field.name] == nil {
			wants[i] += " from " + string(enum)
		}
	}
	return strings.Join(wants, ", ")
}

var itemIndex = regexp.MustCompile(`\[\d+\]$`)

// Offers reports whether a part of an answer is among the choices, if its field has any.
func (f Form) Offers(leaf schema.Leaf) bool {
	choices, limited := f.Choices[itemIndex.ReplaceAllString(leaf.Path, "")]
	leftOut := leaf.Text == "" && !slices.Contains(f.required, leaf.Path) && !itemIndex.MatchString(leaf.Path)
	emptyList := leaf.Kind == schema.Literal
	if !limited || leftOut || emptyList {
		return true
	}
	return slices.ContainsFunc(choices, func(c Choice) bool { return c.Value == leaf.Text })
}
