package frameworktest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/gate"
)

// The values of [Result.Code] that are the kit's own.
const (
	Asked         = "asked"          // the server wants the user's approval
	ProtocolError = "protocol_error" // a JSON-RPC error with no code of ours, such as for an unknown tool
)

// A Result is what came back.
type Result struct {
	// Code is "" for a success, [Asked], [Questioned], or the code of a refusal, such as
	// "not_found", "invalid_arguments" or "rate_limited".
	Code string
	// Text is what the model reads: the output's JSON, or the error.
	Text string
	// Prompt is what the user is shown when they are asked.
	Prompt string
	// Warning is the line of Prompt that starts with "Warning:", if there is one.
	Warning string
	// Offered says that the user may also give a grant.
	Offered bool
	// Untrusted and Private are the result's labels.
	Untrusted, Private bool
	// Wait is how long a refusal says to wait.
	Wait time.Duration

	Status int    // of HTTP
	Raw    string // the whole JSON-RPC message

	client      *Client
	method      mcp.MCPMethod
	params      params
	state, page string
	key         string // of the input request
}

type refusal struct {
	Code    string `json:"code"`
	Seconds int    `json:"retryAfterSeconds"`
}

type block struct {
	Text    string `json:"text"`
	Content *block `json:"content"` // of a prompt's message
}

type reply struct {
	Error *struct {
		Message string  `json:"message"`
		Data    refusal `json:"data"`
	} `json:"error"`
	Result struct {
		Content  []block `json:"content"`
		Contents []block `json:"contents"`
		Messages []block `json:"messages"`
		State    string  `json:"requestState"`
		Requests map[string]struct {
			Params struct {
				Message string `json:"message"`
				URL     string `json:"url"`
				Form    struct {
					Fields map[string]jsontext.Value `json:"properties"`
				} `json:"requestedSchema"`
			} `json:"params"`
		} `json:"inputRequests"`
		Meta struct {
			Refusal refusal `json:"dev.masugata/refusal"`
			Trust   struct {
				Untrusted bool `json:"untrusted"`
				Sensitive bool `json:"sensitive"`
			} `json:"io.modelcontextprotocol/trust-annotations"`
		} `json:"_meta"`
	} `json:"result"`
}

func (r *Result) parse() error {
	var m reply
	if err := json.Unmarshal([]byte(r.Raw), &m); err != nil {
		return fmt.Errorf("the reply is not JSON-RPC: %w: %.200s", err, r.Raw)
	}
	var texts []string
	for _, b := range slices.Concat(m.Result.Content, m.Result.Contents, m.Result.Messages) {
		if text := cmp.Or(b.Content, &b).Text; text != "" {
			texts = append(texts, text)
		}
	}
	refused := m.Result.Meta.Refusal
	if m.Error != nil {
		refused, texts = m.Error.Data, []string{m.Error.Message}
		refused.Code = cmp.Or(refused.Code, ProtocolError)
	}
	r.Code, r.Wait, r.Text = refused.Code, time.Duration(refused.Seconds)*time.Second, strings.Join(texts, "\n")
	r.Untrusted, r.Private = m.Result.Meta.Trust.Untrusted, m.Result.Meta.Trust.Sensitive
	for key, question := range m.Result.Requests { // there is at most one
		r.key = key
		r.Code, r.Prompt, r.state, r.page = Asked, question.Params.Message, m.Result.State, question.Params.URL
		r.Offered = question.Params.Form.Fields["grant"] != nil
		if key != gate.AnswerKey {
			r.Code = Questioned
		}
	}
	if r.page != "" {
		return r.readPage()
	}
	if strings.HasPrefix(r.Prompt, "Warning:") {
		r.Warning, _, _ = strings.Cut(r.Prompt, "\n")
	}
	return nil
}

// OK ends the test unless r is a success.
func (r *Result) OK() *Result {
	r.client.kit.t.Helper()
	return r.Is("")
}

// Is ends the test unless r has this code.
func (r *Result) Is(code string) *Result {
	t := r.client.kit.t
	t.Helper()
	if r.Code != code {
		t.Fatalf("%s %s: got %s, want %s\n%s", r.method, r.params.Name+r.params.URI,
			cmp.Or(r.Code, "success"), cmp.Or(code, "success"), r.Text+r.Prompt)
	}
	return r
}

// Get returns the value at a dotted path in the output, such as
// "tickets.0.subject.untrusted": a string as it is, and anything else as JSON.
// It ends the test if there is none.
func (r *Result) Get(path string) string {
	t := r.client.kit.t
	t.Helper()
	value := jsontext.Value(r.OK().Text)
	for step := range strings.SplitSeq(path, ".") {
		var (
			object map[string]jsontext.Value
			list   []jsontext.Value
		)
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &list) == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else if json.Unmarshal(value, &object) == nil && object[step] != nil {
			value = object[step]
		} else {
			t.Fatalf("the output has nothing at %q: %s", path, r.Text)
		}
	}
	text := string(value)
	if value.Kind() == '"' {
		r.client.kit.must(json.Unmarshal(value, &text))
	}
	return text
}

// Approve answers as a user who approves, in the form or on the page, and returns what the call then gives.
func (r *Result) Approve() *Result {
	r.client.kit.t.Helper()
	return r.answer(approval.Approve, `{"action":"accept","content":{"approve":true}}`)
}

// Grant is Approve for a user who also takes the grant that is offered. It ends
// the test if none was offered, or if the user holds none after the call.
func (r *Result) Grant() *Result {
	k := r.client.kit
	k.t.Helper()
	if !r.Is(Asked).Offered {
		k.t.Fatalf("%s: no grant was offered; use Approve\n%s", r.params.Name, r.Prompt)
	}
	result := r.answer(approval.ApproveAndGrant, `{"action":"accept","content":{"approve":true,"grant":true}}`)
	id, _, _ := strings.Cut(r.state, ".") // any answers follow it
	held, err := r.client.holdsGrant(id)
	k.must(err)
	if !held {
		k.t.Fatalf("%s: no grant was made, or the call itself ended it\n%s", r.params.Name, result.Text)
	}
	return result
}

// Decline answers as a user who says no, to an approval or to a tool's own question.
func (r *Result) Decline() *Result {
	r.client.kit.t.Helper()
	if r.Code == Questioned {
		return r.retry(r.state, `{"action":"decline"}`)
	}
	return r.answer(approval.Decline, `{"action":"decline"}`)
}

func (r *Result) answer(button approval.Choice, answer string) *Result {
	r.client.kit.t.Helper()
	if r.Is(Asked); r.page != "" {
		r.client.kit.must(r.client.press(r.page, string(button)))
		answer = `{"action":"accept"}`
	}
	return r.retry(r.state, answer)
}

func (r *Result) retry(state, answer string) *Result {
	r.client.kit.t.Helper()
	p := r.params
	p.State, p.Responses = state, jsontext.Value(`{"`+cmp.Or(r.key, gate.AnswerKey)+`":`+answer+`}`)
	return r.client.send(r.method, p)
}
