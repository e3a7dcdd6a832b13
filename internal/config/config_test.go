package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c := Default()
	return c, c.Load(path)
}

const sample = `version = 1
key = "file:secrets/key"

[http]
proxies = ["10.0.0.0/8", "::1"]

[limits]
rate = "5/10s"

[approval]
grant_for = "30m"

[tools.send_reply]
rate = "100/hour"
`

func TestLoadAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"clean":      sample,
		"windows":    "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"other case": strings.NewReplacer("[limits]", "[Limits]", "rate", "Rate", "hour", "Hour").Replace(sample),
	} {
		c, err := load(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := fmt.Sprint(c.Limits.Rate, c.Tools["send_reply"].Rate, c.HTTP.Proxies, c.Approval.GrantFor, c.Approval.GrantCalls)
		if got != "5/10s 100/h [10.0.0.0/8 ::1/128] 30m0s 50" || c.Approval.Expires.Duration != 10*time.Minute {
			t.Errorf("%s: %s", name, got)
		}
		if want := "file:" + filepath.Join(filepath.Dir(c.path), "secrets", "key"); c.Key != want {
			t.Errorf("%s: key %q, want %q", name, c.Key, want)
		}
		if err := c.Errorf("tools.send_reply.page", "x"); !strings.Contains(err.Error(), "c.toml:13: ") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestErrorsGiveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nstroe = 1\n[limit]":                   `:2: unknown key "stroe"`,
		"\n\nversion = 2\nnew = 1":               ":3: version: this release reads version 1 only",
		"\n[limits\n":                            ":2: ",
		"[limits]\nrate = 'often'":               `:2: "often" is not a rate`,
		"[limits]\nrate = '0/m'":                 "is not a rate",
		"[limits]\nrate = 30":                    ":2: limits.rate: write it in quotes",
		"[tools.a]\nrate = {calls = 5}":          ":2: tools.a.rate: write it in quotes",
		"[tools.a.rate]\ncalls = 5":              ":2: unknown key",
		"[tools.a.rate]":                         `:1: tools.a.rate: write it as`,
		"[[waivers]]\n[[Waivers]]":               ":2: write [[waivers]] the same way",
		"\n[auth.roles]\na = ['b']":              ":2: auth: auth.roles needs auth.roles_claim",
		"[limits]\n\ncalls_at_once = 0":          ":3: limits.calls_at_once: must be above 0",
		"limits.message_bytes = 1":               "must be from",
		"approval.hold = 25":                     ":1: approval.hold: write it in quotes",
		"approval.hold = 'soon'":                 "is not a time",
		"approval.grant_for = '13h'":             "at most 12h",
		"approval.expires = '13h'":               "at most 12h",
		"approval.grant_calls = 0":               "above 0",
		"http.proxies = ['*']":                   "is not an address",
		"http.tls_cert = 'a'":                    "set both",
		"store = 'redis://127.0.0.1'":            "shared key",
		"\n[[waivers]]\ntool = 'a'":              ":2: waivers[1]: a waiver names one client",
		"[[waivers]]\nclient = 'a'":              "daily budget",
		"[[waivers]]\nreason = ' '":              "needs a reason",
		"[tools.a]\npage = true\nPage = false\n": ":3: tools.a.page: is set twice",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLoadRefusesTooManyKeys(t *testing.T) {
	var text strings.Builder
	for i := range 10_001 {
		fmt.Fprintf(&text, "[tools.t%d]\n", i)
	}
	if _, err := load(t, text.String()); !strings.Contains(fmt.Sprint(err), "limit of 20000 keys") {
		t.Errorf("got %v", err)
	}
}
