package oauth_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/masugata-dev/masugata/internal/identity"
)

func TestRotation(t *testing.T) {
	run(t, "amid unknown ids", func(t *testing.T, m *mock) {
		v := m.verifier(t, identity.Policy{})
		next := newSigner("two")
		junk := func() {
			for i := range 50 {
				verify(t, v, m.sign(object{"kid": strconv.Itoa(i)}, nil), "key is unknown")
			}
		}
		junk()
		m.publish(m.jwk(), next.jwk())
		time.Sleep(2 * time.Second)
		junk()
		verify(t, v, next.sign(nil, nil), accepted)
		if keys, documents := m.count(jwksURL), m.count(discoveryURL); keys > 4 || documents != 1 {
			t.Errorf("fetched keys %d times and metadata %d times", keys, documents)
		}
	})
	run(t, "under the same id", func(t *testing.T, m *mock) {
		v, old, next := m.verifier(t, identity.Policy{}), m.sign(nil, nil), newSigner(m.id)
		verify(t, v, old, accepted)
		m.publish(next.jwk())
		verify(t, v, next.sign(nil, nil), accepted)
		verify(t, v, old, "signature is wrong")
	})
	for name, left := range map[string][]object{"key withdrawn": {newSigner("two").jwk()}, "all keys withdrawn": nil} {
		run(t, name, func(t *testing.T, m *mock) {
			v, token := m.verifier(t, identity.Policy{}), m.sign(nil, nil)
			verify(t, v, token, accepted)
			m.publish(left...)
			time.Sleep(61 * time.Second)
			verify(t, v, token, "key is unknown")
			if err := v.Ready(t.Context()); (err == nil) != (left != nil) {
				t.Errorf("Ready = %v", err)
			}
		})
	}
	run(t, "one fetch for all who wait", func(t *testing.T, m *mock) {
		m.handle(jwksURL, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			document(object{"keys": []object{m.jwk()}})(w, r)
		})
		v, token := m.verifier(t, identity.Policy{}), m.sign(nil, nil)
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := v.Verify(gone, token)
		wantErr(t, err, unavailable)
		var waiting sync.WaitGroup
		for range 20 {
			waiting.Go(func() {
				if _, err := v.Verify(t.Context(), token); err != nil {
					t.Error(err)
				}
			})
		}
		waiting.Wait()
		if n := m.count(jwksURL); n != 1 {
			t.Errorf("%d fetches", n)
		}
	})
	run(t, "keys move", func(t *testing.T, m *mock) {
		v, next := m.verifier(t, identity.Policy{}), newSigner("two")
		synctest.Wait()
		m.serve(discoveryURL, with(metadata(), object{"jwks_uri": jwksURL + "2"}))
		m.serve(jwksURL+"2", object{"keys": []object{next.jwk()}})
		time.Sleep(11 * time.Minute)
		verify(t, v, next.sign(nil, nil), accepted)
	})
}

func TestOutage(t *testing.T) {
	run(t, "at start", func(t *testing.T, m *mock) {
		m.setDown(true)
		v, token := m.verifier(t, identity.Policy{}), m.sign(nil, nil)
		verify(t, v, token, unavailable)
		verify(t, v, "not-a-jwt", "not a signed JWT")
		wantErr(t, v.Ready(t.Context()), unavailable)
		if !strings.Contains(m.logged(), "connection refused") {
			t.Errorf("log:\n%s", m.logged())
		}
		m.setDown(false)
		time.Sleep(5 * time.Second)
		if m.count(jwksURL) != 1 {
			t.Error("no retry without a request")
		}
		wantErr(t, v.Ready(t.Context()), accepted)
		verify(t, v, token, accepted)
	})
	run(t, "later", func(t *testing.T, m *mock) {
		v, token := m.verifier(t, identity.Policy{}), m.sign(nil, nil)
		verify(t, v, token, accepted)
		m.setDown(true)
		time.Sleep(59 * time.Minute)
		verify(t, v, token, accepted)
		verify(t, v, m.sign(nil, object{"sub": "bob"}), accepted)
		verify(t, v, newSigner("two").sign(nil, nil), unavailable)
		time.Sleep(2 * time.Minute)
		verify(t, v, token, unavailable)
		wantErr(t, v.Ready(t.Context()), unavailable)
		m.setDown(false)
		time.Sleep(5 * time.Second)
		verify(t, v, token, accepted)
	})
}

func TestDiscovery(t *testing.T) {
	const plain = "http://127.0.0.1/keys" // the mock answers for it; nothing is dialed
	keysAt := func(m *mock, url string) { m.serve(url, object{"keys": []object{m.jwk()}}) }
	moveTo := func(url string) func(*mock) {
		return func(m *mock) { m.handle(discoveryURL, nil); m.serve(url, metadata()) }
	}
	for name, c := range map[string]struct {
		setUp  func(*mock)
		policy identity.Policy
		logged string // empty if tokens should pass
	}{
		"RFC 8414":        {setUp: moveTo("https://issuer.test/.well-known/oauth-authorization-server/realm")},
		"path after name": {setUp: moveTo("https://issuer.test/.well-known/openid-configuration/realm")},
		"configured keys": {setUp: func(m *mock) { m.handle(discoveryURL, nil); keysAt(m, plain) }, policy: identity.Policy{JWKS: plain}},
		"redirect":        {setUp: func(m *mock) { m.handle(jwksURL, redirect(jwksURL+"2")); keysAt(m, jwksURL+"2") }},
		"other issuer":    {setUp: func(m *mock) { m.serve(discoveryURL, with(metadata(), object{"issuer": issuerURL + "/"})) }, logged: "final slash"},
		"no jwks_uri":     {setUp: func(m *mock) { m.serve(discoveryURL, with(metadata(), object{"jwks_uri": nil})) }, logged: "set auth.jwks"},
		"plain keys": {setUp: func(m *mock) {
			m.serve(discoveryURL, with(metadata(), object{"jwks_uri": plain}))
			keysAt(m, plain)
		}, logged: "must use https"},
		"plain redirect": {setUp: func(m *mock) { m.handle(jwksURL, redirect(plain)); keysAt(m, plain) }, logged: "must use https"},
		"redirect loop":  {setUp: func(m *mock) { m.handle(jwksURL, redirect(jwksURL)) }, logged: "too many redirects"},
		"not a key set":  {setUp: func(m *mock) { m.serve(jwksURL, object{}) }, logged: "not a JWK Set"},
		"too many keys":  {setUp: func(m *mock) { m.publish(append(make([]object, 256), m.jwk())...) }, logged: "at most 256"},
		"too large":      {setUp: func(m *mock) { m.publish(m.jwk(), object{"pad": strings.Repeat("a", 1<<20)}) }, logged: "larger than"},
		"no answer": {setUp: func(m *mock) {
			m.handle(jwksURL, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		}, logged: "deadline"},
	} {
		run(t, name, func(t *testing.T, m *mock) {
			c.setUp(m)
			want := accepted
			if c.logged != "" {
				want = unavailable
			}
			verify(t, m.verifier(t, c.policy), m.sign(nil, nil), want)
			if !strings.Contains(m.logged(), c.logged) {
				t.Errorf("log:\n%s", m.logged())
			}
		})
	}
}

func TestCachedTokenEndsAtExpiry(t *testing.T) {
	run(t, "to the second", func(t *testing.T, m *mock) {
		v, token := m.verifier(t, identity.Policy{}), m.sign(nil, object{"exp": time.Now().Unix() + 90})
		if _, ok := v.Cached(token); ok {
			t.Fatal("cached before it was verified")
		}
		first := verify(t, v, token, accepted)
		time.Sleep(89 * time.Second)
		if verify(t, v, token, accepted) != first {
			t.Error("a refresh of unchanged keys emptied the cache")
		}
		time.Sleep(time.Second)
		verify(t, v, token, "expired")
	})
}
