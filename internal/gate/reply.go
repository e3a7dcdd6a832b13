package gate

import (
	"context"
	stdjson "encoding/json"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/buffer"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Reply has one of Output, Result, Error and Question.
type Reply struct {
	Output   *pipeline.Value // of a tool; it is freed once it is encoded
	Result   []byte          // a JSON object, without _meta
	Meta     []byte          // members of the result's _meta
	Error    *mcp.JSONRPCErrorDetails
	Question *pipeline.Question

	// These shape the reply on HTTP only.
	Status     int
	RetryAfter time.Duration
	Scopes     []string // all that the request needs, for a 403

	whole []byte // a finished message from mcp-go
}

// checkProtocolMethod refuses a request that [Request.Protocol] does not take.
func (r *Request) checkProtocolMethod() *Fault {
	if r.Method != mcp.MethodInitialize && r.Method != mcp.MethodServerDiscover && r.Method != mcp.MethodPing {
		return NewFault("unknown_method", mcp.METHOD_NOT_FOUND, "Method not found.")
	}
	if len(r.raw) > maxEnvelope {
		return overBudget("bytes outside a call", maxEnvelope)
	}
	return nil
}

// Protocol has mcp-go answer the handshake, discovery or a ping.
func (r *Request) Protocol(ctx context.Context) (_ Reply, fault *Fault) {
	defer func() {
		if recover() != nil { // on stdio, it would end the process
			fault = NewFault(pipeline.CodeInternal, mcp.INTERNAL_ERROR, "The server failed.")
		}
	}()
	message := r.gate.protocol.HandleMessage(ctx, r.raw)
	if failed, ok := message.(mcp.JSONRPCError); ok {
		return Reply{}, &Fault{Rule: "protocol", JSONRPCErrorDetails: failed.Error}
	}
	return Reply{whole: marshal(message)}, nil
}

// marshal encodes mcp-go's types, with the package that their tags are written
// for. They hold nothing here that can fail to encode.
func marshal[T any](v T) []byte {
	b, _ := stdjson.Marshal(v)
	return b
}

// members returns an encoded object without its braces.
func members(object []byte) []byte { return object[1 : len(object)-1] }

// encode writes the JSON-RPC message for reply into a buffer that the caller frees.
// Its parts are JSON already, and an encoder would read them all again.
func (r *Request) encode(reply Reply) *buffer.Buffer {
	buf := buffer.Get()
	write := func(text string, encoded []byte) { buf.B = append(append(buf.B, text...), encoded...) }
	if reply.whole != nil {
		write("", reply.whole)
		return buf
	}
	write(`{"jsonrpc":"2.0","id":`, r.id)
	if r.id == nil {
		write("null", nil)
	}
	switch {
	case reply.Error != nil:
		write(`,"error":`, marshal(reply.Error))
		write("}", nil)
		return buf
	case reply.Question != nil:
		write(`,"result":{`, members(r.inputRequired(reply.Question)))
	case reply.Output != nil:
		write(`,"result":{`, nil)
		buf.B = appendOutput(buf.B, reply.Output)
		reply.Output.Free()
		write(r.completion(), nil)
	default:
		write(`,"result":{`, members(reply.Result))
		write(r.completion(), nil)
	}
	write(`,"_meta":{`, reply.Meta)
	if r.Modern() {
		if len(reply.Meta) > 0 {
			write(",", nil)
		}
		write("", r.gate.serverInfo)
	}
	write("}}}", nil)
	return buf
}

// completion returns the members that protocol 2026-07-28 adds to a finished result.
func (r *Request) completion() string {
	const complete = `,"resultType":"complete"`
	switch {
	case !r.Modern():
		return ""
	case r.Method == mcp.MethodToolsCall, r.Method == mcp.MethodPromptsGet, r.Method == mcp.MethodCompletionComplete:
		return complete
	}
	return complete + `,"ttlMs":0,"cacheScope":"private"` // lists and reads differ by caller
}

// status returns the HTTP status of reply.
func (r *Request) status(reply Reply) int {
	switch {
	case reply.Status != 0:
		return reply.Status
	case reply.Error == nil || !r.Modern() || reply.Error.Code == mcp.INTERNAL_ERROR:
		return http.StatusOK
	case reply.Error.Code == mcp.METHOD_NOT_FOUND:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

// Progress implements pipeline.Watcher, for a request with a progress token.
// Nothing is sent once the request has had its reply.
func (r *Request) Progress(done, total int, message string) {
	type progress struct {
		Token    stdjson.RawMessage `json:"progressToken"`
		Progress int                `json:"progress"`
		Total    int                `json:"total,omitempty"`
		Message  string             `json:"message,omitempty"`
	}
	_ = send(r, "", mcp.MethodNotificationProgress, progress{[]byte(r.progressToken), done, total, message}) // best effort
}

// send sends a request of ours, or a notification if id is empty.
func send[P any](r *Request, id string, method mcp.MCPMethod, params P) error {
	return r.out.send(marshal(struct {
		JSONRPC string        `json:"jsonrpc"`
		ID      string        `json:"id,omitempty"`
		Method  mcp.MCPMethod `json:"method"`
		Params  P             `json:"params"`
	}{mcp.JSONRPC_VERSION, id, method, params}))
}
