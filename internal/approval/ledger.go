package approval

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
)

const ledgerVersion = 1

// A ledger holds one caller's open approvals and grants. It changes only as a
// whole, atomically, which is what makes an approval work once: using one takes
// it out. So losing a ledger can never bring a used approval back.
type ledger struct {
	Version int       `json:"v"`
	Pending []Pending `json:"pending,omitempty"`
	Grants  []Grant   `json:"grants,omitempty"`
	// These are for the person to read, oldest first. They allow nothing.
	Past  []Closed     `json:"past,omitempty"`
	Ended []EndedGrant `json:"ended,omitempty"`

	exposure state.Exposure
	history  *provenance.History // nil in a step that neither shows nor uses a grant
	now      time.Time
}

// A Term is the time during which something holds.
type Term struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// clockSkew is how far apart the clocks of replicas may be.
const clockSkew = time.Minute

func (t Term) holds(now time.Time) bool { return now.Before(t.Until) && t.From.Sub(now) < clockSkew }

func (t Term) length() time.Duration { return t.Until.Sub(t.From) }

// A Heading is what a list says of a question.
type Heading struct {
	ID     string        `json:"id"`
	Tool   string        `json:"tool"`
	Effect effect.Effect `json:"effect,omitzero"`
	Title  string        `json:"title,omitzero"` // one line that is safe to show, and may be cut
	Client string        `json:"client,omitzero"`
	Tenant string        `json:"tenant,omitzero"`
	Warned bool          `json:"warned,omitzero"` // the question opens with a warning

	Binding string `json:"binding"`        // a hash of the Action
	Batch   string `json:"batch,omitzero"` // the id of the set of calls that it was asked with
}

// A Pending is a call that a person has been asked about, and that has not run.
type Pending struct {
	Heading
	Term   Term   `json:"term"`
	OnPage bool   `json:"on_page,omitzero"` // the page can decide it
	InForm bool   `json:"in_form,omitzero"` // it is on the page, and its batch was shown whole in a form too
	Bytes  int    `json:"bytes,omitzero"`   // of the prompt that is kept for the page
	Choice Choice `json:"choice,omitzero"`
	Offer  *Grant `json:"offer,omitzero"`

	Resumed bool `json:"resumed,omitzero"` // see Desk.Resume
}

func (p Pending) waiting() bool  { return p.OnPage && p.Choice == "" }
func (p Pending) approved() bool { return p.Choice.approves() }

// A Choice is what a person decided. The zero value is undecided.
type Choice string

// The choices.
const (
	Approve         Choice = "approved"
	ApproveAndGrant Choice = "granted"
	Decline         Choice = "declined"
	// NoAnswer means that the client closed the question, or could not put it.
	NoAnswer Choice = "unanswered"
)

func (c Choice) approves() bool { return c == Approve || c == ApproveAndGrant }

// A Closed is a question that can no longer lead to a call.
type Closed struct {
	Heading
	Status Status    `json:"status"`
	Time   time.Time `json:"time"`
	Untold bool      `json:"untold,omitzero"` // it was refused on the page, and its call has not heard
}

func (c Closed) isNo() bool { return c.Status == Declined || c.Status == Withdrawn }

// A Status is what became of a question.
type Status string

// The statuses.
const (
	Running    Status = "running"
	Ran        Status = "ran"
	Failed     Status = "failed" // and changed nothing
	Unsure     Status = "unsure" // it failed, and may have happened all the same
	Declined   Status = "declined"
	Withdrawn  Status = "withdrawn"  // after it was approved, before it ran
	Expired    Status = "expired"    // with no decision
	Unused     Status = "unused"     // it was approved, and its call did not come back in time
	Changed    Status = "changed"    // its call came back with other arguments or another plan
	Unanswered Status = "unanswered" // the client closed it, or newer questions took its place
)

// How many closed questions and ended grants are kept, for at most state.Retention.
const maxPast, maxEnded = 24, 8

func (l *ledger) find(match func(Pending) bool) *Pending {
	if i := slices.IndexFunc(l.Pending, match); i >= 0 {
		return &l.Pending[i]
	}
	return nil
}

func (l *ledger) byID(id string) *Pending { return l.find(func(p Pending) bool { return p.ID == id }) }

// close moves the question with this id to the past, and returns its entry there.
func (l *ledger) close(id string, status Status) *Closed {
	i := slices.IndexFunc(l.Pending, func(p Pending) bool { return p.ID == id })
	if i < 0 {
		return nil
	}
	l.Past = append(l.Past, Closed{Heading: l.Pending[i].Heading, Status: status, Time: l.now})
	l.Pending = slices.Delete(l.Pending, i, i+1)
	return &l.Past[len(l.Past)-1]
}

// lapse closes the questions and grants that no longer hold.
func (l *ledger) lapse() {
	for _, p := range slices.Clone(l.Pending) {
		switch {
		case p.Choice == Decline:
			l.close(p.ID, Declined).Untold = true
		case p.Term.holds(l.now):
		case p.approved():
			l.close(p.ID, Unused).Time = p.Term.Until
		default:
			l.close(p.ID, Expired).Time = p.Term.Until
		}
	}
	for _, g := range slices.Clone(l.Grants) {
		if why := l.whyEnded(g); why != "" {
			l.end(g.ID, why)
		}
	}
}

// forget bounds the past. A no outlasts the rest for as long as it counts, so that
// its call hears of it and no grant runs past it.
func (l *ledger) forget(noCountsFor time.Duration) {
	l.Past = slices.DeleteFunc(l.Past, func(c Closed) bool { return l.now.Sub(c.Time) >= state.Retention })
	excess := len(l.Past) - maxPast
	l.Past = slices.DeleteFunc(l.Past, func(c Closed) bool {
		if c.isNo() && l.now.Sub(c.Time) < noCountsFor {
			return false
		}
		excess--
		return excess >= 0
	})
	l.Past = l.Past[max(0, len(l.Past)-maxPast-maxPendingCalls):]
	l.Ended = slices.DeleteFunc(l.Ended, func(e EndedGrant) bool { return l.now.Sub(e.Time) >= state.Retention })
	l.Ended = l.Ended[max(0, len(l.Ended)-maxEnded):]
}

// update runs change on the caller's ledger, less what has lapsed. It may run
// change more than once, so change must start afresh each time.
func (d *Desk) update(ctx context.Context, caller string, history *provenance.History, change func(*ledger)) error {
	return d.Store.Update(ctx, caller, func(e state.Exposure, stored []byte) ([]byte, error) {
		l := ledger{Version: ledgerVersion, exposure: e, history: history, now: d.Now()}
		if stored != nil {
			if err := json.Unmarshal(stored, &l); err != nil {
				return nil, err
			}
			if l.Version != ledgerVersion {
				return nil, fmt.Errorf("approvals are stored in format %d, which takes a later release", l.Version)
			}
		}
		l.lapse()
		change(&l)
		l.forget(d.Expires)
		changed, err := json.Marshal(l)
		if err != nil || bytes.Equal(changed, stored) || stored == nil && len(l.Pending)+len(l.Grants) == 0 {
			return nil, err
		}
		return changed, nil
	})
}
