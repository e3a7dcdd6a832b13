package gate

import (
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/catalog"
)

func TestCodexDecliningByItselfIsNoAnswer(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	desk := &approval.Desk{Now: func() time.Time { return now }}
	id := desk.NewID("ann", "")
	want := func(client string, choice approval.Choice) {
		t.Helper()
		r := &Request{Key: "ann", clientName: client, State: id, Answer: &Answer{Action: mcp.ElicitationResponseActionDecline}}
		if got := r.choice(desk); got != choice {
			t.Errorf("%s: got %q, want %q", client, got, choice)
		}
	}
	want(codex, approval.NoAnswer)
	want(ownClient, approval.Decline)
	now = now.Add(tooSoon)
	want(codex, approval.Decline)
}

func TestOnlyGeminisOrderingHintIsCutFromArguments(t *testing.T) {
	tool := &catalog.Endpoint{}
	for args, want := range map[string]string{
		`{"wait_for_previous":true}`:                  `{}`,
		`{ "wait_for_previous" : false , "a":1.0}`:    `{ "a":1.0}`,
		`{"a":[1] , "wait_for_previous":true, "a":2}`: `{"a":[1], "a":2}`,
		`{"a":{},"wait_for_previous":true}`:           `{"a":{}}`,
		`{"wait_for_previous":"some text"}`:           `{"wait_for_previous":"some text"}`,
		`{"a":{"wait_for_previous":true}}`:            `{"a":{"wait_for_previous":true}}`,
		`["wait_for_previous",true]`:                  `["wait_for_previous",true]`,
	} {
		if got := withoutOrderingHint([]byte(args), tool); string(got) != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
	tool.InputSchema = []byte(`{"properties":{"wait_for_previous":{"type":"boolean"}}}`)
	if got := withoutOrderingHint([]byte(`{"wait_for_previous":true}`), tool); string(got) == "{}" {
		t.Error("a tool lost a field of its own")
	}
}
