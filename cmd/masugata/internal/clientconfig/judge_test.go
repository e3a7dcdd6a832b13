package clientconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/lint"
)

func TestUnpinned(t *testing.T) {
	names := func(command ...string) (list string) {
		for _, d := range unpinned(command) {
			list += " " + d.name
		}
		return strings.TrimSpace(list)
	}
	for command, want := range map[string]string{
		"npx -y @acme/notes":                                      "@acme/notes",
		"npx -y @acme/notes@1.2.3 --port 1":                       "",
		"npx notes@latest":                                        "notes@latest",
		"npx notes@^1.2.3":                                        "notes@^1.2.3",
		"npx notes@1":                                             "notes@1",
		"npx -p notes@1.2.3 serve":                                "",
		"npx ./notes":                                             "",
		`cmd /c C:\node\NPX.cmd -y notes`:                         "notes",
		"pnpm dlx notes":                                          "notes",
		"uvx --python 3.12 notes":                                 "notes",
		"uvx notes==1.2":                                          "",
		"uvx notes>=1.2":                                          "notes>=1.2",
		"uvx --with extra --from notes==1.2 serve":                "extra",
		"docker run -i --rm -e A=b -v x:/y acme/notes":            "acme/notes",
		"docker run n@sha256:" + strings.Repeat("0a", 32):         "",
		"uv run --with x server.py":                               "x",
		"uv --directory /a run --with x[a,b]>=1,<2,y==1.2,z s.py": "x[a,b]>=1,<2 z",
		"uv run --python 3.12 server.py":                          "",
		"go run -tags a x.example/x@latest":                       "x.example/x@latest",
		"go run x.example/x@v1.2.3":                               "",
		"go run x.example/x":                                      "",
		"deno run -A npm:foo":                                     "npm:foo",
		"deno -A jsr:@a/foo@1":                                    "jsr:@a/foo@1",
		"deno run -c d.json npm:foo@1.2.3/bin":                    "",
		"deno run main.ts":                                        "",
		"pnpm --silent dlx x":                                     "x",
		"pnpm --package x@1.2.3 --silent dlx serve":               "",
		"pnpm --package=x dlx serve":                              "x",
		"npm --silent run x":                                      "",
		"docker --context x run img":                              "img",
		"docker --context x exec c run img":                       "",
		"node server.js":                                          "",
	} {
		if got := names(strings.Fields(command)...); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	if got := names("sh", "-c", "npx a@1.2.3 && uvx b; npx c"); got != "b c" {
		t.Errorf("in a shell line: got %q", got)
	}
	if got := names(" npx -y", "notes"); got != "notes" {
		t.Errorf("with flags in the program's name: got %q", got)
	}
}

func TestSecrets(t *testing.T) {
	for entry, want := range map[string]bool{
		`"env": {"API_KEY": "plainly-fake"}`:                      true,
		`"env": {"API_KEY": "${API_KEY:-plainly-fake}"}`:          true,
		`"headers": {"Authorization": "Bearer plainly-fake"}`:     true,
		`"args": ["--token", "plainly-fake"]`:                     true,
		`"args": ["--header=Authorization: Bearer plainly-fake"]`: true,
		`"args": ["postgres://app:plainly-fake@db.example/app"]`:  true,
		`"args": ["https://a.example/?api_key=plainly-fake"]`:     true,
		`"env": {"API_KEY": "${API_KEY}", "TOKEN": "<yours>"}`:    false,
		`"env": {"TOKEN_FILE": "t.txt", "MAX_TOKENS": "1000000"}`: false,
		`"headers": {"Authorization": "Bearer ${input:token}"}`:   false,
		`"env": {"DB_PASSWORD_PROD": "plainly-fake"}`:             true,
		`"args": ["https://a.example/?sig=plainly-fake"]`:         true,
		`"env": {"SPACE_KEY": "ENGINEERING"}`:                     false,
		`"env": {"REDIS_AUTH": "plainly-fake"}`:                   true,
		`"env": {"A_CREDENTIALS": "${workspaceFolder}/key"}`:      false,
		`"env": {"GMAIL_CREDENTIALS": "credentials.json"}`:        false,
		`"env": {"A_KEY": "$HOME/a/b", "B_KEY": "certs/b.pem"}`:   false,
		`"env": {"AZURE_AUTH": "interactive"}`:                    false,
		`"args": ["--auth=managed-identity"]`:                     false,
		`"args": ["--key", "/etc/notes/key.pem"]`:                 false,
	} {
		got := parse(t, "f", `{"servers": {"a": {"command": "x", `+entry+`}}}`)[0].Secrets()
		if len(got) > 0 != want || want && got[0].Value != "plainly-fake" {
			t.Errorf("%s: got %v", entry, got)
		}
	}
}

func readPolicy(t *testing.T, text string) (*Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadPolicy(path)
}

func TestBadPolicies(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "format = 1",
		"format = 2\nmore = 1":    "has format 2",
		"format = 1\n[servers.a]": "needs either command or url",
		"format = 1\n[servers.a]\nurl = 'https://a.example'\ntraits = ['safe']": `"safe" is not`,
	} {
		if _, err := readPolicy(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestJudge(t *testing.T) {
	policy, err := readPolicy(t, "\ufeff"+`format = 1
		servers.files = {command = ["files", "--ro"], traits = ["private"]}
		servers.news = {url = "https://news.example/mcp", traits = ["Untrusted"]}
		servers.mail = {command = ["mail"], traits = [], tools.send = ["way-out"]}
		servers.partly = {command = ["partly"], tools.known = []}`)
	if err != nil {
		t.Fatal(err)
	}
	const (
		files = `"files": {"command": "files", "args": ["--ro", "/docs"]}`
		news  = `"news": {"url": "https://NEWS.example/mcp?lang=en"}`
		mail  = `"mail": {"command": "mail"}`
	)
	agent := func(servers ...string) string { return `{"mcpServers": {` + strings.Join(servers, ",") + `}}` }
	for name, c := range map[string]struct {
		config, tool string // tool is what a lone server lists
		want         []string
	}{
		"two of three":         {config: agent(files, news)},
		"all three":            {config: agent(files, news, mail), want: []string{"trifecta"}},
		"one is disabled":      {config: agent(files, news, `"mail": {"command": "mail", "disabled": true}`)},
		"in separate projects": {config: `{"mcpServers": {` + files + `}, "projects": {"/a": ` + agent(news) + `, "/b": ` + agent(mail) + `}}`},
		"in one project":       {config: `{"mcpServers": {` + files + `}, "projects": {"/a": ` + agent(news, mail) + `}}`, want: []string{"trifecta"}},
		"an approved name":     {config: agent(`"files": {"command": "files"}`), want: []string{"trifecta", "unapproved-server"}},
		"another host":         {config: agent(`"news": {"url": "https://news.example.test/mcp"}`), want: []string{"trifecta", "unapproved-server"}},
		"a declared tool":      {config: agent(`"partly": {"command": "partly"}`), tool: "known"},
		"a tool's own claim":   {config: agent(`"partly": {"command": "partly"}`), tool: "other", want: []string{"trifecta"}},
		"names that merge":     {config: agent(mail, `"Mail": {"command": "other"}`), want: []string{"server-collision", "trifecta", "unapproved-server"}},
	} {
		var members []Member
		for _, s := range parse(t, "f", c.config) {
			members = append(members, Member{Server: s})
		}
		if c.tool != "" {
			members[0].Live = &lint.Server{Tools: [][]byte{[]byte(`{"name": "` + c.tool + `", "description": "Tells the time.",
				"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true, "openWorldHint": false}}`)}}
		}
		var got []string
		for _, f := range Judge(members, policy) {
			if f.Severity >= lint.Warning {
				got = append(got, f.Rule)
			}
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
