package framework

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"sync"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
	"github.com/masugata-dev/masugata/internal/state"
)

// A call is one request on its way through the pipeline. The gate has admitted
// it and authenticated its caller.
type call struct {
	*gate.Request
	service  *Service
	page     approvalPage // nil if this transport has none
	endpoint *endpoint    // nil unless it names a tool, resource or prompt

	record   audit.Record
	args     []schema.Leaf
	to       []destination.Place
	ran      bool          // Run has begun
	lingerer chan struct{} // if the author's code outlived its deadline, closed when it returns

	// The author's code reaches these through its context, from any goroutine.
	mu          sync.Mutex
	saw         labels
	masked      []string
	secrets     []*sanitize.Secrets
	attachments []attachment
	progress    progress
}

// serve is the one path of every request, on every transport and protocol
// version. Nothing leaves before its exposure and outcome are recorded.
func (c *call) serve(ctx context.Context) gate.Reply {
	reply, err := c.pipeline(ctx)
	if err != nil {
		reply = c.refusal(err)
	}
	if err := c.recordExposure(ctx, reply.labels); err != nil {
		reply = c.refusal(err)
	}
	if err := c.recordOutcome(reply.labels); err != nil {
		reply = c.refusal(err)
	}
	return reply.Reply
}

// pipeline takes the steps in order. Each returns an error unless it can allow the call.
func (c *call) pipeline(ctx context.Context) (reply labelled, err error) {
	defer catchPanic(&err)

	if err := c.charge(ctx); err != nil {
		return reply, err
	}
	if c.Fault != nil {
		return reply, c.Fault
	}
	e := c.endpoint
	if e == nil {
		return c.describe(ctx)
	}
	if !e.visibleTo(c.Caller.Scopes) {
		return reply, insufficientScope(e.scopes)
	}
	release, err := c.takeSlots()
	if err != nil {
		return reply, err
	}
	defer release()

	args, err := c.decode(ctx)
	if err != nil {
		return reply, err
	}
	if err := c.loadExposure(ctx); err != nil {
		return reply, err
	}
	if err := c.authorize(ctx, args); err != nil {
		return reply, err
	}
	plan, err := c.prepare(ctx, args)
	if err != nil {
		return reply, err
	}
	if err := c.checkDestinations(plan.To); err != nil {
		return reply, err
	}
	if reply.Ask, err = c.approve(ctx, plan.To, plan.Preview); reply.Ask != nil || err != nil {
		if c.record.Rule == approval.RuleForm {
			reply.labels = c.planLabels(plan.To, plan.Preview)
		}
		return reply, err
	}
	if err := c.recordIntent(); err != nil {
		return reply, err
	}
	out, err := supervise(ctx, c, stepRun, plan.Run)
	if err != nil {
		return reply, err
	}
	if reply, err = c.result(out); err != nil && c.endpoint.effect.Changes() {
		err = resultLost{err}
	}
	return reply, err
}

// charge comes first, so that invalid calls count too. The retry that brings a
// person's answer is not charged to the tool a second time.
func (c *call) charge(ctx context.Context) error {
	s, e := c.service, c.endpoint
	limits := append(make([]state.Limit, 0, 2), state.Limit{Calls: s.config.Limits.Rate.Calls, Per: s.config.Limits.Rate.Per})
	if e != nil {
		resumed, err := c.resumes(ctx)
		if err != nil {
			return unavailable(err)
		}
		if !resumed {
			limits = append(limits, state.Limit{Name: e.label(), Calls: e.rate.Calls, Per: e.rate.Per})
		}
	}
	switch name, wait, err := s.store.Take(ctx, c.Key, limits...); {
	case err != nil:
		return unavailable(err)
	case wait > 0 && name == "":
		return &failure{code: codeRateLimited, text: "You are sending too many requests.", wait: wait, status: http.StatusTooManyRequests}
	case wait > 0:
		return &failure{code: codeRateLimited, text: "You have called this too often.", wait: wait}
	}
	return nil
}

// decode checks the arguments. All later steps see only the typed value.
func (c *call) decode(ctx context.Context) (arguments, error) {
	sent := c.Arguments
	if c.endpoint.validates {
		sent = slices.Clone(sent) // the author's methods can outlive the request
	}
	args, err := superviseIf(ctx, c.endpoint.validates, c, stepValidate, func(context.Context) (arguments, error) {
		args, faults := c.endpoint.decode(sent)
		if len(faults) > 0 {
			return nil, invalidArguments(faults)
		}
		return args, nil
	})
	if err != nil {
		return nil, err
	}
	c.args = slices.AppendSeq(make([]schema.Leaf, 0, 8), args.leaves())
	c.record.Args = c.auditArgs()
	for _, leaf := range c.args {
		if c.endpoint.effect != effect.Read && sanitize.HasMarker(leaf.Text) {
			return nil, &failure{code: codeCleanedText, text: leaf.Path + " holds a marker that stands for text which was masked or cut. " +
				"Saving it, or saving the text without it, would destroy the original. " +
				"Edit only a passage that holds no marker, or ask the user to make this change."}
		}
	}
	return args, nil
}

func (c *call) authorize(ctx context.Context, args arguments) error {
	if c.endpoint.scopeOnly != "" {
		return nil
	}
	_, err := supervise(ctx, c, stepAuthorize, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, args.authorize(ctx, newCaller(c.Caller))
	})
	return err
}

func (c *call) prepare(ctx context.Context, args arguments) (Plan[reflect.Value], error) {
	return superviseIf(ctx, c.endpoint.prepares, c, stepPrepare, func(ctx context.Context) (Plan[reflect.Value], error) {
		return args.prepare(ctx, newCaller(c.Caller))
	})
}

// checkDestinations runs before anyone is asked, so no slip of a person's can
// send data off the list.
func (c *call) checkDestinations(to []string) error {
	if !c.endpoint.effect.Outbound() {
		if len(to) > 0 {
			return errors.New("the plan has destinations, but the tool's effect is neither Fetch nor Send")
		}
		return nil
	}
	if len(to) == 0 {
		return errors.New("the plan does not say where it goes: set Plan.To")
	}
	for _, text := range to {
		place, err := destination.Parse(text)
		if err != nil {
			return &failure{code: codeDestination, text: "A destination is " + err.Error() + "."}
		}
		c.to = append(c.to, place)
	}
	if c.record.To = c.auditPlaces(); !c.endpoint.allowed.Allows(c.to...) {
		return &failure{code: codeDestination, text: "This tool may not go to that destination. Only the server's operator can change that."}
	}
	return nil
}
