package gate

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Request is one message from a signed-in caller.
type Request struct {
	Caller *identity.Caller
	Key    string // of Caller
	// Fault, if set, is why the gate refuses the request. The other fields may
	// then be incomplete.
	Fault *Fault

	Method    mcp.MCPMethod
	Name      string // of the tool or prompt, or the URI of the resource
	Arguments []byte // as sent: well-formed JSON within the budgets, or empty; recycled after the reply

	// Form and URL say which kinds of elicitation the client declared.
	Form, URL bool
	// State and Answer are the client's word on a question that it was given.
	State  string
	Answer *Answer

	TraceParent, TraceState string

	raw           []byte
	id            jsontext.Value
	cancels       jsontext.Value // the id in a notifications/cancelled
	progressToken jsontext.Value
	responses     jsontext.Value // inputResponses, as it was sent
	complete      completeParams
	version       string // from _meta
	clientName    string
	declared      bool // the message held client capabilities

	gate    *Gate
	onStdio bool
	session *session // nil for protocol 2026-07-28 on HTTP
	out     stream
	leaving context.Context // ends when no person can answer any more
	waited  bool            // for a person
	// recheck, if set, tells whether the caller's token still holds after a wait.
	recheck func(context.Context) *Fault

	cancel context.CancelCauseFunc
	begun  bool
}

// A stream takes messages to the client while its request is open.
type stream interface{ send(message []byte) error }

// Modern reports whether the request is of protocol 2026-07-28 or later.
func (r *Request) Modern() bool { return r.version >= mcp.ProtocolVersion20260728 }

// wantsReply is false for notifications and for the client's own responses.
func (r *Request) wantsReply() bool { return r.Fault != nil || r.Method != "" && r.id != nil }

func (r *Request) exchange(id jsontext.Value) exchange {
	e := exchange{caller: r.Key, client: r.Caller.Client, id: string(id)}
	if r.session != nil {
		e.session = r.session.id
	}
	return e
}

// refuse keeps the first fault.
func (r *Request) refuse(f *Fault) {
	if r.Fault == nil {
		r.Fault = f
	}
}

// refusal returns r's fault as the pipeline takes it, or nil.
func (r *Request) refusal() *pipeline.Refusal {
	if r.Fault == nil {
		return nil
	}
	return &pipeline.Refusal{Code: r.Fault.Rule}
}

// A Fault is a JSON-RPC error, with the rule for the audit log.
type Fault struct {
	Rule string
	mcp.JSONRPCErrorDetails
	status int // the HTTP status, if it does not follow from the code
}

// NewFault returns a fault whose message is formatted as by fmt.Sprintf.
func NewFault(rule string, code int, format string, args ...any) *Fault {
	return &Fault{Rule: rule, JSONRPCErrorDetails: mcp.JSONRPCErrorDetails{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func (f *Fault) withStatus(status int) *Fault {
	f.status = status
	return f
}

func malformed(why string) *Fault {
	return NewFault("malformed", mcp.INVALID_REQUEST, "Invalid request: %s.", why).withStatus(http.StatusBadRequest)
}

func overBudget(what string, limit int) *Fault {
	return NewFault("too_large", mcp.INVALID_REQUEST, "The message is over the limit of %d %s.", limit, what).
		withStatus(http.StatusRequestEntityTooLarge)
}

func unavailable(rule, message string) *Fault {
	return NewFault(rule, mcp.INTERNAL_ERROR, "%s", message).withStatus(http.StatusServiceUnavailable)
}

func stopping() *Fault { return unavailable("stopping", "The server is stopping. Try again shortly.") }

func busy() *Fault { return unavailable("busy", "Too much is in flight. Try again in a second.") }

// Reply returns the reply that reports f.
func (f *Fault) Reply() Reply {
	reply := Reply{Error: &f.JSONRPCErrorDetails, Status: f.status}
	if f.status == http.StatusServiceUnavailable {
		reply.RetryAfter = time.Second
	}
	return reply
}

// checkVersion holds a request that names its version in _meta to that
// version's rules. Other requests take their capabilities from the session.
func (r *Request) checkVersion() {
	switch {
	case r.version != "" && !mcp.IsValidProtocolVersion(r.version):
		err := mcp.UnsupportedProtocolVersionError{Version: r.version, Supported: mcp.ValidProtocolVersions}
		r.refuse(&Fault{"unsupported_version", err.JSONRPCError().Error, http.StatusBadRequest})
	case r.Modern() && !r.declared:
		r.refuse(missingMeta(mcp.MetaKeyClientCapabilities))
	case !r.Modern() && r.session != nil && r.Method != "":
		r.Form, r.URL, r.clientName = r.session.form, r.session.url, r.session.clientName
		r.State, r.Answer = "", nil // before 2026, only the gate's own question has an answer
	}
}

func missingMeta(key string) *Fault {
	return NewFault("malformed", mcp.INVALID_PARAMS, "Missing or invalid _meta field %s.", key)
}
