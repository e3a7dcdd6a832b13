package framework_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var clientNames = []string{"claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "opencode"}

// connectIn returns the standard output of "connect", run in dir with the state folder dir/state.
func connectIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := officeCommand(t, slices.Concat([]string{"connect", "--state", "state"}, args)...)
	var log strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(cmd.Env, "PWD="+dir), &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("connect %q: %v\n%s", args, err, &log)
	}
	return string(out)
}

func TestThePolicyHidesNoWayOut(t *testing.T) {
	contains(t, connectIn(t, t.TempDir(), "policy"),
		"tools.read_note = ['private', 'untrusted']", "tools.mail_note = ['private', 'way-out']", "tools.fetch_page = ['untrusted', 'way-out']")
}

func TestPermissionsAskOnlyAboutWhatAWaiverCovers(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "c.toml"), []byte(`
		key = "file:shared.key"
		tools.pause.enabled = false
		waivers = [{client = "stdio", tool = "tag_note", per_day = 5, reason = "a test"}]`), 0o600))
	var settings struct {
		Permissions map[string][]string `json:"permissions"`
	}
	must(t, json.Unmarshal([]byte(connectIn(t, dir, "permissions", "--config", "c.toml", "--lock", "l.lock")), &settings))
	list := func(name string) string {
		return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(settings.Permissions[name])), " "), "mcp__office__", "+")
	}
	equal(t, "allow", list("allow"), "+count_acts +delete_note +draft_note +edit_note +fetch_page +mail_note +read_note +wait")
	equal(t, "ask", list("ask"), "+tag_note")
	here := filepath.Base(dir)
	contains(t, list("deny"), "Read(//**/.env)", "Read(~/.ssh/**)", "Read(~/.aws/**)", here+"/c.toml)", here+"/l.lock)")
	for _, hidden := range []string{"/state/**)", "/shared.key)"} {
		equal(t, "rules for "+hidden, strings.Count(list("deny"), here+hidden), 2)
	}
}

func TestOnlyAClientThatIsToldToWaitIsHeldLonger(t *testing.T) {
	dir := t.TempDir()
	contains(t, connectIn(t, dir, "codex"), "--hold=10m0s", "tool_timeout_sec = 660")
	lacks(t, connectIn(t, dir, "cursor"), "--hold")
	contains(t, connectIn(t, dir, "codex", "--hold", "20m"), "--hold=20m'", "tool_timeout_sec = 1260")
	lacks(t, connectIn(t, dir, "codex", "--config", write(t, "c.toml", "approval.hold = '5s'")), "--hold")
}

func TestConnectSaysWhatToDoNext(t *testing.T) {
	out, _ := runOffice(t, "connect")
	contains(t, out, clientNames...)
	for args, want := range map[string]string{
		"emacs": "take one of claude-code",
		"cursor --resource http://mcp.example.com/mcp":               "must be https",
		"cursor --resource mcp.example.com":                          "must be https",
		"cursor --resource https://ann:hunter2@mcp.example.com/mcp":  "no user",
		"cursor --resource https://mcp.example.com/mcp --scope read": "--scope does not go with --resource",
	} {
		out, status := runOffice(t, strings.Fields("connect "+args)...)
		contains(t, out, want)
		lacks(t, out, "hunter2", "mcpServers")
		equal(t, args, status, 2)
	}
}
