package interop

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var versions = []string{"2026-07-28", "2025-11-25"}

// A step is one request of the TypeScript client: see client.mjs.
type step struct {
	Tool     string         `json:"tool,omitzero"`
	Prompt   string         `json:"prompt,omitzero"`
	Resource string         `json:"resource,omitzero"`
	Args     jsontext.Value `json:"args,omitzero"`
	// Shown, if set, must be in a form that asks for approval. Approve is the answer.
	Shown   string `json:"shown,omitzero"`
	Approve bool   `json:"approve"`
	// Want must be in the result, and Refusal is its code if it is an error.
	Want    string `json:"want"`
	Refusal string `json:"refusal,omitzero"`
}

type example struct {
	name  string
	flags func(*testing.T) []string
	web   string // a tool that would reach the network, and is never called
	steps []step
}

var refund = []byte(`{"invoice": "INV-2001", "amount": "12.50", "refunded_before": "0.00", "reason": "Damaged."}`)

var examples = []example{
	{name: "helpdesk", steps: []step{
		{Tool: "search_tickets", Args: []byte(`{"query": "invoice", "limit": 1}`), Want: "next_cursor"},
		{Tool: "get_ticket", Args: []byte(`{"id": "TCK-1004"}`), Want: "領収書"},
		{Tool: "get_ticket", Args: []byte(`{"id": "TCK-1005"}`), Refusal: "not_found"},
		{Tool: "get_ticket", Args: []byte(`{"ID": "TCK-1001"}`), Refusal: "invalid_arguments"},
		{Resource: "helpdesk://tickets/TCK-1001", Want: "Charged twice"},
		{Prompt: "answer_ticket", Args: []byte(`{"id": "TCK-1001"}`), Want: "Charged twice"},
		{Tool: "draft_reply", Args: []byte(`{"id": "TCK-1001", "body": "We have refunded one."}`), Want: `"draft_id":1`},
		{Tool: "send_reply", Args: []byte(`{"draft_id": 1}`), Shown: "We have refunded one.", Refusal: "declined"},
		{Tool: "send_reply", Args: []byte(`{"draft_id": 1}`), Shown: "orders@bakery.example", Approve: true, Want: `"sent":1`},
		{Tool: "set_ticket_status", Args: []byte(`{"id": "TCK-1002", "status": "open"}`), Shown: "TCK-1002", Approve: true, Want: "closed"},
		{Tool: "delete_ticket", Args: []byte(`{"id": "TCK-1002"}`), Shown: "TCK-1002", Approve: true, Want: "deleted"},
	}},
	{name: "billing", steps: []step{
		{Tool: "list_invoices", Want: "INV-2001"},
		{Tool: "get_invoice", Args: []byte(`{"invoice": "INV-2001"}`), Want: `"refunded":"0.00"`},
		{Resource: "billing://invoices/INV-2001", Want: "paid"},
		{Tool: "create_draft_invoice", Args: []byte(`{"customer_id": "CUS-1", "lines": [{"description": "Rye", "quantity": 3, "unit_price": "0.10"}]}`),
			Want: `"invoice":"INV-2004","total":"0.30"`},
		{Tool: "send_invoice", Args: []byte(`{"invoice": "INV-2004"}`), Shown: "Rye", Approve: true, Want: "INV-2004"},
		{Tool: "issue_refund", Args: refund, Shown: "12.50", Refusal: "declined"},
		{Tool: "issue_refund", Args: refund, Shown: "12.50", Approve: true, Want: `"refunded":"12.50"`},
	}},
	{name: "notes", web: "fetch_page", flags: func(t *testing.T) []string { return []string{"--dir", t.TempDir()} }, steps: []step{
		{Tool: "create_note", Args: []byte(`{"path": "to do.md", "text": "Buy rye.\n"}`), Shown: "Buy rye.", Approve: true, Want: "saved"},
		{Tool: "edit_note", Args: []byte(`{"path": "to do.md", "old_text": "rye", "new_text": "oats"}`), Shown: "+Buy oats.", Approve: true, Want: "saved"},
		{Tool: "search_notes", Args: []byte(`{"query": "oats"}`), Want: "to do.md"},
		{Tool: "read_note", Args: []byte(`{"path": "to do.md"}`), Want: "Buy oats."},
		{Resource: "notes:///to%20do.md", Want: "Buy oats."},
		{Prompt: "summarize_note", Args: []byte(`{"path": "to do.md"}`), Want: "Buy oats."},
	}},
	{name: "telemetry", steps: []step{{Tool: "count_bytes", Args: []byte(`{"text": "東京"}`), Want: `"bytes":6`}}},
}

// A job tells client.mjs how to reach a server, and what to do there.
type job struct {
	Version string   `json:"version"`
	Command []string `json:"command,omitzero"`
	URL     string   `json:"url,omitzero"`
	Token   string   `json:"token,omitzero"`
	Steps   []step   `json:"steps"`
	Except  string   `json:"except"` // the one tool that may have no step
}

func TestExamples(t *testing.T) {
	needNode(t)
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			program := build(t, e.name)
			t.Run("Inspector", func(t *testing.T) { inspect(t, e.onHTTP(t, program)) })
			for _, version := range versions {
				t.Run("TypeScript/stdio/"+version, func(t *testing.T) { e.drive(t, version, job{Command: e.command(t, program, "stdio")}) })
				t.Run("TypeScript/http/"+version, func(t *testing.T) { e.drive(t, version, e.onHTTP(t, program)) })
			}
		})
	}
}

// The tracker's tools need a linked account, so they are only listed.
func TestTheTrackersSchemas(t *testing.T) {
	needNode(t)
	tracker := example{flags: func(*testing.T) []string { return []string{"--config", "../examples/tracker/config.toml"} }}
	inspect(t, tracker.onHTTP(t, build(t, "tracker")))
}

// command returns the command line of the example, with new data.
func (e example) command(t *testing.T, program string, args ...string) []string {
	if e.steps != nil {
		args = append(args, "--config", longForms)
	}
	if e.flags != nil {
		args = append(args, e.flags(t)...)
	}
	return slices.Concat([]string{program}, args, []string{"--user", "ann", "--state", t.TempDir()})
}

func (e example) onHTTP(t *testing.T, program string) job {
	line := e.command(t, program, "http", "--dev", "--listen", "127.0.0.1:0")
	found := serve(t, exec.Command(line[0], line[1:]...), `^url: (\S+)`, `^token for ann: (\S+)`)
	return job{URL: found[0], Token: found[1]}
}

func (e example) drive(t *testing.T, version string, j job) {
	j.Version, j.Steps, j.Except = version, e.steps, e.web
	input, err := json.Marshal(j)
	check(t, err)
	cmd := node(t, "client.mjs")
	cmd.Stdin = bytes.NewReader(input)
	run(t, cmd)
}

// inspect runs the Inspector's check of schema portability. It exits with 0
// after a warning, so anything on its stderr fails the test too.
func inspect(t *testing.T, server job) {
	cmd := node(t, "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js",
		"--cli", server.URL, "--transport", "http", "--protocol-era", "modern", "--connect-timeout", "0",
		"--header", "Authorization: Bearer "+server.Token, "--stored-auth-only", "--method", "tools/list", "--strict")
	var findings strings.Builder
	cmd.Stderr = &findings
	list, err := cmd.Output()
	if err != nil || findings.Len() > 0 || !bytes.Contains(list, []byte(`"outputSchema"`)) {
		t.Errorf("the Inspector: %v\n%s\n%.300s", err, &findings, list)
	}
}
