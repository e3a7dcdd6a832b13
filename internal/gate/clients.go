package gate

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// The names by which some clients introduce themselves. docs/connect.md says what each does.
const (
	ownClient = "masugata"
	codex     = "codex-mcp-client"
)

// Client implements pipeline.Person.
func (r *Request) Client() pipeline.Client {
	return pipeline.Client{
		Form: r.Form, ShowsAll: r.clientName == ownClient, Waits: !r.Modern(),
		// On stdio the server opens the page itself, and the link that a client could show unlocks nothing.
		Link: r.URL && !r.onStdio, HTTPSOnly: r.clientName == codex,
	}
}

// tooSoon is less than a person takes to say no. A question's id has its time only to the second.
const tooSoon = 2 * time.Second

// choice returns the answer that r brings. Codex, when it is told never to ask,
// declines in the same words as a person, and only its speed gives it away.
func (r *Request) choice(desk *approval.Desk) approval.Choice {
	choice := r.Answer.choice()
	if r.clientName != codex || choice != approval.Decline {
		return choice
	}
	if asked, ok := desk.Issued(r.Key, "", r.State); ok && desk.Now().Sub(asked) < tooSoon {
		return approval.NoAnswer
	}
	return choice
}

// orderingHint is a boolean that Gemini CLI adds to every tool's schema, for its
// own scheduler, and then passes on with the arguments.
var orderingHint = []byte(`"wait_for_previous"`)

// withoutOrderingHint cuts that member out of args, unless the tool has such a
// field. Every other byte stays as it was sent, for the tool's own checks.
func withoutOrderingHint(args []byte, tool *catalog.Endpoint) []byte {
	if tool == nil || !bytes.Contains(args, orderingHint) || bytes.Contains(tool.InputSchema, orderingHint) {
		return args
	}
	members := jsontext.NewDecoder(bytes.NewReader(args), jsontext.AllowDuplicateNames(true))
	if open, err := members.ReadToken(); err != nil || open.Kind() != jsontext.KindBeginObject {
		return args
	}
	for first := true; ; first = false {
		start := members.InputOffset()
		name, err := members.ReadValue()
		isHint := bytes.Equal(name, orderingHint)
		kind := members.PeekKind()
		if err != nil || members.SkipValue() != nil {
			return args
		}
		if isHint && (kind == jsontext.KindTrue || kind == jsontext.KindFalse) {
			rest := bytes.TrimSpace(args[members.InputOffset():])
			if first { // any other member goes with the comma before it
				rest = bytes.TrimPrefix(rest, []byte(","))
			}
			return slices.Concat(args[:start], rest)
		}
	}
}
