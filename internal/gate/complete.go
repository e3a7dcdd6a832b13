package gate

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// This file frames completion/complete, which is a call to a completer.

// completeParams are the members of its params, as they were sent.
type completeParams struct{ ref, argument, context jsontext.Value }

// findCompleter returns the endpoint that completes what r refers to, if any, and
// its arguments. It refuses r if there is no such prompt or template.
func (d *Dispatcher) findCompleter(r *Request) (*catalog.Endpoint, []byte) {
	var ref struct {
		Type string `json:"type"`
		Name string `json:"name"`
		URI  string `json:"uri"`
	}
	var parent *catalog.Endpoint
	switch err := json.Unmarshal(r.complete.ref, &ref); {
	case err != nil:
	case ref.Type == "ref/prompt":
		parent = d.Catalog.Find(catalog.Prompt, ref.Name)
	case ref.Type == "ref/resource":
		parent = d.Catalog.FindTemplate(ref.URI)
	}
	arguments, err := r.complete.arguments()
	if parent == nil || err != nil {
		r.refuse(NewFault("unknown_completion", mcp.INVALID_PARAMS, "Invalid request: it must name a listed prompt or template, and an argument."))
		return nil, nil
	}
	return d.Catalog.Find(parent.Kind.Completer(), parent.Name), arguments
}

// arguments only moves the values. The pipeline checks them.
func (p *completeParams) arguments() ([]byte, error) {
	var sent struct {
		Name   jsontext.Value `json:"name,omitzero"`
		Value  jsontext.Value `json:"value,omitzero"`
		Others jsontext.Value `json:"arguments,omitzero"`
	}
	if err := json.Unmarshal(p.argument, &sent); err != nil {
		return nil, err
	}
	if p.context != nil {
		if err := json.Unmarshal(p.context, &sent); err != nil {
			return nil, err
		}
	}
	return json.Marshal(sent)
}

var noCompletions = Reply{Result: []byte(`{"completion":{"values":[],"hasMore":false}}`)}

// frameCompletions unwraps the values, since the protocol has no room for a mark.
// One that was cleaned or cut is left out: it is no longer a value that would work.
func frameCompletions(v *pipeline.Value, labels pipeline.Labels) Reply {
	var output struct {
		Values []struct {
			Text      string   `json:"untrusted"`
			Cleaned   []string `json:"cleaned"`
			Truncated bool     `json:"truncated"`
		} `json:"values"`
		HasMore bool `json:"hasMore"`
	}
	if json.Unmarshal(v.JSON, &output) != nil {
		return noCompletions
	}
	var framed struct {
		Completion struct {
			Values  []string `json:"values"`
			HasMore bool     `json:"hasMore"`
		} `json:"completion"`
	}
	framed.Completion.HasMore = output.HasMore
	for _, value := range output.Values {
		if value.Cleaned == nil && !value.Truncated {
			framed.Completion.Values = append(framed.Completion.Values, value.Text)
		}
	}
	encoded, _ := json.Marshal(framed) // the pipeline's texts are valid UTF-8
	return Reply{Result: encoded, Meta: labelMeta[labels]}
}
