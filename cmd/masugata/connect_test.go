package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/internal/upstream"
)

var clientNames = []string{"claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini"}

// A deskFolder holds the built help desk, whose "connect" prints what this command reads.
type deskFolder struct {
	*testing.T
	dir string
}

func newDeskFolder(t *testing.T) deskFolder {
	d := deskFolder{t, t.TempDir()}
	if out, err := exec.Command("go", "build", "-o", d.dir, "../../examples/helpdesk").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return d
}

func (d deskFolder) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d deskFolder) connect(args ...string) []byte {
	d.Helper()
	cmd := exec.Command(filepath.Join(d.dir, "helpdesk"), slices.Concat([]string{"connect", "--state", "state"}, args)...)
	cmd.Dir = d.dir
	out, err := cmd.Output()
	d.must(err)
	return out
}

func (d deskFolder) entry(args ...string) clientconfig.Server {
	d.Helper()
	config := d.connect(args...)
	parsed, err := clientconfig.Parse("config", config)
	servers := parsed.Servers
	if err != nil || len(servers) != 1 || servers[0].Name != "helpdesk" {
		d.Fatalf("got %d servers, %v:\n%s", len(servers), err, config)
	}
	return servers[0]
}

// brokenRules returns the rules that "masugata lint --policy" reports for an entry.
func (d deskFolder) brokenRules(entry clientconfig.Server, policyText string) (rules []string) {
	d.Helper()
	file := filepath.Join(d.dir, "policy.toml")
	d.must(os.WriteFile(file, []byte(policyText), 0o600))
	policy, err := clientconfig.ReadPolicy(file)
	d.must(err)
	for _, f := range clientconfig.Judge([]clientconfig.Member{{Server: entry}}, policy) {
		rules = append(rules, f.Rule)
	}
	return rules
}

func TestEveryClientsPrintedConfigPassesLint(t *testing.T) {
	d := newDeskFolder(t)
	for _, flags := range [][]string{{"--read-only"}, {"--read-only", "--resource", "https://mcp.example.com/mcp"}} {
		drafted := string(d.connect(append(flags, "policy")...))
		for _, client := range clientNames {
			entry, policy := d.entry(append(flags, client)...), drafted
			if len(flags) > 1 && entry.Command != nil { // the policy must name the bridge
				policy = strings.Replace(policy, "url = '"+flags[2]+"'", "command = ['"+strings.Join(entry.Command, "', '")+"']", 1)
			}
			if rules := d.brokenRules(entry, policy); rules != nil {
				t.Errorf("%s %q breaks %v", client, flags, rules)
			}
		}
	}
	if rules := d.brokenRules(d.entry("cursor"), string(d.connect("policy"))); !slices.Equal(rules, []string{"trifecta"}) {
		t.Errorf("with its way out, the help desk breaks %v", rules)
	}
}

func TestAPrintedEntryStartsTheServerFromAnyFolder(t *testing.T) {
	d := newDeskFolder(t)
	d.must(os.WriteFile(filepath.Join(d.dir, "my config.toml"), []byte("tools.draft_reply.enabled = false"), 0o600))
	const name = "it's \"noon\"\n\\ \x1b 東京"
	for _, client := range clientNames {
		entry := d.entry("--config", "my config.toml", client, "--scope", "tickets:read", "--scope", "tickets:write", "--user", name)
		if !slices.ContainsFunc(entry.Command, func(arg string) bool { return strings.HasSuffix(arg, name) }) {
			t.Errorf("%s: the name is not whole in %q", client, entry.Command)
		}
		live, err := upstream.Fetch(t.Context(), upstream.Endpoint{Name: client, Command: entry.Command, Env: os.Environ(), Timeout: time.Minute})
		d.must(err)
		var tools []string
		for _, tool := range live.Tools {
			tools = append(tools, upstream.Name(tool))
		}
		if got := strings.Join(tools, " "); got != "search_tickets get_ticket set_ticket_status" {
			t.Errorf("%s: the tools are %s", client, got)
		}
	}
	_, err := os.Stat(filepath.Join(d.dir, "state", "audit"))
	d.must(err)
}
