package oauth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/identity"
)

// caller decides whether t is an access token for this server, and whose.
func (v *Verifier) caller(t *signed) (*identity.Caller, error) {
	if err := v.checkKind(t); err != nil {
		return nil, err
	}
	c := &identity.Caller{Issuer: v.issuer, Claims: t.text, Scopes: v.scopes(t)}
	var err error
	if c.Client, err = t.client(); err != nil {
		return nil, err
	}
	if err = v.checkAudience(t, c.Client); err != nil {
		return nil, err
	}
	if c.Subject, err = t.subject(v.policy); err != nil {
		return nil, err
	}
	if name := v.policy.TenantClaim; name != "" {
		if c.Tenant, err = t.required(name, "the token names no tenant"); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// declaredKind reads the three places where an issuer may say what a token is:
// the typ header (RFC 9068), Cognito's token_use and Keycloak's typ claim.
func (t *signed) declaredKind() (access, other bool) {
	access = t.mediaType == "at+jwt"
	other = !access && t.mediaType != "" && t.mediaType != "jwt"
	for _, name := range []string{"token_use", "typ"} {
		switch strings.ToLower(t.one(name)) {
		case "access", "access_token", "bearer":
			access = true
		default:
			other = other || t.has(name)
		}
	}
	return access, other
}

// checkKind refuses the other things that an issuer signs with the same keys:
// ID, refresh and logout tokens, and tokens that need proof of possession.
func (v *Verifier) checkKind(t *signed) error {
	const reason = "the token is not an access token"
	if t.has("cnf") {
		return &refusal{"the token is bound to a key, and cannot be used as a bearer token", "turn off DPoP or certificate binding for this client"}
	}
	access, other := t.declaredKind()
	switch {
	case other:
		return &refusal{reason, "its typ or token_use says so; the client may be sending its ID token"}
	case access:
		return nil // Keycloak has put a nonce in access tokens too
	case t.has("nonce", "at_hash", "c_hash", "s_hash", "events"):
		return &refusal{reason, "it has a claim of an ID or logout token: nonce, at_hash, c_hash, s_hash or events"}
	case t.has("scope", "scp", "azpacr", "appidacr"): // the last two mark Entra's app-only tokens
		return nil
	}
	// An ID token is addressed to the client that asked for it, and need not name
	// that client. Only a configured audience can be a client's id.
	client, _ := t.client() // an error is reported by the caller
	if slices.Contains(t.audience, client) || client == "" && v.audience != v.resource {
		return &refusal{reason, "it has no scopes and is addressed to a client, as an ID token is"}
	}
	return nil
}

func (v *Verifier) checkAudience(t *signed, client string) error {
	listed := slices.Contains(v.policy.ClientIDs, client)
	access, _ := t.declaredKind()
	switch {
	case len(v.policy.ClientIDs) > 0 && !listed:
		return &refusal{"the token's client is not allowed here", fmt.Sprintf("%.200q is not in auth.client_ids", client)}
	case slices.Contains(t.audience, v.audience):
		return nil
	case t.has("aud"):
		return &refusal{"the token is meant for another audience",
			fmt.Sprintf("its aud is %.200q, not %q; have the issuer add this server, or set auth.audience", strings.Join(t.audience, " "), v.audience)}
	case !listed:
		return &refusal{"the token has no audience",
			fmt.Sprintf("have the issuer put %q in aud; if it cannot, list this server's own clients in auth.client_ids", v.audience)}
	case !access:
		return &refusal{"the token has no audience, and is not marked as an access token",
			"auth.client_ids needs the header typ at+jwt, or the claim token_use access or typ Bearer"}
	}
	return nil
}

func (v *Verifier) scopes(t *signed) []string {
	var scopes []string
	for _, value := range slices.Concat(t.text["scope"], t.text["scp"]) {
		scopes = slices.AppendSeq(scopes, strings.SplitSeq(value, " "))
	}
	return v.policy.Held(slices.DeleteFunc(scopes, func(s string) bool { return s == "" }), t.text)
}
