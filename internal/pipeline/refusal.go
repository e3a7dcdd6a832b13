package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// The codes of refusals, besides the rules of package approval and of guarded
// handles. docs/pipeline.md lists them all.
const (
	CodeRateLimited = "rate_limited"
	CodeScope       = "insufficient_scope"
	CodeBusy        = "busy"
	CodeInvalid     = "invalid_arguments"
	CodeCleanedText = "cleaned_text"
	CodeNotFound    = "not_found"
	CodeDenied      = "denied"
	CodeDestination = "destination_not_allowed"
	CodePending     = "approval_pending"
	CodeToolError   = "tool_error"
	CodeTooLarge    = "result_too_large"
	CodeTimeout     = "timeout"
	CodeCancelled   = "cancelled"
	CodeUnavailable = "unavailable"
	CodeInternal    = "internal_error"
)

const maxErrorText = 8 << 10

// A Refusal is an error as the model is told it.
type Refusal struct {
	Code, Text string
	Wait       time.Duration // if above 0, the call may be repeated after it
	Overall    bool          // the caller is over their limit on all requests
	Scopes     []string      // all that the call needs, if the caller lacks one

	labels  Labels
	cause   error   // for the log only
	details []error // what Validate methods returned
}

func (r *Refusal) Error() string { return r.Text }

// Seconds returns Wait, rounded up.
func (r *Refusal) Seconds() int { return int(math.Ceil(r.Wait.Seconds())) }

// NotFound returns the refusal for what is missing, or someone else's.
func NotFound() *Refusal { return &Refusal{Code: CodeNotFound, Text: "Not found."} }

func unavailable(cause error) *Refusal {
	return &Refusal{Code: CodeUnavailable, Text: "The server cannot take calls right now.", Wait: 2 * time.Second, cause: cause}
}

func insufficientScope(scopes []string) *Refusal {
	return &Refusal{Code: CodeScope, Text: "insufficient_scope: this needs " + strings.Join(scopes, " ") + ".", Scopes: scopes}
}

func invalidArguments(faults []schema.FieldError) *Refusal {
	r := &Refusal{Code: CodeInvalid, Text: "The arguments are not valid."}
	for _, fault := range faults {
		_, hasMessage := errors.AsType[*Message](fault.Err)
		if !hasMessage || fault.Path != "" {
			r.Text += fmt.Sprintf("\n- %s: %s", cmp.Or(fault.Path, "arguments"), fault.Rule)
		}
		if fault.Err != nil {
			r.details = append(r.details, fault.Err)
		}
	}
	return r
}

// refuse turns err into the call's outcome, and logs its cause.
func (c *call) refuse(err error) Outcome {
	err = readable(err)
	r := c.classify(err)
	c.logCause(&r)

	ending := c.ending(&r, err)
	r.Text = c.cleanError(r.Text)
	switch {
	case ending == audit.OutcomeOK:
		r.Text += " The action itself was done. Do not repeat it."
	case c.mayHaveHappened(err):
		r.Text += " The action may have happened. Check before you try it again."
		r.Wait = 0
	case c.stoppedInTime(err):
		r.Text += " Nothing was changed through the server's guarded handles."
	case r.Wait > 0:
		r.Text += fmt.Sprintf(" Wait %d s, then try again.", r.Seconds())
	}
	decision, rule := c.decision(&r, err)
	return Outcome{Refusal: &r, Labels: r.labels, Decision: decision, Rule: rule, Ending: ending}
}

func (c *call) mayHaveHappened(err error) bool {
	_, undone := errors.AsType[NotDone](err)
	return c.ran && c.Endpoint.Effect != effect.Read && !undone && !c.stoppedInTime(err)
}

// stoppedInTime reports whether a guarded handle refused a changing call before any handle had changed anything.
func (c *call) stoppedInTime(err error) bool {
	refusal, byGuard := errors.AsType[*permit.Refusal](err)
	return byGuard && refusal.Rule != permit.RuleNoCall && c.ran && c.Endpoint.Effect.Changes() && !c.HasChanged()
}

// decision returns the audit log's words for a call that failed with err.
func (c *call) decision(r *Refusal, err error) (decision, rule string) {
	_, byGuard := errors.AsType[*permit.Refusal](err)
	switch {
	case c.failedStep == stepAuthorize, c.failedStep == stepPrepare:
		return audit.DecisionRefused, string(c.failedStep)
	case c.ran && !byGuard:
		return audit.DecisionAllowed, r.Code
	case r.Code == CodePending:
		return audit.DecisionAsked, approval.RulePage
	}
	return audit.DecisionRefused, r.Code
}

// ending returns what became of the action of a call that failed with err.
func (c *call) ending(r *Refusal, err error) string {
	switch {
	case c.finished && c.Endpoint.Effect.Changes() && r.Code != CodeUnavailable: // only its result is lost
		return audit.OutcomeOK
	case errors.Is(err, errPanic):
		return audit.OutcomePanic
	case r.Code == CodeTimeout:
		return audit.OutcomeTimeout
	case r.Code == CodeCancelled:
		return audit.OutcomeCancelled
	case c.mayHaveHappened(err):
		return audit.OutcomeUnknown
	case c.ran:
		return audit.OutcomeError
	}
	return ""
}

func (c *call) logCause(r *Refusal) {
	log := func() {
		c.pipeline.Log.Error("call failed", "call", c.id, "tool", c.tool(), "code", r.Code, "cause", c.cleanError(r.cause.Error()))
	}
	switch {
	case r.cause == nil:
	case r.Code == CodeNotLinked: // every user's first call ends so
		c.pipeline.Log.Info("an account is not linked", "call", c.id, "tool", c.tool(), "cause", c.cleanError(r.cause.Error()))
	case r.Code == CodeUnavailable && !c.ran: // with the store down, no rate limit bounds these
		c.pipeline.logOutage(log)
	default:
		log()
	}
}

// logOutage calls log at most once a second.
func (p *Pipeline) logOutage(log func()) {
	second := p.Now().Unix()
	if p.outageLogged.Swap(second) != second {
		log()
	}
}

func (c *call) cleanError(text string) string {
	text, _ = c.cleaner().Clean(text, false)
	return sanitize.Cut(text, maxErrorText)
}

// classify decides how much of err the model may read.
func (c *call) classify(err error) Refusal {
	if known, ok := errors.AsType[*Refusal](err); ok {
		return c.withDetails(*known)
	}
	if errors.Is(err, ErrNotFound) {
		return *NotFound()
	}
	// This comes before Message, so that wrapping does not hide a guard's rule from the audit log.
	if guard, ok := errors.AsType[*permit.Refusal](err); ok {
		return Refusal{Code: guard.Rule, Text: guard.Reason, cause: err}
	}
	m, ok := errors.AsType[*Message](err)
	if !ok {
		return Refusal{Code: CodeInternal, Text: "The server failed. Its log has the cause, under call " + c.id + ".", cause: err}
	}
	text, untrusted := formatMessage(c.cleaner(), m.format, m.args)
	r := Refusal{Code: CodeDenied, Text: text, labels: c.labels(untrusted, len(m.args) > 0)}
	if c.ran {
		r.Code = CodeToolError
	}
	if m.wraps() {
		r.cause = err
	}
	return r
}

// withDetails adds the messages of Validate methods to the text, and their other errors to the cause.
func (c *call) withDetails(r Refusal) Refusal {
	for _, detail := range r.details {
		m, ok := errors.AsType[*Message](detail)
		if !ok {
			r.cause = errors.Join(r.cause, detail)
			continue
		}
		text, untrusted := formatMessage(c.cleaner(), m.format, m.args)
		r.Text += "\n" + text
		r.labels = r.labels.with(Labels{Untrusted: untrusted})
	}
	return r
}

// readable returns err, unless its methods panic, as those of a nil pointer do.
// Then it returns that panic.
func readable(err error) (safe error) {
	defer catchPanic(&safe)
	_ = err.Error()
	_ = errors.Is(err, errPanic)
	return err
}
