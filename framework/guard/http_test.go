package guard_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/guardtest"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
)

// A mock describes each request in its answer, and redirects to ?to=.
type mock struct {
	mu   sync.Mutex
	hits []string
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	m.hits = append(m.hits, r.Host+r.URL.Path)
	m.mu.Unlock()
	switch q := r.URL.Query(); {
	case q.Has("to"):
		http.Redirect(w, r, q.Get("to"), http.StatusFound)
	case q.Has("header"):
		w.Header().Set("Long", strings.Repeat("a", 128<<10))
	case q.Has("hang"):
		<-r.Context().Done()
	case q.Has("zip"):
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write(make([]byte, len(q.Get("zip"))*500))
		_ = z.Close()
	default:
		fmt.Fprint(w, r.RequestURI, r.Header.Get("Authorization"), r.Referer())
	}
}

func (m *mock) take() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	hits := strings.Join(m.hits, " ")
	m.hits = nil
	return hits
}

// send makes a request given as "METHOD URL [BODY]".
func send(ctx context.Context, client *http.Client, line string, edits ...func(*http.Request)) (string, error) {
	parts := append(strings.Fields(line), "")
	req, err := http.NewRequestWithContext(ctx, parts[0], parts[1], strings.NewReader(parts[2]))
	if err != nil {
		return "", err
	}
	for _, edit := range edits {
		edit(req)
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.Request.Header.Get("Authorization") != "" {
		return "", errors.New("the response gives the credential away")
	}
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func TestWeb(t *testing.T) {
	web := new(mock)
	client := guardtest.Web(t, guard.WebOptions{MaxBytes: 1000}, web)
	for _, c := range []struct {
		effect              effect.Effect
		request, rule, hits string
	}{
		{effect.Fetch, "GET https://A.test:443/page", "", "A.test:443/page"},
		{effect.Fetch, "HEAD https://a.test/", "", "a.test/"},
		{effect.Send, "POST https://a.test/ text", "", "a.test/"},
		{effect.Fetch, "POST https://a.test/", "effect", ""},
		{effect.Fetch, "GET https://a.test/ text", "effect", ""},
		{effect.Send, "DELETE https://a.test/", "effect", ""},
		{effect.Read, "GET https://a.test/", "effect", ""},
		{effect.Destroy, "GET https://a.test/", "effect", ""},
		{effect.Fetch, "GET http://a.test/", "https_only", ""},
		{effect.Fetch, "GET https://ann@a.test/", "http_request", ""},
		{effect.Fetch, "GET https://a.test:8443/", "destination", ""},
		{effect.Fetch, "GET https://listed.test/", "destination", ""},
		{effect.Fetch, "GET https://unlisted.test/", "destination", ""},
		{effect.Fetch, "GET https://a.test/?to=/next", "", "a.test/ a.test/next"},
		{effect.Fetch, "GET https://a.test/?to=https://b.test/", "", "a.test/ b.test/"},
		{effect.Fetch, "GET https://a.test/?to=https://listed.test/", "destination", "a.test/"},
		{effect.Fetch, "GET https://a.test/?to=https://other.test/", "destination", "a.test/"},
		{effect.Fetch, "GET https://a.test/?to=http://a.test/", "https_only", "a.test/"},
		{effect.Fetch, "GET https://a.test/?zip=..", "", "a.test/"},
		{effect.Fetch, "GET https://a.test/?zip=...", "too_large", "a.test/"},
	} {
		t.Run(string(c.effect)+" "+c.request, func(t *testing.T) {
			ctx, call := calltest.Start(t, c.effect, "a.test", "b.test", "unlisted.test")
			call.Allowed, _ = destination.NewList([]string{"a.test", "b.test", "listed.test"})
			body, err := send(ctx, client, c.request)
			calltest.Want(t, err, c.rule)
			if hits := web.take(); hits != c.hits || call.Untrusted != (hits != "") || call.Private || strings.Contains(body, "?to") {
				t.Errorf("reached %q with %q; untrusted %t, private %t", hits, body, call.Untrusted, call.Private)
			}
		})
	}
}

// The real client, with its real resolver, is kept from a mock on loopback.
func TestWebStaysOffLoopback(t *testing.T) {
	web := new(mock)
	server := httptest.NewTLSServer(web)
	defer server.Close()
	host, err := destination.Parse(server.URL)
	check(t, err)
	_, err = send(calltest.As(t, effect.Fetch, host), guard.Web(guard.WebOptions{}), "GET "+server.URL)
	calltest.Want(t, err, "address")
}

func TestRequestsEndWithTheCall(t *testing.T) {
	client := guardtest.Web(t, guard.WebOptions{}, new(mock))
	_, err := send(t.Context(), client, "GET https://a.test/")
	calltest.Want(t, err, "no_call")

	ctx, call := calltest.Start(t, effect.Fetch, "a.test")
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://a.test/", nil)
	resp, err := client.Do(req)
	check(t, err)
	defer resp.Body.Close()
	call.End()
	body, err := io.ReadAll(resp.Body)
	calltest.Want(t, err, "no_call")
	if len(body) > 0 {
		t.Errorf("read %q", body)
	}
}

func TestRequestsTimeOut(t *testing.T) {
	client := guardtest.Web(t, guard.WebOptions{Timeout: 50 * time.Millisecond}, new(mock))
	if _, err := send(calltest.As(t, effect.Fetch, "a.test"), client, "GET https://a.test/?hang"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestResponseHeadersAreBounded(t *testing.T) {
	client, _, _ := backend(t, guard.BackendOptions{})
	if _, err := send(calltest.As(t, effect.Read), client, "GET /?header"); err == nil {
		t.Error("read 128 KiB of headers")
	}
}

func backend(t *testing.T, options guard.BackendOptions) (*http.Client, *mock, string) {
	t.Helper()
	m := new(mock)
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	client, err := guard.Backend(server.URL+"/api/", options)
	check(t, err)
	return client, m, server.URL
}

func TestBackendObeysTheEffect(t *testing.T) {
	client, m, _ := backend(t, guard.BackendOptions{Routes: map[string]framework.Effect{
		"POST /search": framework.Read, "POST /drafts/{id}": framework.Draft,
		"POST /refunds": framework.Destroy, "POST /comments": framework.Send, "GET /reset": framework.Write,
		"POST /Payouts/{$}": framework.Destroy, "POST /orders/{id}/cancel": framework.Destroy,
	}})
	writers := []effect.Effect{effect.Write, effect.Send, effect.Destroy}
	for request, allowed := range map[string][]effect.Effect{
		"GET /tickets": effect.All(), "GET /files/a%2Fb": effect.All(), "POST /search": effect.All(),
		"POST /drafts/1": append(writers, effect.Draft), "POST /drafts/1%2Fsend": writers,
		"PUT /search": writers, "POST /search/": writers, "GET /reset": writers, "HEAD /reset": writers,
		"POST /comments": {effect.Send}, "DELETE /tickets/1": {effect.Destroy}, "PURGE /": {effect.Destroy},
		"POST /refunds": {effect.Destroy}, "POST /refunds/": {effect.Destroy}, "POST /%2Frefunds": {effect.Destroy},
		"POST /REFUNDS": {effect.Destroy}, "POST /refunds;a=b": {effect.Destroy}, "POST /payouts": {effect.Destroy},
		"POST /orders/1%252Fcancel": {effect.Destroy}, "POST /orders/1%5Ccancel": {effect.Destroy},
		"POST /orders/1": writers, "POST /orders/1;a%2Fcancel;b": {effect.Destroy}, "POST /orders/1%5C2%2Fcancel": {effect.Destroy},
		"POST /refunds.json": {effect.Destroy}, "POST /orders/1/Cancel.XML": {effect.Destroy}, "POST /search.json": writers,
		"POST /SEARCH": writers, "POST /drafts/A%25b": append(writers, effect.Draft),
		"POST /drafts/1%252Fsend": writers, "POST /drafts/1%5Csend": writers,
	} {
		for _, e := range effect.All() {
			ctx, call := calltest.Start(t, e)
			_, err := send(ctx, client, request)
			want, reached := slices.Contains(allowed, e), m.take() != ""
			if (err == nil) != want || reached != want || call.Private != want || call.Untrusted {
				t.Errorf("%s from %s: %v", request, e, err)
			}
		}
	}
}

func TestBackendReportsItsChanges(t *testing.T) {
	client, _, _ := backend(t, guard.BackendOptions{Routes: map[string]framework.Effect{"POST /search": framework.Read}})
	for request, want := range map[string]bool{"GET /": false, "POST /search": false, "DELETE /": false, "POST /": true} {
		ctx, call := calltest.Start(t, effect.Write)
		if _, err := send(ctx, client, request); (call.Changes > 0) != want {
			t.Errorf("%s: %d changes, %v", request, call.Changes, err)
		}
	}
}

func TestBackendStaysUnderItsBase(t *testing.T) {
	client, _, root := backend(t, guard.BackendOptions{})
	_, other, elsewhere := backend(t, guard.BackendOptions{})
	ctx := calltest.As(t, effect.Read)
	for url, want := range map[string]string{
		"/a?b=c": "/api/a?b=c", "a%2Fb": "/api/a%2Fb", root + "/api/a..b": "/api/a..b", "/a?to=/api/b": "/api/b",
	} {
		if got, err := send(ctx, client, "GET "+url); got != want {
			t.Errorf("%s: %q, %v", url, got, err)
		}
	}
	for _, url := range []string{
		elsewhere + "/api/", strings.TrimPrefix(elsewhere, "http:") + "/api/", root + "/api-admin", "/../admin", "/a/%2e%2e/b",
		"/a/..%2Fb", "/a/%252e%252e/b", "/a/%252e%252e/b%25", "/a/..;/b", "/a/..%5Cb", "/a?to=/admin", "/a?to=" + elsewhere + "/api/",
	} {
		_, err := send(ctx, client, "GET "+url)
		calltest.Want(t, err, "backend_url")
	}
	if hits := other.take(); hits != "" {
		t.Errorf("reached %s", hits)
	}
	for _, edit := range []func(*http.Request){
		func(r *http.Request) { r.Host = "other.test" },
		func(r *http.Request) { r.Header.Set("X-HTTP-Method-Override", "DELETE") },
		func(r *http.Request) { r.URL.Opaque = "/admin" },
		func(r *http.Request) { r.URL.RawQuery = "_method=DELETE" },
	} {
		_, err := send(ctx, client, "GET /a", edit)
		calltest.Want(t, err, "http_request")
	}
}

func TestBackendCredentials(t *testing.T) {
	t.Setenv("BACKEND_TOKEN", "made-up-shared-token")
	secret, err := framework.LoadSecret("env:BACKEND_TOKEN")
	check(t, err)
	each := func(_ context.Context, who framework.Caller, write bool) (string, error) {
		return fmt.Sprintf("Basic made-up-for-%s-%t", who.Subject, write), nil
	}
	for _, c := range []struct {
		options                guard.BackendOptions
		method, scheme, masked string
	}{
		{guard.BackendOptions{Secret: secret}, "GET", "Bearer ", "made-up-shared-token"},
		{guard.BackendOptions{Credential: each, Header: "Authorization"}, "GET", "Basic ", "made-up-for-ann-false"},
		{guard.BackendOptions{Credential: each, Header: "Authorization"}, "PUT", "Basic ", "made-up-for-ann-true"},
	} {
		client, _, _ := backend(t, c.options)
		ctx, call := calltest.Start(t, effect.Write)
		if got, err := send(ctx, client, c.method+" /"); got != "/api/"+c.scheme+c.masked || !slices.Equal(call.Masked, []string{c.masked}) {
			t.Errorf("sent %q, masked %q, %v", got, call.Masked, err)
		}
	}
	if _, err := guard.Backend("https://api.test", guard.BackendOptions{Secret: secret, Credential: each}); err == nil {
		t.Error("accepted two credentials")
	}
	client, m, _ := backend(t, guard.BackendOptions{Credential: func(context.Context, framework.Caller, bool) (string, error) { return "", nil }})
	if _, err := send(calltest.As(t, effect.Read), client, "GET /"); err == nil || m.take() != "" {
		t.Error("sent a request with an empty credential")
	}
}

func TestBackendRefusesBadSetUp(t *testing.T) {
	for _, base := range []string{"", "api.test", "ftp://api.test", "https://ann:password@api.test"} {
		if _, err := guard.Backend(base, guard.BackendOptions{}); err == nil || strings.Contains(err.Error(), "password") {
			t.Errorf("%q: %v", base, err)
		}
	}
	for pattern, e := range map[string]framework.Effect{"/search": framework.Read, "POST /{": framework.Read, "POST /a": ""} {
		if _, err := guard.Backend("https://api.test", guard.BackendOptions{Routes: map[string]framework.Effect{pattern: e}}); err == nil {
			t.Errorf("accepted %q", pattern)
		}
	}
}
