package guard_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

// moody returns a client for a backend that answers with ?status= and ?wait=,
// or after ?times= requests with the body that it was sent. It counts the requests.
func moody(t *testing.T, options guard.BackendOptions) (*http.Client, *atomic.Int64) {
	t.Helper()
	hits := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q := r.URL.Query()
		times, _ := strconv.ParseInt(q.Get("times"), 10, 64)
		status, _ := strconv.Atoi(q.Get("status"))
		if hit := hits.Add(1); status == 0 || q.Has("times") && hit > times {
			_, _ = io.Copy(w, r.Body)
			return
		}
		w.Header().Set("Date", "Tue, 01 Jan 2030 00:00:00 GMT")
		w.Header().Set("Location", "/?status=404")
		w.Header()["Retry-After"] = q["wait"]
		w.WriteHeader(status)
		fmt.Fprint(w, "the backend's words")
	}))
	t.Cleanup(server.Close)
	client, err := guard.Backend(server.URL, options)
	check(t, err)
	return client, hits
}

func TestStatusesReachTheModel(t *testing.T) {
	client, _ := moody(t, guard.BackendOptions{})
	type posts struct {
		Queries []string `json:"queries" validate:"max=2,dive,max=80"`
	}
	s := framework.New("test", "1")
	framework.Add(s, framework.Tool[posts, struct{}]{
		Name: "post", Description: "Posts.", Effect: framework.Write, Scopes: []string{"use"}, ScopeOnly: "a test",
		Run: func(ctx context.Context, _ framework.Caller, in posts) (out struct{}, err error) {
			for _, query := range in.Queries {
				out, err = guard.JSON[struct{}](ctx, client, http.MethodPost, "/?"+query, nil)
			}
			return out, err
		},
	})
	ann := frameworktest.Start(t, s).As("ann")
	for _, c := range []struct {
		queries, code   string
		wait            time.Duration
		quoted, unknown bool
	}{
		{queries: "status=201"},
		{queries: "status=403", code: "not_found"},
		{queries: "status=404", code: "not_found"},
		{queries: "status=400", code: "tool_error", quoted: true},
		{queries: "status=409", code: "tool_error", quoted: true},
		{queries: "status=422", code: "tool_error", quoted: true},
		{queries: "status=401", code: "tool_error"},
		{queries: "status=500", code: "tool_error", unknown: true},
		{queries: "status=429", code: "rate_limited", wait: 5 * time.Second},
		{queries: "status=429&wait=0", code: "rate_limited", wait: time.Second},
		{queries: "status=429&wait=Tue,+01+Jan+2030+00:02:00+GMT", code: "rate_limited", wait: 2 * time.Minute},
		{queries: "status=503&wait=30", code: "busy", wait: 30 * time.Second},
		{queries: "status=503", code: "busy", unknown: true},
		{queries: "status=303", code: "not_found", unknown: true},
		{queries: "status=201 status=429", code: "rate_limited", unknown: true},
		{queries: "status=404 status=429", code: "rate_limited", wait: 5 * time.Second},
	} {
		got := ann.Call("post", posts{strings.Fields(c.queries)}).Approve()
		quoted := strings.Contains(got.Text, `"untrusted":"the backend's words"`)
		if got.Code != c.code || got.Wait != c.wait || quoted != c.quoted || got.Untrusted != c.quoted || strings.Contains(got.Text, "may have happened") != c.unknown {
			t.Errorf("%s: %s, wait %s: %s", c.queries, got.Code, got.Wait, got.Text)
		}
	}
}

func TestOnlySafeRequestsAreRepeated(t *testing.T) {
	routes := map[string]framework.Effect{"POST /search": framework.Read, "GET /reset": framework.Write, "PUT /refund": framework.Destroy}
	for request, want := range map[string]int64{
		"GET /?status=429&wait=0": 3, "GET /?status=503&wait=0&times=1": 2, "POST /search?status=429&wait=0 text": 3,
		"PUT /?status=429&wait=0 text": 3, "DELETE /?status=429&wait=0": 3,
		"POST /?status=429&wait=0": 1, "PATCH /?status=429&wait=0": 1, "GET /reset?status=429&wait=0": 1, "PUT /refund?status=429&wait=0": 1,
		"GET /?status=429": 1, "GET /?status=429&wait=6": 1, "GET /?status=429&wait=-1": 1, "GET /?status=500&wait=0": 1,
	} {
		client, hits := moody(t, guard.BackendOptions{Routes: routes})
		if _, err := send(calltest.As(t, effect.Destroy), client, request); err != nil || hits.Load() != want {
			t.Errorf("%s: %d requests, %v", request, hits.Load(), err)
		}
	}

	client, hits := moody(t, guard.BackendOptions{Timeout: 8 * time.Second})
	ctx := calltest.As(t, effect.Write)
	_, err := send(ctx, client, "GET /?status=429&wait=4")
	check(t, err)
	_, err = send(ctx, client, "PUT /?status=429&wait=0 text", func(r *http.Request) { r.GetBody = nil })
	check(t, err)
	if hits.Load() != 2 {
		t.Error("repeated a request with too little time, or without its body")
	}
}

func TestJSONSendsItsBodyAgain(t *testing.T) {
	client, _ := moody(t, guard.BackendOptions{})
	got, err := guard.JSON[[]int](calltest.As(t, effect.Write), client, http.MethodPut, "/?status=429&wait=0&times=1", []int{7})
	if len(got) != 1 || got[0] != 7 {
		t.Error(got, err)
	}
	if _, err := guard.JSON[[]int](calltest.As(t, effect.Read), client, http.MethodGet, "/", nil); err == nil {
		t.Error("an empty answer passed for a list")
	}
}

func TestARetryIsJudgedAgain(t *testing.T) {
	ctx, call := calltest.Start(t, effect.Read)
	client, hits := moody(t, guard.BackendOptions{Credential: func(context.Context, framework.Caller, bool) (string, error) {
		call.End()
		return "made-up-token", nil
	}})
	_, err := send(ctx, client, "GET /?status=429&wait=0")
	calltest.Want(t, err, "no_call")
	if hits.Load() != 1 {
		t.Errorf("%d requests", hits.Load())
	}
}

func TestAWriteThatBecameAGETIsNoSuccess(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Query().Get("status")); err == nil {
			http.Redirect(w, r, "/new", status)
		}
	}))
	defer server.Close()
	client, err := guard.Backend(server.URL, guard.BackendOptions{})
	check(t, err)
	for request, succeeds := range map[string]bool{"PUT 301": false, "POST 302": false, "POST 303": true, "PUT 308": true, "GET 301": true} {
		method, status, _ := strings.Cut(request, " ")
		if _, err := guard.JSON[struct{}](calltest.As(t, effect.Write), client, method, "/?status="+status, nil); (err == nil) != succeeds {
			t.Errorf("%s: %v", request, err)
		}
	}
}

func TestAGETThatWritesIsNotReplayedOnADroppedConnection(t *testing.T) {
	var payments atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/pay" && r.TransferEncoding == nil && payments.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	client, err := guard.Backend(server.URL, guard.BackendOptions{Routes: map[string]framework.Effect{"GET /pay": framework.Write}})
	check(t, err)
	ctx := calltest.As(t, effect.Write)
	_, err = send(ctx, client, "GET /warm")
	check(t, err)
	if _, err := send(ctx, client, "GET /pay"); err == nil || payments.Load() != 1 {
		t.Errorf("%d payments, %v", payments.Load(), err)
	}
}

func TestABackendThatIsDownIsNoFaultOfTheServers(t *testing.T) {
	server := httptest.NewServer(nil)
	client, err := guard.Backend(server.URL, guard.BackendOptions{})
	check(t, err)
	server.Close()
	_, err = guard.JSON[struct{}](calltest.As(t, effect.Read), client, http.MethodGet, "/", nil)
	calltest.Want(t, err, "busy")
}
