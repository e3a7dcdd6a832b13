package pipeline

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/quota"
	"github.com/masugata-dev/masugata/internal/state"
)

// charge comes first, so that invalid calls count too. The attempt that brings a
// person's answer is not charged to the tool a second time.
func (c *call) charge(ctx context.Context) error {
	overall := c.pipeline.Config.Limits.Rate
	limits := append(make([]state.Limit, 0, 2), state.Limit{Calls: overall.Calls, Per: overall.Per})
	if e := c.Endpoint; e != nil {
		resumed, err := c.resumes(ctx)
		if err != nil {
			return unavailable(err)
		}
		if !resumed {
			limits = append(limits, state.Limit{Name: e.Label(), Calls: e.Rate.Calls, Per: e.Rate.Per})
		}
	}
	name, wait, err := c.pipeline.Store.Take(ctx, c.key, limits...)
	switch {
	case err != nil:
		return unavailable(err)
	case wait > 0 && name == "":
		return &Refusal{Code: CodeRateLimited, Text: "You are sending too many requests.", Wait: wait, Overall: true}
	case wait > 0:
		return &Refusal{Code: CodeRateLimited, Text: "You have called this too often.", Wait: wait}
	}
	return nil
}

// resumes reports whether the call brings the answer to an open question, or
// only records why there is none.
func (c *call) resumes(ctx context.Context) (bool, error) {
	if c.Answer.ID == "" || !c.Endpoint.Effect.Risky() {
		return false, nil
	}
	if c.Refusal != nil {
		return true, nil //nolint:nilerr // the next step returns it
	}
	return c.pipeline.Desk.Resume(ctx, c.key, c.Endpoint.Name, c.Answer.ID)
}

// A slot is counted by caller and tool; an empty part stands for all.
type slot struct{ caller, tool string }

// slotBytes of arguments weigh as much as one more call.
const slotBytes = 256 << 10

// claim returns the shares that the call draws on, and how much of each it takes.
func (c *call) claim() (shares [4]quota.Share[slot], weight int) {
	all, tool := c.pipeline.Config.Limits.CallsAtOnce, c.Endpoint.Label()
	smallest := max(1, all/16)
	return [4]quota.Share[slot]{
		{Key: slot{}, Max: all},
		{Key: slot{tool: tool}, Max: max(1, all/2)},
		{Key: slot{caller: c.key}, Max: max(1, all/8)},
		{Key: slot{c.key, tool}, Max: smallest},
	}, min(1+len(c.Arguments)/slotBytes, smallest)
}

// takeSlots applies the cap on calls at once.
func (c *call) takeSlots() error {
	shares, weight := c.claim()
	if !c.pipeline.slots.Take(weight, shares[:]...) {
		return &Refusal{Code: CodeBusy, Text: "Too many calls are running at once.", Wait: time.Second}
	}
	return nil
}

// returnSlots leaves them with code that ignores its deadline until it returns,
// so that it can fill only its own caller's and tool's share.
func (c *call) returnSlots() {
	if overdue := c.overdue; overdue != nil {
		c.overdue = nil
		go func() {
			<-overdue
			c.returnSlots()
		}()
		return
	}
	shares, weight := c.claim()
	c.pipeline.slots.Return(weight, shares[:]...)
}
