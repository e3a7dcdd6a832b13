package approval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// What follows is the desk as the browser page sees it. Each method takes the
// caller that the visitor has proved to be, and touches nobody else's ledger.

// ErrGone is returned for a question or grant that is unknown, closed, or someone else's.
var ErrGone = errors.New("no such open approval")

func promptKey(caller, id string) string { return "prompt/" + id + "/" + caller }

// keepPrompt keeps p for as long as it can wait, and then be approved and not yet run.
func (d *Desk) keepPrompt(ctx context.Context, caller string, p *Prompt) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return d.Store.Put(ctx, promptKey(caller, p.ID), data, p.Expires.Sub(d.Now())+d.Expires)
}

// dropPrompt frees a prompt's room early. If it fails, the prompt expires.
func (d *Desk) dropPrompt(ctx context.Context, caller, id string) {
	_ = d.Store.Put(ctx, promptKey(caller, id), nil, 0)
}

// An Overview is how all of one caller's questions and grants stand. Each list is oldest first.
type Overview struct {
	Waiting  []Pending // on the page
	Approved []Pending // and not yet run, so they can be withdrawn
	InClient []Pending // in a form, which only the client can answer
	Grants   []Grant
	Past     []Closed
	Ended    []EndedGrant
}

// updateGrants is update for a step that shows or makes grants.
func (d *Desk) updateGrants(ctx context.Context, caller string, change func(*ledger)) error {
	history, err := d.Provenance.Recall(ctx, caller)
	if err != nil {
		return err
	}
	return d.update(ctx, caller, history, change)
}

// List returns the caller's overview. An offer that has ended is left out of it.
func (d *Desk) List(ctx context.Context, caller string) (o Overview, err error) {
	err = d.updateGrants(ctx, caller, func(l *ledger) {
		o = Overview{Grants: slices.Clone(l.Grants), Past: slices.Clone(l.Past), Ended: slices.Clone(l.Ended)}
		for _, p := range l.Pending {
			if p.Offer != nil && l.whyEnded(p.Offer.from(l.now)) != "" {
				p.Offer = nil
			}
			switch {
			case p.waiting():
				o.Waiting = append(o.Waiting, p)
			case p.approved():
				o.Approved = append(o.Approved, p)
			default:
				o.InClient = append(o.InClient, p)
			}
		}
	})
	return o, err
}

// Prompt returns what to show for p, which is from the caller's overview.
func (d *Desk) Prompt(ctx context.Context, caller string, p Pending) (*Prompt, error) {
	data, err := d.Store.Get(ctx, promptKey(caller, p.ID))
	if err != nil {
		return nil, err
	}
	if data == nil {
		return nil, ErrGone
	}
	prompt := new(Prompt)
	if err := json.Unmarshal(data, prompt); err != nil {
		return nil, err
	}
	prompt.Expires = p.Term.Until
	if p.Offer == nil {
		prompt.Offer, prompt.Terms = "", ""
	}
	if p.Warned && prompt.Warning() == "" { // the store has yet to take the prompt that has it
		prompt.Findings.Warning = "text that the model has read since it asked makes this call look like a theft."
	}
	return prompt, nil
}

// Choose records the person's choice on a question that waits. Decline also
// withdraws an approval whose call has not run, and the grant that came with it.
//
// It returns what took effect: Approve for ApproveAndGrant, if no grant was made.
func (d *Desk) Choose(ctx context.Context, caller, id string, c Choice) (made Choice, err error) {
	err = d.updateGrants(ctx, caller, func(l *ledger) {
		made = ""
		p := l.byID(id)
		switch {
		case p == nil || !p.OnPage:
		case c == Decline && p.approved():
			made = c
			l.close(id, Withdrawn).Untold = true
			l.end(id, "you withdrew its approval")
		case c == Decline:
			made = c
			l.close(id, Declined).Untold = true
		case c.approves() && p.waiting():
			made = Approve
			if c == ApproveAndGrant && l.give(p) {
				made = c
			}
			p.Choice, p.Term = made, Term{l.now, l.now.Add(d.Expires)} // the call gets its own time to come back
		}
	})
	switch {
	case err != nil:
		return "", err
	case made == "":
		return "", ErrGone
	case made == Decline:
		d.dropPrompt(ctx, caller, id)
	}
	return made, nil
}

// Revoke ends a grant and any other that covers the same, and returns it.
func (d *Desk) Revoke(ctx context.Context, caller, id string) (revoked Grant, err error) {
	err = d.updateGrants(ctx, caller, func(l *ledger) {
		revoked = Grant{}
		if i := slices.IndexFunc(l.Grants, func(g Grant) bool { return g.ID == id }); i >= 0 {
			revoked = l.Grants[i]
			l.endScope(revoked, "you revoked it")
		}
	})
	if err == nil && revoked.ID == "" {
		err = ErrGone
	}
	return revoked, err
}

// Await returns when the question, or every question of the batch, no longer
// waits, or when ctx ends. It polls, because the choice may be made on another replica.
func (d *Desk) Await(ctx context.Context, caller, id string) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		waits := false
		err := d.update(ctx, caller, nil, func(l *ledger) {
			waits = l.find(func(p Pending) bool { return (p.ID == id || p.Batch == id) && p.waiting() }) != nil
		})
		if err != nil || !waits {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}
