//go:build unix

package framework_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/pin"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func TestCommandLinesThatAreRefused(t *testing.T) {
	tenants := write(t, "c.toml", "auth.tenant_claim = 'org'")
	page := write(t, "c.toml", "tools.mail_note.page = true")
	const public = "http --issuer http://127.0.0.1:1 --resource http://127.0.0.1/mcp"
	for args, want := range map[string]string{
		"http":                             "never serves without sign-in",
		"http --dev --listen 0.0.0.0:0":    "loopback only",
		"http --dev --listen :0":           "loopback only",
		"http --dev --issuer x":            "--issuer does not go with",
		public + " --scope read":           "--scope does not go with",
		public + " --listen 0.0.0.0:0":     "needs TLS or a proxy",
		"--user a --user b":                "--user once",
		"--claim org":                      "name=value",
		"serve":                            "unknown command",
		"tools extra":                      "unexpected argument",
		"--config " + tenants:              "--claim org=NAME",
		"--config " + tenants + ".missing": "reading the config",
		"--lock " + tenants + ".missing":   "no such file",
		public + " --listen 127.0.0.1:0 --config " + page:                                   "needs a sign-in of its own",
		public + " --listen 127.0.0.1:0":                                                    "needs its approval page",
		"http --listen 127.0.0.1:0 --issuer http://id.example --resource https://a.example": "https",
	} {
		out, status := runOffice(t, strings.Fields(args)...)
		contains(t, out, "error: ", want)
		equal(t, args, status, 2)
	}
}

func TestHelpListsTheAuthorsFlags(t *testing.T) {
	out, status := runOffice(t, "--help")
	contains(t, out, "office explain", "-greeting", "-read-only")
	equal(t, "status", status, 0)
}

func TestToolsHaveHonestAnnotations(t *testing.T) {
	out, _ := runOffice(t, "tools")
	var list struct {
		Tools []struct {
			Name        string          `json:"name"`
			Annotations map[string]bool `json:"annotations"`
		} `json:"tools"`
	}
	must(t, json.Unmarshal([]byte(out), &list))
	got := map[string]string{}
	for _, tool := range list.Tools {
		a := tool.Annotations
		got[tool.Name] = fmt.Sprint(len(a), a["readOnlyHint"], a["destructiveHint"], a["openWorldHint"], a["idempotentHint"])
	}
	for name, want := range map[string]string{
		"read_note": "4 true false false true", "draft_note": "4 false false false false", "edit_note": "4 false true false false",
		"delete_note": "4 false true false false", "fetch_page": "4 false false true false", "mail_note": "4 false true true false",
	} {
		equal(t, name, got[name], want)
	}
}

func TestExplain(t *testing.T) {
	config := write(t, "c.toml", "tools.tag_note.enabled = false\ntools.mail_note.page = true\n"+
		"[[waivers]]\nclient = 'bot'\ntool = 'edit_note'\nper_day = 5\nreason = 'triage'")
	out, _ := runOffice(t, "--config", config, "explain")
	contains(t, strings.Join(strings.Fields(out), " "),
		"mail_note send send 10/m each call on the page @example.com",
		"fetch_page fetch read 30/m each call, or a grant for one host a.example b.example",
		"fetch_page ScopeOnly: pages are not ours", `edit_note waiver for client "bot", 5 a day: triage`, "Switched off: tag_note")
}

func TestLock(t *testing.T) {
	out, _ := runOffice(t, "tools")
	lock := func(tools string) string {
		var list struct {
			Tools []jsontext.Value `json:"tools"`
		}
		must(t, json.Unmarshal([]byte(tools), &list))
		var definitions [][]byte
		for _, tool := range list.Tools {
			definitions = append(definitions, tool)
		}
		l, err := pin.NewTools(definitions)
		must(t, err)
		path := filepath.Join(t.TempDir(), "masugata.lock")
		must(t, l.Write(path))
		return path
	}
	for _, command := range []string{"stdio", "--read-only"} {
		_, status := runOffice(t, command, "--lock", lock(out))
		equal(t, command, status, 0)
	}
	stale := lock(strings.Replace(out, "Mails a note.", "Shows a note.", 1))
	refusal, status := runOffice(t, "--lock", stale)
	contains(t, refusal, `changed tool "mail_note"`)
	equal(t, "status", status, 2)
	again, _ := runOffice(t, "tools", "--lock", stale)
	contains(t, again, "Mails a note.")
}

func outcomes(t *testing.T, state string) (all string) {
	t.Helper()
	report, err := audit.Verify(state, nil)
	must(t, err)
	if !report.OK() || !report.Chains[0].Stopped {
		t.Errorf("the log: %+v", report)
	}
	for r, err := range audit.Read(state) {
		must(t, err)
		all += fmt.Sprintln(r.Kind, r.Tool, r.Outcome, r.Untrusted)
	}
	return all
}

func TestStdioCarriesProtocolOnlyAndDrainsOnSIGTERM(t *testing.T) {
	state := t.TempDir()
	p := startProcess(t, officeCommand(t, "--user", "ann", "--greeting", "Hello.", "--state", state))
	p.call(1, "read_note", `{"id":"ann-1"}`)
	contains(t, p.line(t, ""), `"id":1`, "Hello.")

	p.call(2, "pause", `{"millis":300}`)
	progress := p.line(t, "")
	contains(t, progress, "notifications/progress", `\"untrusted\":`)
	lacks(t, progress, awsKey)
	must(t, p.Process.Signal(syscall.SIGTERM))
	contains(t, p.line(t, ""), `"id":2`, `"structuredContent":{}`)
	must(t, p.Wait())
	contains(t, p.log.String(), "a stray print", "a stray log line", "ScopeOnly: pages are not ours")
	contains(t, outcomes(t, state), "outcome pause ok true")
}

func TestCancelledCallIsAuditedAndNotAnswered(t *testing.T) {
	state := t.TempDir()
	p := startProcess(t, officeCommand(t, "--scope", "write", "--state", state))
	p.call(1, "wait", `{"millis":600000}`)
	p.line(t, "")
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	p.call(3, "pause", `{"millis":300}`)
	p.line(t, "")
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}`)
	p.call(2, "read_note", `{"id":"ann-1"}`)
	must(t, p.in.Close())
	rest, err := io.ReadAll(p.out)
	must(t, err)
	contains(t, string(rest), `"id":2`, "insufficient_scope")
	lacks(t, string(rest), `"id":1`)
	must(t, p.Wait())
	contains(t, outcomes(t, state), "outcome wait cancelled", "intent pause", "outcome pause ok")
}

func TestClientWithoutElicitationIsToldToRepeatTheCall(t *testing.T) {
	opened := filepath.Join(t.TempDir(), "opened")
	cmd := officeCommand(t, "--user", "ann", "--config", write(t, "c.toml", "approval.hold = '50ms'"))
	cmd.Env = append(cmd.Env, "BROWSER="+write(t, "browser", "#!/bin/sh\necho \"$1\" > "+opened))
	p := startProcess(t, cmd)
	p.call(1, "delete_note", `{"id":"ann-1"}`)
	contains(t, p.line(t, ""), "notifications/progress", "Waiting for your approval at http://127.0.0.1:")
	reply := p.line(t, "")
	contains(t, reply, "approval_pending", "repeat the call with exactly the same arguments")
	p.call(2, "count_acts", `{}`)
	contains(t, p.line(t, ""), `"n":0`)

	link, err := os.ReadFile(opened)
	must(t, err)
	must(t, p.in.Close())
	must(t, p.Wait())
	lacks(t, reply+p.log.String(), strings.TrimSpace(string(link)))
}

func TestTLSAndAnIssuerThatIsDown(t *testing.T) {
	down := httptest.NewTLSServer(http.NotFoundHandler()) // also lends its certificate for 127.0.0.1
	defer down.Close()
	key, err := x509.MarshalPKCS8PrivateKey(down.TLS.Certificates[0].PrivateKey)
	must(t, err)
	config := write(t, "c.toml", "approval.form_lines = 4\n[http]\ntls_cert = 'both.pem'\ntls_key = 'both.pem'")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(config), "both.pem"), append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: down.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	origin := "https://" + free.Addr().String()
	must(t, free.Close())
	p := startProcess(t, officeCommand(t, "http", "--listen", free.Addr().String(), "--issuer", down.URL, "--resource", origin+"/mcp", "--config", config))
	status := func(path string) int {
		resp, err := down.Client().Get(origin + path)
		if err != nil {
			return 0
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	for tries := 0; status("/healthz") != http.StatusOK; tries++ {
		if time.Sleep(20 * time.Millisecond); tries > 1500 {
			t.Fatal("the server never answered")
		}
	}
	equal(t, "readiness", status("/readyz"), http.StatusServiceUnavailable)
	equal(t, "no token", status("/mcp"), http.StatusUnauthorized)
	equal(t, "metadata", status("/.well-known/oauth-protected-resource/mcp"), http.StatusOK)
	equal(t, "the dev issuer", status("/dev/.well-known/openid-configuration"), http.StatusNotFound)
	must(t, p.Process.Signal(syscall.SIGTERM))
	must(t, p.Wait())
}

func TestDefinitionsOpensAndRunsNothing(t *testing.T) {
	p := startProcess(t, officeCommand(t, "definitions", "--config", write(t, "c.toml", "auth.tenant_claim = 'org'")))
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	contains(t, p.line(t, ""), "read_note")
	p.call(2, "count_acts", `{}`)
	contains(t, p.line(t, ""), "Unknown tool")
	must(t, p.in.Close())
	must(t, p.Wait())
	lacks(t, p.log.String(), "a stray print") // which Open makes
}

func TestRolesHoldOnStdio(t *testing.T) {
	config := write(t, "c.toml", "[auth]\nroles_claim = 'role'\nroles.staff = ['read', 'wirte']")
	p := startProcess(t, officeCommand(t, "--user", "ann", "--claim", "role=staff", "--config", config))
	p.call(1, "read_note", `{"id":"ann-1"}`)
	contains(t, p.line(t, ""), "Lunch")
	p.call(2, "draft_note", `{"id":"ann-1","text":"a"}`)
	contains(t, p.line(t, ""), "insufficient_scope")
	must(t, p.in.Close())
	must(t, p.Wait())
	contains(t, p.log.String(), "scope=wirte")
}

func TestAChangeOutlastsTheDrain(t *testing.T) {
	state := t.TempDir()
	p := startProcess(t, officeCommand(t, "--state", state, "--config", write(t, "c.toml", "limits.drain = '1ms'")))
	p.call(1, "pause", `{"millis":300}`)
	p.line(t, "")
	must(t, p.Process.Signal(syscall.SIGTERM))
	contains(t, p.line(t, ""), `"structuredContent":{}`)
	must(t, p.Wait())
	contains(t, outcomes(t, state), "outcome pause ok")
}

func TestOwnMainKeepsPrintsOutOfTheProtocol(t *testing.T) {
	cmd := officeCommand(t)
	cmd.Env = append(cmd.Env, "OWN_MAIN=1")
	p := startProcess(t, cmd)
	p.call(1, "print", `{}`)
	contains(t, p.line(t, ""), `"id":1`)
	must(t, p.in.Close())
	equal(t, "what is printed afterwards", p.line(t, ""), "served: <nil>")
	must(t, p.Wait())
	contains(t, p.log.String(), "a stray log line")
}

func TestExposureSurvivesAKill(t *testing.T) {
	state := t.TempDir()
	p := startProcess(t, officeCommand(t, "--user", "ann", "--state", state))
	p.call(1, "read_note", `{"id":"ann-1"}`)
	p.line(t, "")
	must(t, p.Process.Kill())

	p = startProcess(t, officeCommand(t, "--user", "ann", "--state", state))
	p.call(1, "draft_note", `{"id":"ann-1","text":"a"}`)
	p.line(t, "")
	var got *audit.Exposure
	for r, err := range audit.Read(state) {
		if must(t, err); r.Kind == audit.KindIntent {
			got = r.Exposure
		}
	}
	equal(t, "exposed", got.Untrusted && got.Private && len(got.Calls) == 1, true)
}

func TestExplainShowsTheOptOutsOfHandles(t *testing.T) {
	state := t.TempDir()
	out, _ := runOffice(t, "explain", "--state", state)
	contains(t, out, "not known until the server has started")
	out, _ = runOffice(t, "--state", state)
	contains(t, out, "PATCH /issues/{key}")
	out, _ = runOffice(t, "explain", "--state", state)
	contains(t, out, "PATCH /issues/{key}")
	lacks(t, out, "a stray print", "not known until")
}
