package interop

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
)

const trackerAccount = `
[accounts.tracker]
issuer = "%s"
resource = "%[1]s/api"
client_id = "desk"
client_secret = "env:TRACKER_SECRET"
`

// startTracker runs tracker.mjs for the server at resource. It returns a server
// whose one tool asks the API who it is, and the start of its config.
func startTracker(t *testing.T, resource string) (s *framework.Server, issuer, config string) {
	t.Setenv("TRACKER_SECRET", "tracker secret+/=")
	issuer = serve(t, node(t, "tracker.mjs", resource), `^issuer: (\S+)`)[0]
	api, err := guard.Backend(issuer+"/api", guard.BackendOptions{Account: "tracker"})
	check(t, err)
	s = framework.New("tracker", "1.0.0")
	framework.Add(s, framework.Tool[none, said]{
		Name: "who_am_i", Description: "Returns the user's name at the tracker.", Effect: framework.Read,
		Scopes: []string{"issues"}, ScopeOnly: "the tracker decides",
		Run: func(ctx context.Context, _ framework.Caller, _ none) (said, error) {
			name, err := guard.JSON[string](ctx, api, http.MethodGet, "/me", nil)
			return say(name), err
		},
	})
	return s, issuer, fmt.Sprintf(trackerAccount, issuer)
}

func fetch(t *testing.T, method, url, body string, header http.Header) string {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	check(t, err)
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	check(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	check(t, err)
	return string(text)
}

func wantEvents(t *testing.T, issuer, want string) {
	t.Helper()
	if got := fetch(t, http.MethodGet, issuer+"/events", "", nil); got != want {
		t.Errorf("the provider saw %q, want %q", got, want)
	}
}

func TestLinkingAnAccountAtOIDCProvider(t *testing.T) {
	needNode(t)
	browser := needChromium(t)
	s, issuer, config := startTracker(t, "http://127.0.0.1/mcp")
	kit := frameworktest.Start(t, s, frameworktest.Config(config+`scopes = ["openid", "offline_access", "issues"]`))
	ann := kit.As("ann")
	link := regexp.MustCompile(`http\S+`).FindString(ann.Call("who_am_i", "{}").Is("account_not_linked").Text)
	run(t, node(t, "accounts.mjs", link, "link", browser))

	for range 3 { // with the first token, and after each of two expiries
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				if got := ann.Call("who_am_i", "{}"); !strings.Contains(got.Text, "ann-at-the-tracker") {
					t.Errorf("got %s", got.Text)
				}
			})
		}
		calls.Wait()
		kit.Advance(10 * time.Minute)
	}
	kit.As("bob").Call("who_am_i", "{}").Is("account_not_linked")

	run(t, node(t, "accounts.mjs", link, "remove", browser))
	ann.Call("who_am_i", "{}").Is("account_not_linked")
	wantEvents(t, issuer, "authorization_code refresh_token refresh_token revoked")
}

func TestTokenExchangeAtOIDCProvider(t *testing.T) {
	needNode(t)
	site := httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	resource := "http://" + site.Listener.Addr().String() + "/mcp"
	s, issuer, config := startTracker(t, resource)
	service, err := s.Start(t.Context(), framework.Options{State: t.TempDir(), Config: write(t, "config.toml", []byte(config+"exchange = true"))})
	check(t, err)
	t.Cleanup(func() { check(t, service.Close()) })
	site.Config.Handler, err = service.Handler(issuer, resource)
	check(t, err)
	site.Start()

	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"who_am_i","arguments":{},"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	for _, user := range []string{"ann", "bob"} {
		header := http.Header{
			"Authorization": {"Bearer " + fetch(t, http.MethodGet, issuer+"/caller/"+user, "", nil)},
			"Content-Type":  {"application/json"}, "Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"who_am_i"},
		}
		for range 2 {
			if got := fetch(t, http.MethodPost, resource, call, header); !strings.Contains(got, `"untrusted":"`+user+`"`) {
				t.Errorf("%s got %s", user, got)
			}
		}
	}
	const exchange = "urn:ietf:params:oauth:grant-type:token-exchange"
	wantEvents(t, issuer, exchange+" "+exchange)
}
