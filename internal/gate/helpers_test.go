package gate

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

const (
	testMessageBytes = 1 << 20
	resource         = "https://mcp.example.com/mcp"
	modernMeta       = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	initialize       = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}`
)

// A stub answers the tools "echo", "block" (until cancelled), "ask" and "write" (too little scope).
type stub struct {
	blocked chan struct{}

	mu    sync.Mutex
	rules []string
}

func (s *stub) NotAdmitted(rule string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = append(s.rules, rule)
}

func (s *stub) lastRule() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.rules) == 0 {
		return ""
	}
	return s.rules[len(s.rules)-1]
}

func (s *stub) Serve(ctx context.Context, r *Request) Reply {
	say := func(text string) Reply {
		return Reply{Result: marshal(map[string]string{"said": text})}
	}
	switch {
	case r.Fault != nil:
		s.NotAdmitted(r.Fault.Rule)
		return r.Fault.Reply()
	case r.Method != mcp.MethodToolsCall:
		if fault := r.checkProtocolMethod(); fault != nil {
			return fault.Reply()
		}
		reply, fault := r.Protocol(ctx)
		if fault != nil {
			return fault.Reply()
		}
		return reply
	case r.Name == "write":
		return Reply{Error: &mcp.JSONRPCErrorDetails{}, Status: http.StatusForbidden, Scopes: []string{"write"}}
	case r.Name == "block":
		s.blocked <- struct{}{}
		<-ctx.Done()
		return say("cancelled")
	case r.Name == "ask" && r.Answer == nil:
		if _, refusal := r.Ask(ctx, &pipeline.Question{ID: "s", Text: "?", Timeout: time.Minute}); refusal != nil {
			s.NotAdmitted("abandoned")
		}
		return s.Serve(ctx, r)
	case r.Name == "ask":
		return say(string(r.Answer.Action))
	}
	return say(fmt.Sprint(r.Caller.Subject, " ", len(r.Arguments)))
}

func newGate(t testing.TB) (*Gate, *stub) {
	s := &stub{blocked: make(chan struct{}, 1000)}
	g, err := New(s, Options{Name: "test", Version: "1", MessageBytes: testMessageBytes})
	if err != nil {
		t.Fatal(err)
	}
	return g, s
}

// A site is a gate on HTTP, called with no network.
type site struct {
	*stub
	gate    *Gate
	door    *Door
	handler http.Handler
	issuer  *devissuer.Issuer
	now     time.Time
}

func newSite(t *testing.T) *site {
	s := &site{now: time.Now()}
	s.gate, s.stub = newGate(t)
	var err error
	if s.issuer, err = devissuer.New("http://127.0.0.1/dev"); err != nil {
		t.Fatal(err)
	}
	v, err := oauth.NewVerifier("http://127.0.0.1/dev", resource, identity.Policy{},
		oauth.Options{Client: &http.Client{Transport: s.issuer}, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(v.Close)
	public, _ := url.Parse(resource)
	s.door = NewDoor(v, public, []string{"read"}, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, func() time.Time { return s.now })
	s.handler = s.gate.HTTP(s.door)
	return s
}

func (s *site) token(user string) string {
	return "Bearer " + s.issuer.Token(devissuer.Token{Subject: user, Audience: resource})
}

// request returns a POST from user. headers are names and values; an empty value deletes.
func (s *site) request(user string, body io.Reader, headers ...string) *http.Request {
	req := httptest.NewRequest(http.MethodPost, resource, body)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", s.token(user))
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			req.Header.Del(headers[i])
		}
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return req
}

func (s *site) do(req *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, req)
	return w
}

func (s *site) post(user, body string, headers ...string) *httptest.ResponseRecorder {
	return s.do(s.request(user, strings.NewReader(body), headers...))
}

func call(tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s,%s}}`, tool, args, modernMeta)
}

func oldCall(tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q}}`, tool)
}

func modern(tool string, more ...string) []string {
	return append([]string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", tool}, more...)
}

func expect(t *testing.T, what string, w *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		t.Errorf("%s: got %d %.300s, want %d with %q", what, w.Code, w.Body, status, text)
	}
}
