package gate

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// How long a client may take to send a body, and to take each write.
const (
	readTimeout  = 20 * time.Second
	writeTimeout = 20 * time.Second
)

// HTTP returns the Streamable HTTP endpoint behind door.
func (g *Gate) HTTP(door *Door) http.Handler {
	return &httpHandler{g, door, &sessions{now: door.now, owned: map[string][]*session{}}}
}

type httpHandler struct {
	*Gate
	door     *Door
	sessions *sessions
}

func (h *httpHandler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	out := &response{w: w, control: *http.NewResponseController(w)}
	keep, ownServer := req.Context().Value(keepKey{}).(func())
	if !ownServer { // our own server has set the same deadline
		_ = out.control.SetReadDeadline(time.Now().Add(readTimeout)) // fails only on a test's recorder
	}
	r := &Request{gate: h.Gate, out: out, leaving: h.stopping}

	// Nothing of the body is read before the token is checked.
	r.Caller, r.Fault = h.door.admit(req)
	if r.Fault != nil {
		h.handler.NotAdmitted(r.Fault.Rule)
		h.finish(out, r, r.Fault.Reply())
		return
	}
	r.Key = r.Caller.Key()
	r.recheck = func(ctx context.Context) *Fault {
		_, fault := h.door.admit(req.WithContext(ctx))
		return fault
	}

	switch id := req.Header.Get(mcp.HeaderSessionID); {
	case req.Method == http.MethodPost:
		defer h.read(r, req).free()
	case req.Method == http.MethodDelete && id != "" && !mcp.IsModernProtocol(req.Header.Get(mcp.HeaderProtocolVersion)):
		if h.sessions.find(r, id, false) != nil {
			return
		}
		r.refuse(unknownSession())
	default: // the server has nothing to say outside a request, so it offers no GET stream
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "Send messages with POST.", http.StatusMethodNotAllowed)
		return
	}
	if r.Fault == nil {
		h.checkProtocol(r, req.Header)
	}
	if !r.wantsReply() {
		h.notice(r)
		w.WriteHeader(http.StatusAccepted)
		return
	}

	if ownServer && r.Fault == nil {
		keep()
	}
	ctx := h.begin(req.Context(), r)
	defer h.end(r)
	reply := h.handler.Serve(ctx, r)
	if r.Method == mcp.MethodInitialize && reply.whole != nil {
		w.Header().Set(mcp.HeaderSessionID, h.sessions.open(r).id)
	}
	h.finish(out, r, reply)
}

// checkProtocol holds a request to the HTTP rules of its protocol version: headers
// that agree with the body from 2026 on, and a session before.
func (h *httpHandler) checkProtocol(r *Request, header http.Header) {
	version := header.Get(mcp.HeaderProtocolVersion)
	mismatch := func(err error) {
		r.refuse(NewFault("header_mismatch", mcp.HEADER_MISMATCH, "%v", err).withStatus(http.StatusBadRequest))
	}
	modern := version == mcp.ProtocolVersion20260728 || mcp.IsModernProtocol(version) // the first test spares parsing a date
	switch {
	case modern && !r.wantsReply():
		return
	case modern && r.version == "":
		r.refuse(missingMeta(mcp.MetaKeyProtocolVersion).withStatus(http.StatusBadRequest))
	case (modern || r.Modern()) && version != r.version:
		mismatch(mcp.HeaderMismatchError{Header: mcp.HeaderProtocolVersion, Reason: "it must name the same version as _meta"})
	case modern:
		r.checkVersion()
		if err := mcp.ValidateStandardHeadersFunc(header.Get, version, r.Method, func() (string, bool) { return r.Name, true }); err != nil {
			mismatch(err)
		}
	case r.Method == mcp.MethodInitialize:
	default:
		id := header.Get(mcp.HeaderSessionID)
		r.session = h.sessions.find(r, id, true)
		r.checkVersion()
		switch {
		case version != "" && !mcp.IsValidProtocolVersion(version):
			r.refuse(malformed("the protocol version is not supported"))
		case id == "":
			r.refuse(malformed("send initialize first, and then its Mcp-Session-Id"))
		case r.session == nil:
			r.refuse(unknownSession())
		}
	}
}

func unknownSession() *Fault {
	return NewFault("unknown_session", mcp.INVALID_REQUEST, "Unknown session. Send initialize again.").withStatus(http.StatusNotFound)
}

// finish sends the reply, with the headers that its status calls for.
func (h *httpHandler) finish(out *response, r *Request, reply Reply) {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.done = true
	buf := r.encode(reply)
	defer buf.Free()
	if out.streaming {
		_ = out.event(buf.B) // a client that is gone cannot be told
		return
	}

	header, status := out.w.Header(), r.status(reply)
	switch {
	case status == http.StatusUnauthorized && r.Fault.Rule == ruleNoToken:
		header.Set("WWW-Authenticate", h.door.verifier.Challenge("", h.door.scopes))
	case status == http.StatusUnauthorized:
		header.Set("WWW-Authenticate", h.door.verifier.Challenge("invalid_token", h.door.scopes))
	case reply.Scopes != nil:
		header.Set("WWW-Authenticate", h.door.verifier.Challenge("insufficient_scope", h.stepUp(r, reply.Scopes)))
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(int(reply.RetryAfter/time.Second)+1))
	}
	if r.Fault != nil && r.raw == nil {
		header.Set("Connection", "close") // or net/http would first wait for the unread body
	}
	header["Content-Type"] = jsonType
	header["Content-Length"] = []string{strconv.Itoa(len(buf.B))}
	_ = out.control.SetWriteDeadline(time.Now().Add(writeTimeout))
	out.w.WriteHeader(status)
	_, _ = out.w.Write(buf.B)
}

// stepUp returns the scopes that a 403 names. A client from before 2026 asks
// for exactly those, and would lose the ones that it holds unless they are named too.
func (h *httpHandler) stepUp(r *Request, needed []string) []string {
	if r.Modern() {
		return needed
	}
	held := slices.DeleteFunc(slices.Clone(h.door.scopes), func(scope string) bool { return !slices.Contains(r.Caller.Scopes, scope) })
	return append(held, needed...)
}

var jsonType = []string{"application/json"}

// A response is plain JSON, unless something is sent before the reply: then it
// becomes an event stream.
type response struct {
	w       http.ResponseWriter
	control http.ResponseController

	mu              sync.Mutex
	streaming, done bool
}

func (o *response) send(message []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.done {
		return io.ErrClosedPipe
	}
	if !o.streaming {
		o.streaming = true
		o.w.Header().Set("Content-Type", "text/event-stream")
		o.w.Header().Set("Cache-Control", "no-store")
		o.w.Header().Set("X-Accel-Buffering", "no")
	}
	return o.event(message)
}

func (o *response) event(message []byte) error {
	_ = o.control.SetWriteDeadline(time.Now().Add(writeTimeout))
	defer o.control.SetWriteDeadline(time.Time{}) //nolint:errcheck // a wait for a person may follow
	if _, err := fmt.Fprintf(o.w, "event: message\ndata: %s\n\n", message); err != nil {
		return err
	}
	return o.control.Flush()
}
