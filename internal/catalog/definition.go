package catalog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/yosida95/uritemplate/v3"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A definition is what a model reads about an endpoint, and what a lock pins.
type definition struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description"`

	InputSchema  jsontext.Value `json:"inputSchema,omitzero"`
	OutputSchema jsontext.Value `json:"outputSchema,omitzero"`
	Annotations  *annotations   `json:"annotations,omitzero"`

	URI         string     `json:"uri,omitzero"`
	URITemplate string     `json:"uriTemplate,omitzero"`
	MIMEType    string     `json:"mimeType,omitzero"`
	Arguments   []argument `json:"arguments,omitzero"`

	// With these in it, a lock also pins what a tool may do and who may call it.
	Meta struct {
		Effect effect.Effect `json:"dev.masugata/effect"`
		Scopes []string      `json:"dev.masugata/scopes"`
		Text   string        `json:"dev.masugata/text,omitzero"`
	} `json:"_meta"`
}

type annotations struct {
	ReadOnly    bool `json:"readOnlyHint"`
	Destructive bool `json:"destructiveHint"`
	Idempotent  bool `json:"idempotentHint"`
	OpenWorld   bool `json:"openWorldHint"`
}

type argument struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	Required    bool   `json:"required"`
}

// define sets e.Definition.
func (e *Endpoint) define() {
	d := definition{Name: e.Name, Title: e.Title, Description: e.Description}
	switch e.Kind {
	case Tool:
		e.defineTool(&d)
	case Resource:
		e.defineResource(&d)
	case Prompt:
		e.Need(strings.TrimSpace(e.Text) != "", "no Text; fix: write what the model is asked to do")
		e.Text, _ = sanitize.Cleaner{}.Clean(e.Text, false)
		d.Arguments = e.flatFields()
	}
	d.Meta.Effect, d.Meta.Scopes, d.Meta.Text = e.Effect, e.Scopes, e.Text
	encoded, err := json.Marshal(d)
	if err != nil {
		e.Need(false, "its text is not valid UTF-8; fix: correct the name, title or description")
		return
	}
	e.Definition = encoded
}

// defineTool derives the annotations from the effect. Fetch is not read-only,
// since some clients skip their prompt on that hint.
func (e *Endpoint) defineTool(d *definition) {
	d.InputSchema = e.InputSchema
	if e.Output != nil {
		d.OutputSchema = e.Output.Schema()
	}
	d.Annotations = &annotations{
		ReadOnly:    e.Effect == effect.Read,
		Destructive: e.Effect == effect.Write && !e.Additive || e.Effect == effect.Destroy || e.Effect == effect.Send,
		Idempotent:  e.Effect == effect.Read || e.Idempotent,
		OpenWorld:   e.Effect.Outbound(),
	}
}

func (e *Endpoint) defineResource(d *definition) {
	fields := e.flatFields()
	template, err := uritemplate.New(e.URI)
	if err != nil || !strings.Contains(e.URI, ":") {
		e.Need(false, `URI is not a URI or a template; fix: write it as "helpdesk://tickets/{id}"`)
		return
	}
	e.template = template
	variables := template.Varnames()
	matched := !slices.ContainsFunc(fields, func(f argument) bool { return !slices.Contains(variables, f.Name) })
	e.Need(e.Decode == nil || matched && len(fields) == len(variables),
		"the variables of URI are not the fields of the input; fix: give each field one {variable}, by its JSON name")

	if len(e.Attaches) == 0 {
		d.MIMEType = "application/json"
	}
	if e.IsTemplate() {
		d.URITemplate = e.URI
	} else {
		d.URI = e.URI
	}
}

// flatFields lists, in order, the fields of an input that arrives as strings:
// the arguments of a prompt, or the variables of a URI.
func (e *Endpoint) flatFields() (fields []argument) {
	var input struct {
		Properties jsontext.Value `json:"properties"`
		Required   []string       `json:"required"`
	}
	if json.Unmarshal(e.InputSchema, &input) != nil {
		return nil // the input has problems of its own
	}
	properties := jsontext.NewDecoder(bytes.NewReader(input.Properties))
	_, _ = properties.ReadToken() // the opening brace, if there are any properties
	for properties.PeekKind() == '"' {
		var name string
		var property struct {
			Type        string `json:"type"`
			Description string `json:"description"`
		}
		if json.UnmarshalDecode(properties, &name) != nil || json.UnmarshalDecode(properties, &property) != nil {
			break
		}
		e.Need(property.Type != "object" && property.Type != "array",
			"input field "+name+": a "+string(e.Kind)+" takes no lists or objects; fix: use a string, number or boolean")
		fields = append(fields, argument{name, property.Description, slices.Contains(input.Required, name)})
	}
	return fields
}
