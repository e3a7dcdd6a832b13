package connect

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEachClientGetsItsOwnKeys(t *testing.T) {
	local := Server{Name: "n", Program: []string{"/n"}, Command: []string{"/n", "stdio"}, Timeout: time.Minute}
	remote := Server{Name: "n", URL: "https://n.example/mcp", Timeout: time.Minute}
	variables := "env_vars=['" + strings.Join(desktopVariables, "','") + "']"
	const command = `"command":"/n","args":["stdio"]`
	for name, want := range map[string][2]string{
		"Claude Code":    {`{"mcpServers":{"n":{"type":"stdio",` + command + `,"timeout":60000}}}`, `{"mcpServers":{"n":{"type":"http","url":"https://n.example/mcp","timeout":60000}}}`},
		"claude_desktop": {`{"mcpServers":{"n":{` + command + `}}}`, `{"mcpServers":{"n":{"command":"npx","args":["-y","` + bridge + `","https://n.example/mcp"]}}}`},
		"cursor":         {`{"mcpServers":{"n":{` + command + `}}}`, `{"mcpServers":{"n":{"url":"https://n.example/mcp"}}}`},
		"VS Code":        {`{"servers":{"n":{"type":"stdio",` + command + `}}}`, `{"servers":{"n":{"type":"http","url":"https://n.example/mcp"}}}`},
		"codex":          {`[mcp_servers.n]command='/n'args=['stdio']` + variables + `tool_timeout_sec=60`, `[mcp_servers.n]url='https://n.example/mcp'tool_timeout_sec=60`},
		"gemini-cli":     {`{"mcpServers":{"n":{` + command + `,"timeout":60000}}}`, `{"mcpServers":{"n":{"type":"http","url":"https://n.example/mcp","timeout":60000}}}`},
		"opencode": {
			`{"mcp":{"n":{"type":"local","command":["/n","stdio"],"timeout":60000}},"permission":{"bash":{"*n*approvals*":"deny"}}}`,
			`{"mcp":{"n":{"type":"remote","url":"https://n.example/mcp","timeout":60000}},"permission":{}}`,
		},
	} {
		output, err := Find(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, s := range []Server{local, remote} {
			if text, err := output.Text(s); err != nil || strings.Join(strings.Fields(text), "") != want[i] {
				t.Errorf("%s: got %s, %v; want %s", name, text, err, want[i])
			}
		}
	}
}

func TestAClientSkipsItsPromptByNameAndNotUnderAWaiver(t *testing.T) {
	s := Server{Name: "n", URL: "https://n.example/mcp", Tools: []Tool{{Name: "mail"}, {Name: "tag", Waived: true}}}
	for name, want := range map[string]string{
		"permissions":  `"allow":["mcp__n__mail"],"ask":["mcp__n__tag"]`,
		"codex":        `tools.mail.approval_mode='approve'tools.tag.approval_mode='prompt'`,
		"gemini-rules": `['mail']decision='allow'priority=100[[rule]]mcpName='n'toolName=['tag']decision='ask_user'`,
		"opencode":     `"permission":{"n_mail":"allow","n_tag":"ask"}`,
	} {
		wantInOutput(t, name, s, want)
	}
}

func TestTheAgentIsDeniedTheCommandForASecondTerminal(t *testing.T) {
	s := Server{Name: "n", Program: []string{"/bin/my.desk"}}
	for name, want := range map[string]string{
		"permissions":  `"deny":["Bash(*my.desk*approvals*)"`,
		"codex-rules":  `prefix_rule(pattern=["/bin/my.desk","approvals"],decision="forbidden")`,
		"gemini-rules": `argsPattern='my\.desk.*approvals'decision='deny'`,
	} {
		wantInOutput(t, name, s, want)
	}
}

// wantInOutput compares without blanks.
func wantInOutput(t *testing.T, name string, s Server, want string) {
	t.Helper()
	output, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := output.Text(s); err != nil || !strings.Contains(strings.Join(strings.Fields(text), ""), want) {
		t.Errorf("%s: got %s, %v; want %s", name, text, err, want)
	}
}

func TestAPathInARuleMatchesOnlyItself(t *testing.T) {
	if got, want := pattern("/home/a [old]/*"), `//home/a \[old\]/\*`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFlagsArePassedOnAsTyped(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.Mkdir("docs", 0o700); err != nil {
		t.Fatal(err)
	}
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.Bool("quiet", false, "")
	set.String("notes", "", "the `folder` of notes")
	set.Func("team", "", func(string) error { return nil })

	var got, doubted []string
	for _, f := range Flags(set, strings.Fields("--quiet connect -team connect codex --notes new --team=./new --team docs --notes=")) {
		argument, doubtful, err := f.Argument()
		if err != nil {
			t.Fatal(err)
		}
		if got = append(got, argument); doubtful {
			doubted = append(doubted, f.Given)
		}
	}
	made := filepath.Join(dir, "new")
	want := []string{"--quiet=true", "--team=connect", "--notes=" + made, "--team=" + made, "--team=docs", "--notes="}
	if !slices.Equal(got, want) || !slices.Equal(doubted, []string{"docs"}) {
		t.Errorf("got %q, doubting %q; want %q", got, doubted, want)
	}
}
