package gate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
)

func TestHeaders(t *testing.T) {
	s := newSite(t)
	for _, tc := range []struct {
		name, value string
		status      int
		rule        string
	}{
		{"Host", "other.test", 403, "host"},
		{"Host", "mcp.example.com.other.test", 403, "host"},
		{"Host", "MCP.example.com:443", 200, ""},
		{"Host", "localhost:8080", 200, ""},
		{"Origin", "https://other.test", 403, "origin"},
		{"Origin", "http://mcp.example.com", 403, "origin"},
		{"Origin", "null", 403, "origin"},
		{"Origin", "https://mcp.example.com", 200, ""},
		{"Authorization", "", 401, "no_token"},
		{"Authorization", "Bearer not-a-jwt", 401, "invalid_token"},
		{"Content-Type", "text/plain", 415, "malformed"},
		{"Content-Type", "Application/JSON; charset=utf-8", 200, ""},
		{"Mcp-Name", "other", 400, "header_mismatch"},
		{"Mcp-Method", "", 400, "header_mismatch"},
		{"Mcp-Protocol-Version", "2025-11-25", 400, "header_mismatch"},
	} {
		s.rules = nil
		w := s.post("ann", call("echo", "{}"), modern("echo", tc.name, tc.value)...)
		if w.Code != tc.status || s.lastRule() != tc.rule {
			t.Errorf("%s: %s: got %d by rule %q, want %d by %q", tc.name, tc.value, w.Code, s.lastRule(), tc.status, tc.rule)
		}
		if challenge := w.Header().Get("WWW-Authenticate"); strings.Contains(challenge, "resource_metadata=") != (tc.status == 401) {
			t.Errorf("%s: %s: challenge %q", tc.name, tc.value, challenge)
		}
	}
}

func TestStepUpKeepsTheScopesOfAnOlderClient(t *testing.T) {
	s := newSite(t)
	token := "Bearer " + s.issuer.Token(devissuer.Token{Subject: "ann", Audience: resource, Scopes: []string{"read", "not-ours"}})
	session := s.post("ann", initialize, "Authorization", token).Header().Get("Mcp-Session-Id")
	for want, w := range map[string]*httptest.ResponseRecorder{
		`scope="read write"`: s.post("ann", oldCall("write"), "Authorization", token, "Mcp-Session-Id", session),
		`scope="write"`:      s.post("ann", call("write", "{}"), modern("write", "Authorization", token)...),
	} {
		if got := w.Header().Get("WWW-Authenticate"); !strings.Contains(got, want) {
			t.Errorf("got %d %s, want %s", w.Code, got, want)
		}
	}
}

func TestForwardedHeadersCountOnlyFromNamedProxies(t *testing.T) {
	s := newSite(t)
	for peer, want := range map[string]string{"10.1.1.1:9": "200 198.51.100.7/32", "192.0.2.1:9": "403 192.0.2.1/32"} {
		req := s.request("ann", strings.NewReader(call("echo", "{}")), modern("echo",
			"Host", "backend.internal", "X-Forwarded-Host", "mcp.example.com", "X-Forwarded-For", "203.0.113.9, 198.51.100.7, 10.2.2.2")...)
		req.RemoteAddr = peer
		if got := fmt.Sprint(s.do(req).Code, " ", s.door.client(req)); got != want {
			t.Errorf("from %s: got %s, want %s", peer, got, want)
		}
	}
	req := s.request("ann", nil, "X-Forwarded-For", "198.51.100.7")
	req.RemoteAddr = "10.1.1.1:9"
	w := httptest.NewRecorder()
	s.door.CheckHost(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RemoteAddr) })).ServeHTTP(w, req)
	expect(t, "the page's peer", w, 200, "198.51.100.7:")
}

func TestFailedSignInsAreLimitedAndLockNobodyOut(t *testing.T) {
	s := newSite(t)
	for range failedSignIns {
		expect(t, "a bad token", s.post("ann", "", "Authorization", "Bearer junk"), 401, "")
	}
	expect(t, "one more", s.post("ann", "", "Authorization", "Bearer junk"), 429, "failed sign-ins")
	expect(t, "a good token from there", s.post("ann", call("echo", "{}"), modern("echo")...), 200, "ann")
}

func TestBodyIsNotReadWithoutATokenOrPastTheLimit(t *testing.T) {
	s := newSite(t)
	unread := iotest.ErrReader(errors.New("the body was read"))
	expect(t, "no token", s.do(s.request("ann", unread, "Authorization", "")), 401, "")
	declared := s.request("ann", unread)
	declared.ContentLength = testMessageBytes + 1
	expect(t, "a declared length", s.do(declared), 413, "1048576 bytes")
	expect(t, "a body that breaks off", s.do(s.request("ann", unread)), 408, "")

	chunked := func(size int) io.Reader {
		return io.MultiReader(strings.NewReader(call("echo", `"`+strings.Repeat("a", size)+`"`)))
	}
	expect(t, "chunked, too large", s.do(s.request("ann", chunked(testMessageBytes), modern("echo")...)), 413, "1048576 bytes")
	expect(t, "chunked, large", s.do(s.request("ann", chunked(100_000), modern("echo")...)), 200, "ann 100002")
}

func TestBytesInFlight(t *testing.T) {
	s := newSite(t)
	big := `"` + strings.Repeat("a", testMessageBytes-1000) + `"`
	hold := func(user string) {
		go s.do(s.request(user, strings.NewReader(call("block", big)), modern("block")...).WithContext(t.Context()))
		<-s.blocked
	}
	for range 3 {
		hold("ann")
	}
	expect(t, "past one caller's share", s.post("ann", call("echo", big), modern("echo")...), 503, "in flight")
	expect(t, "another caller", s.post("bob", call("echo", big), modern("echo")...), 200, "bob")
	for range 3 { // each draws no more than twice its size
		chunked := io.MultiReader(strings.NewReader(call("block", big[:20_000]+`"`)))
		go s.do(s.request("di", chunked, modern("block")...).WithContext(t.Context()))
		<-s.blocked
	}
	big = big[:testMessageBytes-200_000] + `"`
	hold("cy")
	expect(t, "past the total", s.post("bob", call("echo", big), modern("echo")...), 503, "in flight")
	expect(t, "a small call", s.post("ann", call("echo", "{}"), modern("echo")...), 200, "ann")
	expect(t, "an ordinary one", s.post("ann", call("echo", big[:200_000]+`"`), modern("echo")...), 200, "ann")
}

func TestOnlyTheCallerCancels(t *testing.T) {
	s := newSite(t)
	replied := make(chan *httptest.ResponseRecorder)
	go func() { replied <- s.post("ann", call("block", "{}"), modern("block")...) }()
	<-s.blocked
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
	expect(t, "Bob's notice", s.post("bob", cancel, modern("")...), 202, "")
	select {
	case <-replied:
		t.Fatal("Bob cancelled Ann's call")
	case <-time.After(50 * time.Millisecond):
	}
	s.post("ann", cancel, modern("")...)
	expect(t, "Ann's call", <-replied, 200, "cancelled")
}

func TestStopDrainsThenCancels(t *testing.T) {
	s := newSite(t)
	replied := make(chan *httptest.ResponseRecorder, 1)
	go func() { replied <- s.post("ann", call("block", "{}"), modern("block")...) }()
	<-s.blocked
	s.gate.Stop(10 * time.Millisecond)
	expect(t, "the running call", <-replied, 200, "cancelled")
	expect(t, "a new call", s.post("ann", call("echo", "{}"), modern("echo")...), 503, "stopping")
}

func TestSessions(t *testing.T) {
	s := newSite(t)
	open := func() string { return s.post("ann", initialize).Header().Get("Mcp-Session-Id") }
	use := func(user, id string) *httptest.ResponseRecorder {
		return s.post(user, oldCall("echo"), "Mcp-Session-Id", id)
	}
	id := open()
	expect(t, "its owner", use("ann", id), 200, "ann")
	expect(t, "someone else", use("bob", id), 404, "Unknown session")
	expect(t, "invented", use("ann", "invented"), 404, "Unknown session")
	expect(t, "none", use("ann", ""), 400, "initialize first")

	end := s.request("ann", nil, "Mcp-Session-Id", id)
	end.Method = http.MethodGet
	expect(t, "GET", s.do(end), 405, "")
	end.Method = http.MethodDelete
	expect(t, "DELETE", s.do(end), 200, "")
	expect(t, "deleted", use("ann", id), 404, "")

	id = open()
	s.now = s.now.Add(sessionIdle + time.Second)
	expect(t, "idle", use("ann", id), 404, "")
}

func TestSessionsAreBounded(t *testing.T) {
	table := &sessions{now: time.Now, owned: map[string][]*session{}}
	open := func(user string) *session { return table.open(from(&identity.Caller{Subject: user})) }
	honest := open("ann")
	for range maxSessions {
		open("bob")
	}
	if table.count != maxCallerSessions+1 || table.find(from(&identity.Caller{Subject: "ann"}), honest.id, true) == nil {
		t.Errorf("%d sessions, or Bob pushed Ann's out", table.count)
	}
	for i := range maxSessions {
		open(fmt.Sprint(i))
	}
	if table.count != maxSessions {
		t.Errorf("%d sessions", table.count)
	}
}

func TestOnlyTheAskedSessionAnswers(t *testing.T) {
	s := newSite(t)
	server := httptest.NewServer(s.handler)
	defer server.Close()
	open := func(user string) string { return s.post(user, initialize).Header().Get("Mcp-Session-Id") }
	anns := open("ann")
	req, _ := http.NewRequest(http.MethodPost, server.URL, strings.NewReader(
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ask","requestState":"s","inputResponses":{"approval":{"action":"accept"}}}}`))
	req.Header = s.request("ann", nil, "Mcp-Session-Id", anns).Header
	resp, err := server.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	events := bufio.NewReader(resp.Body)
	question, _ := events.ReadString('}')
	id := regexp.MustCompile(`"id":("\w+"),"method":"elicitation/create"`).FindStringSubmatch(question)
	if id == nil {
		t.Fatalf("no question: %s", question)
	}
	answer := func(user, session, action string) {
		s.post(user, `{"jsonrpc":"2.0","id":`+id[1]+`,"result":{"action":"`+action+`"}}`, "Mcp-Session-Id", session)
	}
	answer("bob", open("bob"), "accept")
	answer("ann", open("ann"), "accept")
	answer("ann", anns, "decline")
	if rest, _ := io.ReadAll(events); !strings.Contains(string(rest), `"said":"decline"`) {
		t.Errorf("the reply: %s", rest)
	}
}

func TestIdleConnectionsMakeRoom(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config = NewServer(http.NotFoundHandler(), 2, slog.New(slog.DiscardHandler))
	server.Start()
	defer server.Close()
	var idle []net.Conn
	for range 2 {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		idle = append(idle, conn)
	}
	resp, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	_ = idle[0].SetReadDeadline(time.Now().Add(5 * time.Second))
	if _, err := idle[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest idle connection: %v", err)
	}
}

func TestStalledRequestsMakeRoomAndRunningOnesStay(t *testing.T) {
	s, arrived := newSite(t), make(chan struct{}, 10)
	server := httptest.NewUnstartedServer(nil)
	server.Config = NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		arrived <- struct{}{}
		s.handler.ServeHTTP(w, req)
	}), 2, slog.New(slog.DiscardHandler))
	server.Start()
	defer server.Close()
	send := func(tool string, missing int) net.Conn {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		var wire strings.Builder
		_ = s.request("ann", strings.NewReader(call(tool, "{}")), modern(tool)...).Write(&wire)
		fmt.Fprint(conn, wire.String()[:wire.Len()-missing])
		<-arrived
		return conn
	}
	answer := func(conn net.Conn) string {
		defer conn.Close()
		_ = conn.SetReadDeadline(time.Now().Add(10 * time.Second))
		line, err := bufio.NewReader(conn).ReadString('\r')
		return fmt.Sprint(line, errors.Is(err, os.ErrDeadlineExceeded))
	}
	running := send("block", 0)
	<-s.blocked
	stalled := send("echo", 5)
	got := answer(send("echo", 0)) + "," + answer(stalled) + ","
	s.gate.Stop(0)
	if got += answer(running); got != "HTTP/1.1 200 OK\rfalse,false,HTTP/1.1 200 OK\rfalse" {
		t.Errorf("the new, the stalled and the running request: %q", got)
	}
}

func TestACancellationThatCouldMeanTwoCallsEndsNeither(t *testing.T) {
	s := newSite(t)
	replied := make(chan *httptest.ResponseRecorder, 2)
	for range 2 {
		go func() { replied <- s.post("ann", call("block", "{}"), modern("block")...) }()
		<-s.blocked
	}
	s.post("ann", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`, modern("")...)
	select {
	case <-replied:
		t.Error("one was cancelled")
	case <-time.After(50 * time.Millisecond):
	}
	s.gate.Stop(0)
}

func TestASessionIsOnlyItsClients(t *testing.T) {
	s := newSite(t)
	id := s.post("ann", initialize).Header().Get("Mcp-Session-Id")
	other := "Bearer " + s.issuer.Token(devissuer.Token{Subject: "ann", Client: "other", Audience: resource})
	expect(t, "her other client", s.post("ann", oldCall("echo"), "Mcp-Session-Id", id, "Authorization", other), 404, "Unknown session")
}

func TestTheTokenIsCheckedAgainAfterAWait(t *testing.T) {
	g, s := newGate(t)
	r := &Request{Caller: ann, Method: mcp.MethodToolsCall, Name: "ask", gate: g, out: &response{done: true}, leaving: t.Context()}
	r.recheck = func(context.Context) *Fault {
		return turnAway("invalid_token", http.StatusUnauthorized, "It has expired.")
	}
	if reply := s.Serve(t.Context(), r); reply.Status != http.StatusUnauthorized || fmt.Sprint(s.rules) != "[abandoned invalid_token]" {
		t.Errorf("got status %d and %v", reply.Status, s.rules)
	}
}

func from(who *identity.Caller) *Request { return &Request{Caller: who, Key: who.Key()} }
