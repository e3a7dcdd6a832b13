package framework_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
	"github.com/masugata-dev/masugata/internal/permit"
)

func TestAnotherClientGetsOnlyAShortForm(t *testing.T) {
	call := func(config, text string) string {
		_, k := startOffice(t, frameworktest.Config("approval.hold = '1ms'\n"+config))
		reply, err := post(t.Context(), k, k.As("ann"), "edit_note", edit{"ann-1", text}, `"x":0`)
		must(t, err)
		return reply
	}
	contains(t, call("", "Done."), `edit_note changes data: id ann-1, text Done.`, `"default":false`)
	fiveLines := strings.Repeat("line\n", 3)
	contains(t, call("", fiveLines), "approval_pending")
	contains(t, call("approval.form_lines = 20", fiveLines), "input_required")
}

func TestWithNoPageARefusalSaysWhatWouldFit(t *testing.T) {
	t.Setenv("BROWSER", "false")
	s := newOffice().server()
	const client = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	config := write(t, "c.toml", "approval.form_lines = 4")
	replies := overHTTP(t, s, config, fmt.Sprintf(`"name":"edit_note","arguments":{"id":"ann-1","text":%q},%s`, strings.Repeat("line\n", 60), client))
	contains(t, replies, "approval_unavailable", "nobody could be asked", "4 lines of 72 characters")
}

// overHTTP returns the reply to one call, from a server with a real issuer and this config.
func overHTTP(t *testing.T, s *framework.Server, config, params string) string {
	t.Helper()
	web := httptest.NewUnstartedServer(nil)
	issuer, err := devissuer.New("http://" + web.Listener.Addr().String())
	must(t, err)
	web.Config.Handler = issuer
	web.Start()
	defer web.Close()
	service, err := s.Start(t.Context(), framework.Options{State: t.TempDir(), Config: config, Log: quiet})
	must(t, err)
	defer service.Close()
	const resource = "https://mcp.example.com/mcp"
	handler, err := service.Handler(web.URL, resource)
	must(t, err)

	req := httptest.NewRequest(http.MethodPost, resource, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+params+`}}`))
	req.Header = http.Header{
		"Authorization": {"Bearer " + issuer.Token(devissuer.Token{Subject: "ann", Audience: resource, Scopes: []string{"write"}})},
		"Content-Type":  {"application/json"}, "Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"edit_note"},
	}
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, req)
	return reply.Body.String()
}

func TestAClientThatCannotAskHasNotDeclined(t *testing.T) {
	for _, answer := range []string{`"result":{"action":"cancel"}`, `"error":{"code":-32603,"message":"no user"}`} {
		state := t.TempDir()
		p := startProcess(t, officeCommand(t, "--user", "ann", "--state", state))
		fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}`)
		p.line(t, "")
		fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"delete_note","arguments":{"id":"ann-1"}}}`)
		question, _, _ := strings.Cut(p.line(t, `{"jsonrpc":"2.0","id":`), ",")
		fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", question, answer)
		contains(t, p.line(t, ""), "approval_unavailable", "nobody could be asked")
		var rule string
		for r := range audit.Read(state) {
			rule = r.Rule
		}
		equal(t, "the audit log's rule", rule, "approval_unavailable")
	}
}

func TestAStoppingServerSendsNobodyToItsPage(t *testing.T) {
	p := startProcess(t, officeCommand(t, "--user", "ann"))
	p.call(1, "delete_note", `{"id":"ann-1"}`)
	contains(t, p.line(t, ""), "Waiting for your approval")
	must(t, p.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(p.out)
	must(t, err)
	contains(t, string(rest), "The server is stopping")
	lacks(t, string(rest), "approval_pending")
}

func TestBytesAreShownAsAFileOrAsText(t *testing.T) {
	type upload struct {
		Data []byte `json:"data" validate:"max=4000000"`
	}
	ann := frameworktest.Start(t, oneTool(func(context.Context, upload) (none, error) { return none{}, nil },
		func(t *framework.Tool[upload, none]) { t.Effect = framework.Write })).As("ann")
	image := []byte("\x89PNG\r\n\x1a\n" + strings.Repeat("\x00\xff", 500_000))
	r := ann.Call("tool", upload{image})
	equal(t, "the form", r.Prompt, "tool changes data: data (image/png, 1000008 bytes)")
	k := r.Approve().OK()
	lacks(t, k.Raw, base64.StdEncoding.EncodeToString(image[:12]))
	contains(t, ann.Call("tool", upload{[]byte("Dear Cy,\nhello.")}).Prompt, "│ Dear Cy,\n│ hello.")
	contains(t, ann.Call("tool", upload{[]byte("\x00\xff " + awsKey)}).Warning, "secret")
}

func TestASummaryIsShownAndBound(t *testing.T) {
	summary := "Refund 5 EUR."
	ann := frameworktest.Start(t, oneTool[none, none](nil, func(t *framework.Tool[none, none]) {
		t.Effect, t.Run = framework.Destroy, nil
		t.Prepare = func(context.Context, framework.Caller, none) (framework.Plan[none], error) {
			return framework.Plan[none]{Summary: summary, Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		}
	})).As("ann")
	r := ann.Call("tool", none{})
	contains(t, r.Prompt, "│ Refund 5 EUR.")
	summary = "Refund 500 EUR."
	r.Approve().Is("approval_changed")
}

func TestABudgetCountsWhatThePlanChanges(t *testing.T) {
	type filter struct {
		Matches int `json:"matches"`
	}
	ann := frameworktest.Start(t, oneTool[filter, none](nil, func(t *framework.Tool[filter, none]) {
		t.Effect, t.Run = framework.Write, nil
		t.Prepare = func(_ context.Context, _ framework.Caller, in filter) (framework.Plan[none], error) {
			return framework.Plan[none]{Changes: in.Matches, Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		}
	})).As("ann")
	ann.Call("tool", filter{1}).Grant().OK()
	ann.Call("tool", filter{40}).OK()
	contains(t, ann.Call("tool", filter{40}).Is(asked).Prompt, "40 changes", "10 left")
}

func TestAGuardThatStopsTheFirstChangeSaysThatNothingChanged(t *testing.T) {
	for changed, want := range map[bool]string{false: "Nothing was changed", true: "may have happened"} {
		k := frameworktest.Start(t, oneTool(func(ctx context.Context, _ none) (none, error) {
			p, err := permit.From(ctx)
			if must(t, err); changed {
				p.Call.Changed()
			}
			return none{}, &permit.Refusal{Rule: "effect", Reason: "It may not."}
		}, func(t *framework.Tool[none, none]) { t.Effect = framework.Draft }))
		contains(t, k.As("ann").Call("tool", none{}).Is("effect").Text, want)
	}
}
