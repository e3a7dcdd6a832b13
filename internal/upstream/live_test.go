package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

func serve(t *testing.T, handler http.HandlerFunc) Endpoint {
	t.Helper()
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return Endpoint{Name: "mock", URL: web.URL, Timeout: time.Minute}
}

// answering is a 2025-11-25 server whose reply to each request after the
// handshake has the member that answer returns.
func answering(answer func(params jsontext.Value) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Method string         `json:"method"`
			Params jsontext.Value `json:"params"`
		}
		if json.UnmarshalRead(r.Body, &request) != nil || request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		member := map[string]string{
			"server/discover": `"error":{"code":-32601,"message":"unknown"}`,
			"initialize":      `"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"m","version":"1"}}`,
		}[request.Method]
		if member == "" {
			member = answer(request.Params)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, member)
	}
}

func listing(result string) http.HandlerFunc {
	return answering(func(jsontext.Value) string { return `"result":` + result })
}

func TestDefinitionsArriveAsSent(t *testing.T) {
	const tool = `{"name":"a","description":"x","description":"y","x-vendor":9007199254740995,"inputSchema":7}`
	got, err := Fetch(t.Context(), serve(t, listing(`{"tools":[`+tool+`]}`)))
	if err != nil || fmt.Sprintf("%s", got.Tools) != "["+tool+"]" {
		t.Errorf("got %s, %v", got.Tools, err)
	}
}

func TestLimits(t *testing.T) {
	for result, want := range map[string]string{
		`{"tools":[],"nextCursor":"again"}`:                                            "limit of 1000 pages",
		`{"tools":[],"NextCursor":"again"}`:                                            "limit of 1000 pages",
		`{"tools":[],"nextCursor":"again","pad":"` + strings.Repeat("x", 1<<20) + `"}`: "limit of 32 MiB",
		`{"tools":[{"name":"a"}],"Tools":[]}`:                                          "appears twice",
	} {
		if _, err := Fetch(t.Context(), serve(t, listing(result))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %v, want %s", result, err, want)
		}
	}
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	silent.Timeout = 10 * time.Millisecond
	if _, err := Fetch(t.Context(), silent); !errors.Is(err, ErrTimeout) {
		t.Errorf("a silent server: got %v", err)
	}
}

func TestRedirects(t *testing.T) {
	var reached atomic.Bool
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	e := serve(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP)
	if _, err := Fetch(t.Context(), e); !errors.Is(err, ErrRedirect) || reached.Load() {
		t.Errorf("to another origin: %v, reached %v", err, reached.Load())
	}
	mux := http.NewServeMux()
	mux.Handle("/{$}", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.Handle("/mcp", listing(`{"tools":[]}`))
	e = serve(t, mux.ServeHTTP)
	if _, err := Fetch(t.Context(), e); err != nil {
		t.Errorf("within the origin: %v", err)
	}
	e.Header = http.Header{"Authorization": {"Bearer plainly-fake"}}
	if _, err := Fetch(t.Context(), e); !errors.Is(err, ErrRedirect) {
		t.Errorf("with a credential: %v", err)
	}
}

// dial only builds a transport: nothing here is contacted.
func TestCredentialsNeedTLSOrLoopback(t *testing.T) {
	for address, want := range map[string]error{
		"https://a.example": nil, "http://localhost:1": nil, "http://[::1]:1": nil,
		"http://a.example": ErrCleartext, "http://localhost.example": ErrCleartext,
	} {
		u, _ := url.Parse(address)
		u.User = url.UserPassword("app", "plainly-fake")
		for _, e := range []Endpoint{{URL: address, Header: http.Header{"X-Key": {"plainly-fake"}}}, {URL: u.String()}} {
			if _, err := new(Client).dial(e, profile{}); !errors.Is(err, want) {
				t.Errorf("%s: got %v", e.URL, err)
			}
		}
	}
}

func TestACallIsRepeatedOnlyAfterThePageWasVisited(t *testing.T) {
	for action, wantCalls := range map[mcp.ElicitationResponseAction]int64{"accept": 2, "decline": 1, "cancel": 1} {
		var calls atomic.Int64
		e := serve(t, answering(func(params jsontext.Value) string {
			if calls.Add(1) == 1 {
				return `"error":{"code":-32042,"message":"visit","data":{"elicitations":[{"mode":"url","elicitationId":"1","message":"Go.","url":"https://approve.example/1"}]}}`
			}
			return `"result":` + string(params)
		}))
		c, err := Connect(t.Context(), e, func(context.Context, mcp.ElicitationParams) mcp.ElicitationResponse {
			return mcp.ElicitationResponse{Action: action}
		})
		if err != nil {
			t.Fatal(err)
		}
		result, err := c.Call(t.Context(), "send", []byte(`{"id":9007199254740995}`))
		err = c.Close(err)
		if calls.Load() != wantCalls || (err == nil && bytes.Contains(result, []byte("9007199254740995"))) != (wantCalls == 2) {
			t.Errorf("%q: %d calls, %s, %v", action, calls.Load(), result, err)
		}
	}
}
