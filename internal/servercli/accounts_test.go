package servercli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/service"
)

func TestAccountsAtStartAndInExplain(t *testing.T) {
	const (
		issuer  = "http://127.0.0.1:1"
		account = "[accounts.tracker]\nissuer = '" + issuer + "/other'\nclient_id = 'desk'\n"
	)
	permit.NoteAccount("tracker")
	for config, want := range map[string]struct{ failure, explained string }{
		"":                            {"add [accounts.tracker]", "missing from the config"},
		account + "scopes = ['read']": {"set client_id under [page]", "linked at " + issuer + "/other, as client desk; scopes: read"},
		account + "client_secret = 'env:NOT_SET_BY_ANYONE'": {"accounts.tracker.client_secret", "linked at"},
		account + "exchange = true\naudience = 'api'":       {"only the server's own issuer", "exchanged at " + issuer + "/other, as client desk, for api"},
	} {
		c := &command{server: &service.Server{Name: "desk"}, options: service.Options{State: t.TempDir()}}
		c.options.Config = filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(c.options.Config, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		settings, served, err := c.server.Load(c.options)
		if err != nil {
			t.Fatal(err)
		}
		var explained strings.Builder
		if err := c.explain(&explained, settings, served); err != nil || !strings.Contains(explained.String(), want.explained) {
			t.Errorf("explain gave %v and:\n%s\nwant %q", err, &explained, want.explained)
		}

		s, err := c.start(t.Context())
		if err == nil {
			_, err = s.Handler(issuer, "http://127.0.0.1/mcp")
			_ = s.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want.failure) {
			t.Errorf("got %v, want %q", err, want.failure)
		}
	}
}
