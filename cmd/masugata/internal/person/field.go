package person

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/upstream"
)

// A field is one property of an elicitation form. Its default is left out on
// purpose: the server does not choose what pressing Enter means.
type field struct {
	Type        string           `json:"type"`
	Title       string           `json:"title"`
	Description string           `json:"description"`
	Enum        []jsontext.Value `json:"enum"`
	OneOf       []choice         `json:"oneOf"`
	AnyOf       []choice         `json:"anyOf"`
	Items       *field           `json:"items"`
}

type choice struct {
	Const jsontext.Value `json:"const"`
	Title string         `json:"title"`
}

func (c choice) word() string { return cmp.Or(upstream.Text(c.Const), string(c.Const)) }

func (f field) choices() []choice {
	if f.Items != nil {
		return f.Items.choices()
	}
	choices := slices.Concat(f.OneOf, f.AnyOf)
	for _, value := range f.Enum {
		choices = append(choices, choice{Const: value})
	}
	return choices
}

func (f field) prompt(name string, required bool) string {
	label := cmp.Or(f.Title, name)
	if f.Description != "" {
		label += " (" + f.Description + ")"
	}
	if f.Type == "boolean" {
		return sanitize.RevealLine(label) + " [y/N] "
	}
	var words []string
	for _, c := range f.choices() {
		words = append(words, strings.TrimSuffix(c.word()+" = "+c.Title, " = "))
	}
	expected := cmp.Or(strings.Join(words, " / "), f.Type, "string")
	if f.Type == "array" {
		expected += "; any, with commas"
	}
	empty := "skips"
	if required {
		empty = "declines"
	}
	return sanitize.RevealLine(label+" ["+expected) + "; empty " + empty + "] "
}

// parse turns what was typed into the field's JSON value.
func (f field) parse(line string) (any, error) {
	switch choices := f.choices(); {
	case f.Type == "boolean":
		yes := slices.Contains([]string{"y", "yes", "true"}, strings.ToLower(line))
		if !yes && !slices.Contains([]string{"", "n", "no", "false"}, strings.ToLower(line)) {
			return nil, errors.New("not y or n")
		}
		return yes, nil
	case line == "":
		return nil, nil
	case f.Type == "array" && f.Items != nil:
		var values []any
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' }) {
			value, err := f.Items.parse(strings.TrimSpace(word))
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return values, nil
	case len(choices) > 0 && !slices.ContainsFunc(choices, func(c choice) bool { return c.word() == line }):
		return nil, errors.New("not one of the choices")
	case f.Type == "integer":
		n, err := strconv.ParseInt(line, 10, 64)
		if err != nil {
			return nil, errors.New("not a whole number")
		}
		return n, nil
	case f.Type == "number":
		n, err := strconv.ParseFloat(line, 64)
		if err != nil || !jsontext.Value(line).IsValid() {
			return nil, errors.New("not a number")
		}
		return n, nil
	}
	return line, nil
}
