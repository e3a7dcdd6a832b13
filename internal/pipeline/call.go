package pipeline

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
	"github.com/masugata-dev/masugata/internal/state"
)

// attempt takes the steps. Nothing leaves before its exposure and outcome are recorded.
func (c *call) attempt(ctx context.Context) Outcome {
	outcome, err := c.steps(ctx)
	if err != nil {
		outcome = c.refuse(err)
	}
	c.reportEnding(ctx, err)
	if err := c.recordExposure(ctx, c.reading(outcome)); err != nil {
		outcome = c.refuse(err)
	}
	if err := c.recordOutcome(outcome); err != nil {
		outcome = c.refuse(err)
	}
	outcome.Call = c.id
	return outcome
}

// steps are the pipeline. Each returns an error unless it can allow the call.
func (c *call) steps(ctx context.Context) (_ Outcome, err error) {
	defer catchPanic(&err)

	if err := c.charge(ctx); err != nil {
		return Outcome{}, err
	}
	if c.Refusal != nil {
		return Outcome{}, c.Refusal
	}
	if c.Endpoint == nil {
		return Outcome{}, nil
	}
	if !c.Endpoint.VisibleTo(c.Caller.Scopes) {
		return Outcome{}, insufficientScope(c.Endpoint.Scopes)
	}
	if err := c.takeSlots(); err != nil {
		return Outcome{}, err
	}
	defer c.returnSlots()

	args, err := c.decode(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if err := c.openDialog(); err != nil {
		return Outcome{}, err
	}
	if err := c.loadExposure(ctx); err != nil {
		return Outcome{}, err
	}
	if err := c.authorize(ctx, args); err != nil {
		return Outcome{}, err
	}
	plan, err := c.prepare(ctx, args)
	if asked, err := c.afterAsking(ctx, err); err != nil || asked.Question != nil {
		return asked, err
	}
	if err := c.checkDestinations(plan.To); err != nil {
		return Outcome{}, err
	}
	asked, err := c.approve(ctx, plan)
	if err != nil {
		return Outcome{}, err
	}
	if asked.Question != nil {
		return asked, c.sealDialog(asked.Question)
	}
	if err := c.recordIntent(); err != nil {
		return Outcome{}, err
	}
	if c.Endpoint.File != "" {
		return c.download(ctx, plan)
	}
	output, err := supervise(ctx, c, stepRun, plan.Run)
	if asked, err := c.afterAsking(ctx, err); err != nil || asked.Question != nil {
		return asked, err
	}
	return c.result(output)
}

// A call is one attempt at an invocation, with what its steps have found so far.
type call struct {
	Invocation
	pipeline *Pipeline
	id       string
	key      string // of the caller

	args      []schema.Leaf
	auditArgs []audit.Arg
	exposure  *state.Exposure // before this call; nil for a Read
	to        []destination.Place
	dialog    *dialog // nil unless the endpoint can ask
	// These are nil if the call needs no approval.
	findings  *provenance.Findings
	verdict   *approval.Verdict
	shownPlan []string // what a form shows of it

	failedStep step          // in which the author's code refused or failed
	ran        bool          // Run has begun
	finished   bool          // Run has returned without an error
	overdue    chan struct{} // if the author's code outlived its deadline, closed when it returns

	// The author's code reaches these through its context, from any goroutine.
	changesMade atomic.Int64 // through guarded handles
	mu          sync.Mutex
	saw         Labels
	masked      []string
	secrets     []*sanitize.Secrets
	attachments []Attachment
	progress    progress
}

func (p *Pipeline) newCall(in Invocation) *call {
	const smallest = 1 << 60 // with 16 digits
	return &call{
		Invocation: in, pipeline: p, id: strconv.FormatUint(rand.Uint64()|smallest, 16),
		key: in.Caller.Key(), secrets: []*sanitize.Secrets{in.Caller.Secrets()},
	}
}
