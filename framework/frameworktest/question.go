package frameworktest

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/catalog"
)

// Questioned is the [Result.Code] of a call that asks its user a question of its own.
const Questioned = "questioned"

// Answer answers as a user who fills in a tool's own question, and returns what the
// call then gives. answer is the question's answer struct, a map, or a string of JSON.
func (r *Result) Answer(answer any) *Result {
	k := r.client.kit
	k.t.Helper()
	return r.Is(Questioned).retry(r.state, `{"action":"accept","content":`+string(k.encode(answer))+`}`)
}

// Complete asks for the values that could follow typed, in an argument of the prompt
// with this name or a variable of the resource with this URI template. See [Result.Values].
func (c *Client) Complete(promptOrTemplate, argument, typed string) *Result {
	c.kit.t.Helper()
	ref := map[string]string{"type": "ref/resource", "uri": promptOrTemplate}
	if catalog.ValidName(promptOrTemplate) {
		ref = map[string]string{"type": "ref/prompt", "name": promptOrTemplate}
	}
	return c.send(mcp.MethodCompletionComplete, params{Ref: ref, Argument: map[string]string{"name": argument, "value": typed}})
}

// Values returns the suggestions of [Client.Complete]. It ends the test unless r is a success.
func (r *Result) Values() []string {
	k := r.client.kit
	k.t.Helper()
	var m struct {
		Result struct {
			Completion struct {
				Values []string `json:"values"`
			} `json:"completion"`
		} `json:"result"`
	}
	k.must(json.Unmarshal(jsontext.Value(r.OK().Raw), &m))
	return m.Result.Completion.Values
}
