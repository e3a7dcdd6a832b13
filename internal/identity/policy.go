package identity

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Policy says how to read one issuer's tokens. It is the [auth] table of the
// operator's config. The zero value suits an issuer that follows RFC 9068.
type Policy struct {
	// SubjectClaim names the person, in access tokens and ID tokens alike. The
	// default is sub, which some issuers make different for each client.
	SubjectClaim string `toml:"subject_claim"`

	// TenantClaim names the tenant. If set, a token without it is refused.
	TenantClaim string `toml:"tenant_claim"`

	// RolesClaim lists roles or groups, and Roles gives the scopes of each.
	RolesClaim string              `toml:"roles_claim"`
	Roles      map[string][]string `toml:"roles"`

	// Implies gives the scopes that a broader one includes. It is transitive.
	Implies map[string][]string `toml:"implies"`

	// ClientIDs, if set, are the only clients admitted. Their tokens may lack
	// an audience, if marked as access tokens, but may not have a foreign one.
	ClientIDs []string `toml:"client_ids"`

	// Audience is expected in place of the resource URL.
	Audience string `toml:"audience"`

	// JWKS is the URL of the issuer's keys. By default it is discovered.
	JWKS string `toml:"jwks"`
}

// Held returns, sorted, all the scopes of a caller who was given these and has these claims.
func (p Policy) Held(scopes []string, claims map[string][]string) []string {
	scopes = slices.Clip(scopes)
	for _, role := range claims[p.RolesClaim] {
		scopes = append(scopes, p.Roles[role]...)
	}
	return slices.Clip(p.Expand(scopes))
}

// Expand returns scopes and all that they imply, sorted and without repeats.
func (p Policy) Expand(scopes []string) []string {
	held := make(map[string]bool, len(scopes))
	for queue := slices.Clone(scopes); len(queue) > 0; queue = queue[1:] {
		if scope := queue[0]; !held[scope] {
			held[scope] = true
			queue = append(queue, p.Implies[scope]...)
		}
	}
	return slices.Sorted(maps.Keys(held))
}

// Check reports every setting that cannot do what its writer meant.
func (p Policy) Check() error {
	var errs []error
	if len(p.Roles) > 0 && p.RolesClaim == "" {
		errs = append(errs, errors.New("auth.roles needs auth.roles_claim, the claim that lists a caller's roles"))
	}
	if slices.Contains(p.ClientIDs, "") {
		errs = append(errs, errors.New("auth.client_ids holds an empty id"))
	}
	if p.JWKS != "" {
		if _, err := ParseURL(p.JWKS); err != nil {
			errs = append(errs, fmt.Errorf("auth.jwks: %w", err))
		}
	}
	scopes := slices.Collect(maps.Keys(p.Implies))
	for _, given := range p.Roles {
		scopes = append(scopes, given...)
	}
	for _, scope := range p.Expand(scopes) {
		if !PlainWord(scope) {
			errs = append(errs, fmt.Errorf("auth: %q is not a scope: give each as its own string of ASCII, without spaces or quotes", scope))
		}
	}
	return errors.Join(errs...)
}

// PlainWord reports whether s is visible ASCII without a quote or backslash,
// which is what RFC 6749, section 3.3, asks of a scope.
func PlainWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
}
