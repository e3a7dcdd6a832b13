package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// decode checks the arguments. All later steps see only what it returns.
func (c *call) decode(ctx context.Context) (catalog.Arguments, error) {
	e, sent := c.Endpoint, c.Arguments
	if e.Validates {
		sent = slices.Clone(sent) // the author's methods can outlive the invocation
	}
	args, err := superviseIf(ctx, e.Validates, c, stepValidate, func(context.Context) (catalog.Arguments, error) {
		args, faults := e.Decode(sent)
		if len(faults) > 0 {
			return nil, invalidArguments(faults)
		}
		return args, nil
	})
	if err != nil {
		return nil, err
	}
	c.args = slices.AppendSeq(make([]schema.Leaf, 0, 8), args.Leaves())
	cleaner := c.cleaner()
	for i, leaf := range c.args { // a secret is never written down, whatever its shape
		c.args[i].Closed = i < maxAuditArgs && leaf.Closed && !cleaner.HasSecret(leaf.Text)
	}
	c.auditArgs = c.hashArgs()
	for _, leaf := range c.args {
		if e.Effect != effect.Read && sanitize.HasMarker(leaf.Text) {
			return nil, &Refusal{Code: CodeCleanedText, Text: leaf.Path + " holds a marker that stands for text which was masked or cut. " +
				"Saving it, or saving the text without it, would destroy the original. " +
				"Edit only a passage that holds no marker, or ask the user to make this change."}
		}
	}
	return args, nil
}

func (c *call) authorize(ctx context.Context, args catalog.Arguments) error {
	if c.Endpoint.ScopeOnly != "" {
		return nil
	}
	_, err := supervise(ctx, c, stepAuthorize, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, args.Authorize(ctx, c.Caller)
	})
	return err
}

func (c *call) prepare(ctx context.Context, args catalog.Arguments) (catalog.Plan, error) {
	return superviseIf(ctx, c.Endpoint.Prepares, c, stepPrepare, func(ctx context.Context) (catalog.Plan, error) {
		return args.Prepare(ctx, c.Caller)
	})
}

// checkDestinations runs before anyone is asked, so no slip of a person's can
// send data off the list.
func (c *call) checkDestinations(to []string) error {
	if !c.Endpoint.Effect.Outbound() {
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
			return &Refusal{Code: CodeDestination, Text: "A destination is " + err.Error() + "."}
		}
		c.to = append(c.to, place)
	}
	if !c.Endpoint.Allowed.Allows(c.to...) {
		return &Refusal{Code: CodeDestination, Text: "This tool may not go to that destination. Only the server's operator can change that."}
	}
	return nil
}
