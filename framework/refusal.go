package framework

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// The codes of refusals, besides the rules of package approval and of guarded
// handles. docs/pipeline.md lists them all.
const (
	codeRateLimited = "rate_limited"
	codeScope       = "insufficient_scope"
	codeBusy        = "busy"
	codeInvalid     = "invalid_arguments"
	codeCleanedText = "cleaned_text"
	codeNotFound    = "not_found"
	codeDenied      = "denied"
	codeDestination = "destination_not_allowed"
	codePending     = "approval_pending"
	codeToolError   = "tool_error"
	codeTooLarge    = "result_too_large"
	codeTimeout     = "timeout"
	codeCancelled   = "cancelled"
	codeUnavailable = "unavailable"
	codeInternal    = "internal_error"
)

const maxErrorText = 8 << 10

// A failure is an error as the model is told it.
type failure struct {
	code, text string
	wait       time.Duration // if above 0, the call may be repeated after it
	cause      error         // for the log only
	labels     labels

	// A failure with an HTTP status is a JSON-RPC error, even for a tool.
	status int
	scopes []string

	details []error // what Validate methods returned
}

func (f *failure) Error() string { return f.text }

// resultLost marks an error in the result of a change that was made.
type resultLost struct{ error }

func (r resultLost) Unwrap() error { return r.error }

func unavailable(cause error) *failure {
	return &failure{code: codeUnavailable, text: "The server cannot take calls right now.", wait: 2 * time.Second, cause: cause}
}

func insufficientScope(scopes []string) *failure {
	return &failure{code: codeScope, text: "insufficient_scope: this needs " + strings.Join(scopes, " ") + ".", status: http.StatusForbidden, scopes: scopes}
}

func invalidArguments(faults []schema.FieldError) *failure {
	f := &failure{code: codeInvalid, text: "The arguments are not valid."}
	for _, fault := range faults {
		if _, worded := errors.AsType[*worded](fault.Err); !worded || fault.Path != "" {
			f.text += fmt.Sprintf("\n- %s: %s", cmp.Or(fault.Path, "arguments"), fault.Rule)
		}
		if fault.Err != nil {
			f.details = append(f.details, fault.Err)
		}
	}
	return f
}

// classify decides how much of err the model may read.
func (c *call) classify(err error) failure {
	if known, ok := errors.AsType[*failure](err); ok {
		f := *known
		for _, detail := range f.details {
			if w, ok := errors.AsType[*worded](detail); ok {
				text, untrusted := word(c.cleaner(), w.format, w.args)
				f.text, f.labels.untrusted = f.text+"\n"+text, f.labels.untrusted || untrusted
			} else {
				f.cause = errors.Join(f.cause, detail)
			}
		}
		return f
	}
	if errors.Is(err, ErrNotFound) {
		return failure{code: codeNotFound, text: "Not found."}
	}
	// Before Errorf, so that wrapping does not hide a guard's rule from the audit log.
	if r, ok := errors.AsType[*permit.Refusal](err); ok {
		return failure{code: r.Rule, text: r.Reason, cause: err}
	}
	if w, ok := errors.AsType[*worded](err); ok {
		f := failure{code: codeDenied}
		if c.ran {
			f.code = codeToolError
		}
		if w.wraps() {
			f.cause = err
		}
		text, untrusted := word(c.cleaner(), w.format, w.args)
		f.text, f.labels = text, c.labels(untrusted, len(w.args) > 0)
		return f
	}
	return failure{code: codeInternal, text: "The server failed. Its log has the cause, under call " + c.record.Call + ".", cause: err}
}

// readable returns err, or else the panic of its methods. A nil pointer in an
// error has those, and they are the author's code too.
func readable(err error) (safe error) {
	defer catchPanic(&safe)
	_, _ = err.Error(), errors.Is(err, errPanic)
	return err
}

// refusal words err for the caller, logs its cause, and notes it in the audit record.
func (c *call) refusal(err error) labelled {
	err = readable(err)
	if fault, ok := errors.AsType[*gate.Fault](err); ok {
		c.noteRefusal(fault.Rule, err, false)
		return labelled{Reply: fault.Reply()}
	}
	f := c.classify(err)
	if f.cause != nil {
		cause, _ := c.cleaner().Clean(f.cause.Error(), false)
		c.service.log.Error("call failed", "call", c.record.Call, "tool", c.record.Tool, "code", f.code, "cause", sanitize.Cut(cause, maxErrorText))
	}

	_, undone := errors.AsType[notDone](err)
	unsure := c.ran && c.endpoint.effect != effect.Read && !undone
	c.noteRefusal(f.code, err, unsure)
	_, done := errors.AsType[resultLost](err)
	if done {
		c.record.Outcome = audit.OutcomeOK
	}
	f.text, _ = c.cleaner().Clean(f.text, false)
	f.text = sanitize.Cut(f.text, maxErrorText)
	seconds := int(math.Ceil(f.wait.Seconds()))
	switch {
	case done:
		f.text += " The action itself was done. Do not repeat it."
	case unsure:
		f.text, seconds = f.text+" The action may have happened. Check before you try it again.", 0
	case seconds > 0:
		f.text += fmt.Sprintf(" Wait %d s, then try again.", seconds)
	}

	detail, _ := json.Marshal(struct { // these cannot fail to encode
		Code       string `json:"code"`
		RetryAfter int    `json:"retryAfterSeconds,omitzero"`
		URI        string `json:"uri,omitzero"`
	}{f.code, seconds, c.missingURI(f.code)})
	// The specification asks for a protocol error when a client's requestState does not hold.
	badState := f.code == approval.RuleInvalid && c.Modern() && !c.Held
	if c.Method != mcp.MethodToolsCall || f.status != 0 || badState {
		return labelled{c.protocolError(f, detail), f.labels}
	}
	return labelled{gate.Reply{
		Result: func(dst []byte) []byte {
			return append(appendText(append(dst, `"content":[`...), f.text), `],"isError":true`...)
		},
		Meta: fmt.Appendf(nil, `"dev.masugata/refusal":%s,%s`, detail, f.labels.meta()),
	}, f.labels}
}

// protocolError reports f to a request whose result has no isError.
func (c *call) protocolError(f failure, detail jsontext.Value) gate.Reply {
	code := mcp.INTERNAL_ERROR
	switch {
	case f.code == codeNotFound && c.Method == mcp.MethodResourcesRead && !c.Modern():
		code = mcp.RESOURCE_NOT_FOUND
	case f.code == codeNotFound, f.code == codeInvalid, f.code == codeDenied, f.code == approval.RuleInvalid:
		code = mcp.INVALID_PARAMS
	case f.code == codeScope:
		code = mcp.INVALID_REQUEST
	case f.code == codeUnavailable:
		f.status = http.StatusServiceUnavailable
	}
	return gate.Reply{
		Error:  &mcp.JSONRPCErrorDetails{Code: code, Message: f.text, Data: detail},
		Status: f.status, RetryAfter: f.wait, Scopes: f.scopes,
	}
}
