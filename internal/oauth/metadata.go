package oauth

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/identity"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// MetadataPaths returns the one or two paths at which clients look for
// [Verifier.Metadata]. The first is the one that challenges name.
func (v *Verifier) MetadataPaths() []string {
	return slices.Compact([]string{metadataPath + strings.TrimSuffix(v.resourceURL.EscapedPath(), "/"), metadataPath})
}

// Metadata serves the public document (RFC 9728) that tells a client where to
// get a token, and which scopes to ask for.
func (v *Verifier) Metadata(scopes []string) http.Handler {
	doc := struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported,omitempty"`
		Methods  []string `json:"bearer_methods_supported"`
	}{v.resource, []string{v.issuer}, scopeList(scopes), []string{"header"}}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		switch r.Method {
		case http.MethodGet, http.MethodHead:
			h.Set("Content-Type", "application/json")
			h.Set("Cache-Control", "max-age=300")
			_ = json.MarshalWrite(w, doc) // fails only when the client has gone
		case http.MethodOptions:
			h.Set("Access-Control-Allow-Headers", "*")
			w.WriteHeader(http.StatusNoContent)
		default:
			h.Set("Allow", "GET, HEAD, OPTIONS")
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
}

// Challenge returns a WWW-Authenticate value. errCode is empty for a request
// with no token, else an RFC 6750 code: "invalid_token" with status 401, or
// "insufficient_scope" with 403 and every scope that the call needs.
func (v *Verifier) Challenge(errCode string, scopes []string) string {
	challenge := "Bearer "
	if identity.PlainWord(errCode) {
		challenge += `error="` + errCode + `", `
	}
	if scopes = scopeList(scopes); len(scopes) > 0 {
		challenge += `scope="` + strings.Join(scopes, " ") + `", `
	}
	return challenge + `resource_metadata="` + origin(v.resourceURL) + v.MetadataPaths()[0] + `"`
}

// scopeList returns the well-formed scopes, sorted and without repeats.
func scopeList(scopes []string) []string {
	return slices.DeleteFunc(identity.Policy{}.Expand(scopes), func(s string) bool { return !identity.PlainWord(s) })
}
