package oauth_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
)

const wellKnown = "/.well-known/oauth-protected-resource"

func TestMetadata(t *testing.T) {
	h := newMock().verifier(t, identity.Policy{}).Metadata([]string{"write", "read", "write"})
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, wellKnown, nil))
	want := `{"resource":"https://mcp.test/mcp","authorization_servers":["https://issuer.test/realm"],"scopes_supported":["read","write"],"bearer_methods_supported":["header"]}`
	if w.Body.String() != want || w.Header().Get("Content-Type") != "application/json" {
		t.Errorf("got %v %s", w.Header(), w.Body)
	}
	for method, want := range map[string]int{http.MethodOptions: http.StatusNoContent, http.MethodPost: http.StatusMethodNotAllowed} {
		w := httptest.NewRecorder()
		if h.ServeHTTP(w, httptest.NewRequest(method, wellKnown, nil)); w.Code != want {
			t.Errorf("%s: status %d", method, w.Code)
		}
	}
}

func TestMetadataPaths(t *testing.T) {
	for resource, want := range map[string][]string{
		"https://mcp.test/a/mcp": {wellKnown + "/a/mcp", wellKnown},
		"http://[::1]:8080/":     {wellKnown},
		"http://LOCALHOST":       {wellKnown},
	} {
		v := must(oauth.NewVerifier(issuerURL, resource, identity.Policy{}, newMock().options()))
		v.Close()
		if got := v.MetadataPaths(); !slices.Equal(got, want) {
			t.Errorf("%s: %q", resource, got)
		}
	}
}

func TestChallenge(t *testing.T) {
	v := newMock().verifier(t, identity.Policy{})
	for _, c := range []struct{ got, want string }{
		{v.Challenge("", nil), `Bearer `},
		{v.Challenge("insufficient_scope", []string{"b", "a"}), `Bearer error="insufficient_scope", scope="a b", `},
		{v.Challenge("invalid_token", []string{`a", x="y`, "b\r\n"}), `Bearer error="invalid_token", `},
	} {
		if c.got != c.want+`resource_metadata="https://mcp.test`+wellKnown+`/mcp"` {
			t.Errorf("got %s", c.got)
		}
	}
}
