package oauth_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

func TestTokenRules(t *testing.T) {
	const notAccess = "not an access token"
	now := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Unix() // synctest's clock
	atJWT := object{"typ": "at+jwt"}
	listed := identity.Policy{ClientIDs: []string{"app"}}
	tenants := identity.Policy{TenantClaim: "org.id"}
	byID := identity.Policy{Audience: "api"}
	for name, c := range map[string]struct {
		policy         identity.Policy
		header, claims object
		want           string
	}{
		"good":                   {},
		"no scopes":              {claims: object{"scope": nil}},
		"no typ, no kid":         {header: object{"typ": nil, "kid": nil}},
		"full media type":        {header: object{"typ": "application/AT+JWT"}},
		"one of two audiences":   {claims: object{"aud": []string{"x", resource}}},
		"issuer's clock ahead":   {claims: object{"nbf": now + 59, "iat": now + 59}},
		"not yet valid":          {claims: object{"nbf": now + 61}, want: "not valid yet"},
		"issued in the future":   {claims: object{"iat": now + 61}, want: "not valid yet"},
		"expired":                {claims: object{"exp": now}, want: "expired"},
		"no expiry":              {claims: object{"exp": nil}, want: "dates"},
		"expiry as text":         {claims: object{"exp": "4102444800"}, want: "dates"},
		"nbf as text":            {claims: object{"nbf": "soon"}, want: "dates"},
		"other issuer":           {claims: object{"iss": issuerURL + "/"}, want: "another issuer"},
		"no issuer":              {claims: object{"iss": nil}, want: "another issuer"},
		"other audience":         {claims: object{"aud": resource + "2"}, want: "another audience"},
		"no subject":             {claims: object{"sub": nil}, want: "no subject"},
		"empty subject":          {claims: object{"sub": ""}, want: "no subject"},
		"two subjects":           {claims: object{"sub": []string{"a", "b"}}, want: "no subject"},
		"long subject":           {claims: object{"sub": strings.Repeat("a", 1025)}, want: "no subject"},
		"no subject claim":       {policy: identity.Policy{SubjectClaim: "oid"}, want: "no subject"},
		"two clients":            {claims: object{"client_id": []string{"a", "b"}}, want: "client id"},
		"too large":              {claims: object{"pad": strings.Repeat("a", 16<<10)}, want: "16 KiB"},
		"critical extension":     {header: object{"crit": []string{"b64"}}, want: "extension"},
		"bound to a key":         {header: atJWT, claims: object{"cnf": object{"jkt": "x"}}, want: "bound"},
		"ambiguous claim":        {claims: object{"a.b": "x", "a": object{"b": "y"}}, want: "cannot be read"},
		"long claim name":        {claims: object{"a": object{strings.Repeat("b", 255): 1}}, want: "cannot be read"},
		"logout header":          {header: object{"typ": "logout+jwt"}, want: notAccess},
		"logout events":          {claims: object{"events": object{}}, want: notAccess},
		"nonce":                  {claims: object{"nonce": "n"}, want: notAccess},
		"at_hash":                {claims: object{"at_hash": "h"}, want: notAccess},
		"Cognito ID token":       {claims: object{"token_use": "id"}, want: notAccess},
		"Keycloak ID token":      {claims: object{"typ": "ID"}, want: notAccess},
		"Keycloak refresh token": {claims: object{"typ": "Refresh"}, want: notAccess},
		"marks disagree":         {header: atJWT, claims: object{"token_use": "id"}, want: notAccess},
		"addressed to client":    {claims: object{"scope": nil, "azp": "app", "aud": []string{"app", resource}}, want: notAccess},
		"bare Entra ID token":    {policy: byID, claims: object{"aud": "api", "scope": nil, "roles": []string{"admin"}}, want: notAccess},
		"Entra app-only token":   {policy: byID, claims: object{"aud": "api", "scope": nil, "azp": "api", "azpacr": "1"}},
		"audience replaces URL":  {policy: byID, want: "another audience"},
		"no audience":            {header: atJWT, claims: object{"aud": nil, "client_id": "app"}, want: "no audience"},
		"listed, marked":         {policy: listed, header: atJWT, claims: object{"aud": nil, "client_id": "app"}},
		"listed, our audience":   {policy: listed, claims: object{"client_id": "app"}},
		"listed, unmarked":       {policy: listed, claims: object{"aud": nil, "client_id": "app"}, want: "not marked"},
		"listed, foreign":        {policy: listed, header: atJWT, claims: object{"aud": "account", "client_id": "app"}, want: "another audience"},
		"listed, odd audience":   {policy: listed, header: atJWT, claims: object{"aud": object{}, "client_id": "app"}, want: "another audience"},
		"unlisted":               {policy: listed, header: atJWT, claims: object{"aud": nil, "client_id": "x"}, want: "not allowed"},
		"unlisted, our audience": {policy: listed, want: "not allowed"},
		"tenant":                 {policy: tenants, claims: object{"org": object{"id": 7}}},
		"no tenant":              {policy: tenants, want: "no tenant"},
		"empty tenant":           {policy: tenants, claims: object{"org": object{"id": ""}}, want: "no tenant"},
		"two tenants":            {policy: tenants, claims: object{"org": object{"id": []int{1, 2}}}, want: "no tenant"},
	} {
		run(t, name, func(t *testing.T, m *mock) {
			verify(t, m.verifier(t, c.policy), m.sign(c.header, c.claims), c.want)
		})
	}
}

// Each case has the shape of that provider's access token, and the settings
// that the manual gives for it.
func TestProviderShapes(t *testing.T) {
	roles := map[string][]string{"agent": {"write"}}
	for name, c := range map[string]struct {
		policy identity.Policy
		claims object
	}{
		"Keycloak": {
			identity.Policy{RolesClaim: "realm_access.roles", Roles: roles},
			object{"typ": "Bearer", "azp": "app", "nonce": "n", "aud": []string{resource, "account"}, "realm_access": object{"roles": []string{"agent"}}},
		},
		"Auth0": {
			identity.Policy{RolesClaim: "permissions", Roles: roles},
			object{"azp": "app", "aud": []string{resource, issuerURL + "/userinfo"}, "permissions": []string{"agent"}},
		},
		"Okta": {
			identity.Policy{RolesClaim: "groups", Roles: roles},
			object{"cid": "app", "ver": 1, "scope": nil, "scp": []string{"read"}, "groups": []string{"Everyone", "agent"}},
		},
		"Entra": {
			identity.Policy{Audience: "api", SubjectClaim: "oid", RolesClaim: "roles", Roles: roles},
			object{"aud": "api", "azp": "app", "sub": "pairwise", "oid": "ann", "scope": nil, "scp": "read", "roles": []string{"agent"}},
		},
		"Entra v1": {
			identity.Policy{Audience: "api://desk"},
			object{"aud": "api://desk", "appid": "app", "scope": nil, "scp": "write  read"},
		},
		"Cognito": {
			identity.Policy{ClientIDs: []string{"app"}, RolesClaim: "cognito:groups", Roles: roles},
			object{"aud": nil, "client_id": "app", "token_use": "access", "cognito:groups": []string{"agent"}},
		},
	} {
		s := signer{"rsa", jwt.SigningMethodRS256, rsaKey()}
		run(t, name, func(t *testing.T, m *mock) {
			m.publish(with(s.jwk(), object{"use": "sig", "alg": "RS256"}))
			got := verify(t, m.verifier(t, c.policy), s.sign(nil, c.claims), accepted)
			if got.Issuer != issuerURL || got.Subject != "ann" || got.Client != "app" || !slices.Equal(got.Scopes, []string{"read", "write"}) {
				t.Errorf("caller = %+v", got)
			}
		})
	}
}

func TestKeyMustFitAlgorithm(t *testing.T) {
	const unknown = "key is unknown"
	rs := signer{"k", jwt.SigningMethodRS256, rsaKey()}
	ps := signer{"k", jwt.SigningMethodPS384, rsaKey()}
	weak := signer{"k", jwt.SigningMethodRS256, must(rsa.GenerateKey(rand.Reader, 1024))}
	ed := signer{"k", jwt.SigningMethodEdDSA, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	p521 := signer{"k", jwt.SigningMethodES512, must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader))}
	for name, c := range map[string]struct {
		signer signer
		keys   []object
		want   string
	}{
		"PSS":                    {ps, []object{ps.jwk()}, accepted},
		"EdDSA":                  {ed, []object{ed.jwk()}, accepted},
		"P-521":                  {p521, []object{p521.jwk()}, accepted},
		"beside unreadable keys": {rs, []object{{"kty": "future"}, {"kty": "RSA"}, rs.jwk()}, accepted},
		"one id for two types":   {rs, []object{ed.jwk(), rs.jwk()}, accepted},
		"one id for two keys":    {newSigner("k"), []object{newSigner("k").jwk(), newSigner("k").jwk()}, unknown},
		"other algorithm":        {ps, []object{with(rs.jwk(), object{"alg": "RS256"})}, unknown},
		"other type":             {rs, []object{ed.jwk()}, unknown},
		"other curve":            {newSigner("k"), []object{p521.jwk()}, unknown},
		"encryption key":         {rs, []object{with(rs.jwk(), object{"use": "enc"})}, unknown},
		"wrapping key":           {rs, []object{with(rs.jwk(), object{"key_ops": []string{"wrapKey"}})}, unknown},
		"weak key":               {weak, []object{weak.jwk()}, unknown},
		"other key":              {newSigner("k"), []object{newSigner("k").jwk()}, "signature is wrong"},
	} {
		run(t, name, func(t *testing.T, m *mock) {
			m.publish(c.keys...)
			verify(t, m.verifier(t, identity.Policy{}), c.signer.sign(nil, nil), c.want)
		})
	}
}

func TestUnsignedAndChangedTokens(t *testing.T) {
	run(t, "refused", func(t *testing.T, m *mock) {
		secret := []byte("a published symmetric key, 32+ bytes")
		m.publish(m.jwk(), object{"kty": "oct", "k": base64.RawURLEncoding.EncodeToString(secret)})
		v := m.verifier(t, identity.Policy{})
		claims := jwt.MapClaims(goodClaims())
		verify(t, v, must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)), "algorithm")
		verify(t, v, must(jwt.NewWithClaims(jwt.SigningMethodNone, claims).SignedString(jwt.UnsafeAllowNoneSignatureType)), "algorithm")
		verify(t, v, m.sign(object{"alg": nil}, nil), "algorithm")

		stranger := newSigner(m.id)
		verify(t, v, stranger.sign(object{"jwk": stranger.jwk(), "jku": "https://other.test/keys"}, nil), "signature is wrong")

		good := m.sign(nil, nil)
		verify(t, v, good, accepted)
		ours, theirs := strings.Split(good, "."), strings.Split(m.sign(nil, object{"sub": "bob"}), ".")
		verify(t, v, ours[0]+"."+theirs[1]+"."+ours[2], "signature is wrong")
		for _, text := range []string{"", "..", good + "\n", good + "=", good + ".x.y"} {
			verify(t, v, text, "not a signed JWT")
		}
	})
}

func TestHintsGoToTheLog(t *testing.T) {
	run(t, "throttled, without the token", func(t *testing.T, m *mock) {
		v := m.verifier(t, identity.Policy{})
		noAudience := m.sign(nil, object{"aud": nil})
		for range 2 {
			for range 10 {
				verify(t, v, "not-a-jwt", "not a signed JWT")
				verify(t, v, noAudience, "no audience")
			}
			time.Sleep(time.Minute)
		}
		log := m.logged()
		if strings.Count(log, "opaque") != 2 || strings.Count(log, "auth.client_ids") != 2 ||
			strings.Contains(log, "not-a-jwt") || strings.Contains(log, noAudience) {
			t.Errorf("log:\n%s", log)
		}
	})
}

func TestCaller(t *testing.T) {
	run(t, "claims", func(t *testing.T, m *mock) {
		token := m.sign(nil, object{
			"id": json.Number("9007199254740995"), "ok": true, "mixed": []any{"a b", 1.5, object{"x": 1}},
			"org": object{"team": object{"name": "blue"}}, "role": "lead", "scope": "read other:admin",
		})
		c := verify(t, m.verifier(t, identity.Policy{
			TenantClaim: "org.team.name", RolesClaim: "role", Roles: map[string][]string{"lead": {"admin"}, "owner": {"billing"}},
			Implies: map[string][]string{"admin": {"write"}, "write": {"draft", "admin"}},
		}), token, accepted)
		for name, want := range map[string][]string{"id": {"9007199254740995"}, "ok": {"true"}, "mixed": {"a b", "1.5"}, "org.team.name": {"blue"}} {
			if !reflect.DeepEqual(c.Claims[name], want) {
				t.Errorf("claim %s = %q, want %q", name, c.Claims[name], want)
			}
		}
		if c.Tenant != "blue" || !slices.Equal(c.Scopes, []string{"admin", "draft", "other:admin", "read", "write"}) {
			t.Errorf("caller = %+v", c)
		}
		runtime.GC() // which may drop the spellings
		if !(sanitize.Cleaner{Extra: []*sanitize.Secrets{c.Secrets()}}).HasSecret(base64.StdEncoding.EncodeToString([]byte(token))) ||
			strings.Contains(fmt.Sprintf("%+v %#v %s", c, c, must(json.Marshal(c))), token) {
			t.Error("the token is shown, or would not be masked")
		}
	})
	a, b := identity.Caller{Issuer: "a|b", Subject: "c"}, identity.Caller{Issuer: "a", Subject: "b|c"}
	if a.Key() == b.Key() || a.Key() != (identity.Visitor{Issuer: "a|b", Subject: "c"}).Key() {
		t.Errorf("keys %q and %q", a.Key(), b.Key())
	}
}

func TestBadSettings(t *testing.T) {
	for _, c := range []struct {
		issuer, resource string
		policy           identity.Policy
		want             string
	}{
		{"http://issuer.test", resource, identity.Policy{}, "loopback only"},
		{"http://localhost.issuer.test", resource, identity.Policy{}, "loopback only"},
		{"issuer.test", resource, identity.Policy{}, "https://"},
		{"https://u:p@issuer.test", resource, identity.Policy{}, "user name"},
		{issuerURL + "?a", resource, identity.Policy{}, "query"},
		{issuerURL, "http://mcp.test/mcp", identity.Policy{}, "resource:"},
		{issuerURL, resource + "#a", identity.Policy{}, "fragment"},
		{issuerURL, resource, identity.Policy{JWKS: "http://issuer.test/keys"}, "auth.jwks"},
		{issuerURL, resource, identity.Policy{Roles: map[string][]string{"a": {"b"}}}, "roles_claim"},
		{issuerURL, resource, identity.Policy{RolesClaim: "r", Roles: map[string][]string{"a": {"b c"}}}, "not a scope"},
		{issuerURL, resource, identity.Policy{Implies: map[string][]string{"a": {"b c"}}}, "not a scope"},
		{issuerURL, resource, identity.Policy{ClientIDs: []string{""}}, "empty id"},
	} {
		_, err := oauth.NewVerifier(c.issuer, c.resource, c.policy, newMock().options())
		wantErr(t, err, c.want)
	}
}
