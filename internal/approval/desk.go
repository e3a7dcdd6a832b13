// Package approval decides whether a risky call may run: by a person's
// approval of exactly that call, by a grant, or by what the operator allowed.
package approval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
)

// What one caller may have at a time.
const (
	MaxPending      = 16  // questions, of which a batch is one
	MaxBatch        = 100 // calls in one batch
	maxPendingCalls = 2 * MaxBatch
	maxPendingBytes = 12 << 20
)

// A Desk keeps the approvals and grants of one server.
type Desk struct {
	Store      state.Store
	Provenance *provenance.Keeper
	Now        func() time.Time
	Key        []byte // signs the ids of questions

	Expires    time.Duration // how long a question stays open, and then an approval usable
	GrantFor   time.Duration // at most state.Retention, or exposure could lapse before a grant that it ended
	GrantCalls int
}

// A Request asks whether an action may run now.
type Request struct {
	Caller   string // issuer and subject
	Action   Action
	History  *provenance.History // the caller's
	Findings provenance.Findings // about the action
	Note     string              // why the person is asked, if that needs saying

	// Grantable is what a grant must cover for this call; empty if none can.
	Grantable string
	// Lasting says that such a grant outlives new untrusted text.
	Lasting bool
	// Changes is how many things the call changes.
	Changes int
	// HandsPrivate says that the call's own result can hold private data.
	HandsPrivate bool
	// WaivedPerDay is the budget of a waiver that covers this call, or 0.
	WaivedPerDay int
	// TrustedURL says that the call only gets URLs that need no question.
	TrustedURL bool

	// Room and Page are the ways to a person. PageOnly says that only the page can approve.
	Room           Room
	Page, PageOnly bool
	// Waits says that the request stays open for its answer, and withdraws its own form.
	Waits bool
	// Batch is the id of the set of calls that this one is asked with, if any.
	Batch string

	// State is the id of the question or batch that this request continues, and
	// Answer what the client says the person chose.
	State  string
	Answer Choice
}

// Warning returns the sentence that the question would open with, if any.
func (r *Request) Warning() string { return warning(&r.Action, &r.Findings) }

// warned calls are allowed by nothing but a person.
func (r *Request) warned() bool { return r.Warning() != "" }

// The rules that a Verdict can name.
const (
	RuleApproved   = "approved"
	RuleGrant      = "grant"
	RuleWaiver     = "waiver"
	RuleTrustedURL = "trusted_url"
	RuleForm       = "approval_form"
	RulePage       = "approval_page"
	RuleDeclined   = "declined"
	RuleInvalid    = "approval_invalid" // unknown, expired, used, or someone else's
	RuleChanged    = "approval_changed" // given for other arguments or another plan
	RuleTooMany    = "too_many_approvals"
	RuleNoRoute    = "approval_unavailable" // nobody could be asked, or nobody answered
)

// A Verdict is the desk's answer. Its zero value allows nothing.
type Verdict struct {
	Rule    string
	ID      string // of the question or grant
	Granted bool   // a grant was made with the approval

	// With RuleForm and RulePage:
	Prompt Prompt
	New    bool // the person had not been asked this yet
	// Text is the prompt as a form. If a form cannot show it, Obstacle says why.
	Text, Obstacle string
}

// Allowed reports whether the call may run, this once.
func (v *Verdict) Allowed() bool {
	return v.Rule == RuleApproved || v.Rule == RuleGrant || v.Rule == RuleWaiver || v.Rule == RuleTrustedURL
}

// Decide gives the verdict on r, and uses up whatever allows it.
func (d *Desk) Decide(ctx context.Context, r *Request) (v Verdict, err error) {
	if rule, err := d.allowedUnasked(ctx, r); rule != "" || err != nil {
		return Verdict{Rule: rule}, err
	}
	action, err := json.Marshal(r.Action)
	if err != nil {
		return Verdict{}, err
	}
	sum := sha256.Sum256(action)
	binding := hex.EncodeToString(sum[:])

	var closedOnPage bool
	err = d.update(ctx, r.Caller, r.History, func(l *ledger) {
		v, closedOnPage = Verdict{}, false
		p := l.find(func(p Pending) bool { return r.continues(p.Heading, binding) && (r.State != "" || p.OnPage) })
		switch {
		case p != nil:
			onPage := p.OnPage
			v = l.settle(p, r, binding)
			closedOnPage = onPage && v.Rule != RulePage
		case r.State != "":
			v = l.tell(r, binding)
		default:
			v = d.grantOrAsk(l, r, binding, len(action))
		}
	})
	switch {
	case err != nil:
		return Verdict{}, err
	case closedOnPage:
		d.dropPrompt(ctx, r.Caller, v.ID)
	case v.Rule == RulePage && (r.State == "" || r.warned()):
		// A repeated call keeps it again, in case the store lost it or its warning is new.
		if err := d.keepPrompt(ctx, r.Caller, &v.Prompt); err != nil {
			if v.New {
				d.Abandon(ctx, r.Caller, v.ID)
			}
			return Verdict{}, err
		}
	}
	return v, nil
}

// allowedUnasked returns the rule of the author's or the operator's that lets r run, if any.
func (d *Desk) allowedUnasked(ctx context.Context, r *Request) (rule string, err error) {
	switch {
	case r.State != "" || r.warned():
		return "", nil
	case r.TrustedURL:
		return RuleTrustedURL, nil
	case r.WaivedPerDay == 0:
		return "", nil
	}
	waived, err := d.Store.Spend(ctx, fmt.Sprintf("%q %q", r.Action.Client, r.Action.Tool), r.WaivedPerDay)
	if !waived || err != nil {
		return "", err
	}
	return RuleWaiver, nil
}

// continues reports whether r is the call that question h is about. A call that
// waits on the page can be repeated without state, and is then known by its binding.
func (r *Request) continues(h Heading, binding string) bool {
	if r.State == "" {
		return h.Binding == binding && (r.Batch == "" || h.Batch != r.Batch)
	}
	return h.ID == r.State || h.Batch == r.State && h.Binding == binding
}

// settle gives the verdict on a request that continues p, and closes p unless it still waits.
func (l *ledger) settle(p *Pending, r *Request, binding string) Verdict {
	// The client can always say no, but says yes only to a form.
	byClient := !p.OnPage || p.InForm && p.Choice == ""
	v, status := Verdict{ID: p.ID, Rule: RuleDeclined}, Declined
	switch {
	case p.Binding != binding:
		v.Rule, status = RuleChanged, Changed
	case r.PageOnly && byClient: // the form is from before the operator required the page
		v.Rule, status = RuleInvalid, Unanswered
	case r.State != "" && r.Answer == Decline && p.approved():
		status = Withdrawn
		l.end(p.ID, "you withdrew its approval")
	case r.State != "" && r.Answer == Decline:
	case r.State != "" && byClient && r.Answer.approves():
		v.Rule, status = RuleApproved, Running
		v.Granted = r.Answer == ApproveAndGrant && l.give(p)
	case p.approved():
		v.Rule, status = RuleApproved, Running
	case r.State != "" && byClient && r.Answer == NoAnswer:
		v.Rule, status = RuleNoRoute, Unanswered
	case p.OnPage:
		p.Resumed, p.Warned = false, r.warned()
		if r.Batch != "" && r.Batch != p.Batch { // it is repeated, with others
			p.Batch, p.InForm = r.Batch, false
		}
		return Verdict{ID: p.ID, Rule: RulePage, Prompt: l.prompt(p, r)}
	}
	l.close(p.ID, status)
	return v
}

// tell gives the verdict on a request whose question is closed. It hears of a no from the page once.
func (l *ledger) tell(r *Request, binding string) Verdict {
	i := slices.IndexFunc(l.Past, func(c Closed) bool { return c.Untold && r.continues(c.Heading, binding) })
	if i < 0 {
		return Verdict{Rule: RuleInvalid}
	}
	l.Past[i].Untold = false
	return Verdict{ID: l.Past[i].ID, Rule: RuleDeclined}
}

// grantOrAsk opens a question, in a form if it can be and else on the page, unless a grant covers r.
func (d *Desk) grantOrAsk(l *ledger, r *Request, binding string, size int) Verdict {
	refused := slices.ContainsFunc(l.Past, func(c Closed) bool {
		return c.Binding == binding && c.isNo() && l.now.Sub(c.Time) < d.Expires
	})
	note := "You declined this same call a moment ago."
	if !refused { // a grant must not run past a person's no
		var id string
		if id, note = l.useGrant(r); id != "" {
			return Verdict{Rule: RuleGrant, ID: id}
		}
	}

	a := &r.Action
	p := Pending{Term: Term{l.now, l.now.Add(d.Expires)}, Heading: Heading{
		ID: d.NewID(r.Caller, a.Tenant), Tool: a.Tool, Effect: a.Effect, Title: a.title(), Client: a.Client, Tenant: a.Tenant,
		Warned: r.warned(), Binding: binding, Batch: r.Batch,
	}}
	p.Offer = d.newOffer(l, r, p.ID)
	v := Verdict{ID: p.ID, Rule: RuleForm, New: true, Prompt: l.prompt(&p, r)}
	if note != "" {
		v.Prompt.Notes = append(v.Prompt.Notes, note)
	}
	v.Text, v.Obstacle = v.Prompt.Form(r.Room)
	if r.PageOnly {
		v.Text, v.Obstacle = "", "the operator requires the approval page for it"
	}
	switch {
	case v.Obstacle != "" && !r.Page:
		return Verdict{Rule: RuleNoRoute, Obstacle: v.Obstacle}
	case v.Obstacle != "" || r.Batch != "":
		v.Rule, p.OnPage, p.Bytes = RulePage, true, size
	case !r.Room.holdsLabel(v.Prompt.Offer):
		p.Offer, v.Prompt.Offer, v.Prompt.Terms = nil, "", ""
	}
	if !l.makeRoom(&p, r.Waits) {
		return Verdict{Rule: RuleTooMany}
	}
	l.Pending = append(l.Pending, p)
	return v
}

// makeRoom reports whether p can be added. Old forms give way, as their client may have gone.
func (l *ledger) makeRoom(p *Pending, waits bool) bool {
	// Asking again replaces the form, so retries do not fill the ledger. The id
	// is new, or an answer to the old form would accept what only the new one says.
	l.Pending = slices.DeleteFunc(l.Pending, func(q Pending) bool { return q.Binding == p.Binding && !q.OnPage && !waits })

	questions, size := map[string]int{}, 0
	for _, q := range append(slices.Clip(l.Pending), *p) {
		if q.Batch != "" {
			q.ID = q.Batch
		}
		questions[q.ID]++
		size += q.Bytes
	}
	if size > maxPendingBytes || questions[p.Batch] > MaxBatch || len(l.Pending) >= maxPendingCalls {
		return false
	}
	if len(questions) <= MaxPending {
		return true
	}
	oldest := l.find(func(q Pending) bool { return !q.OnPage })
	return oldest != nil && l.close(oldest.ID, Unanswered) != nil
}

// prompt returns what the person is shown about p, which was opened for r's action.
func (l *ledger) prompt(p *Pending, r *Request) Prompt {
	prompt := Prompt{Action: r.Action, ID: p.ID, Expires: p.Term.Until, Findings: r.Findings}
	if r.Note != "" {
		prompt.Notes = []string{r.Note}
	}
	if g := p.Offer; g != nil && l.whyEnded(g.from(l.now)) == "" {
		prompt.Offer, prompt.Terms = g.offer()
	}
	return prompt
}

// Resume reports whether a request with this state continues a question about
// tool. It is true once for each time the question was put, which lets the
// pipeline charge an approved call once and a forged state every time.
func (d *Desk) Resume(ctx context.Context, caller, tool, id string) (ok bool, err error) {
	err = d.update(ctx, caller, nil, func(l *ledger) {
		// A call that was refused on the page must hear that, and not that it is over its rate.
		ok = slices.ContainsFunc(l.Past, func(c Closed) bool { return (c.ID == id || c.Batch == id) && c.Tool == tool && c.Untold })
		p := l.find(func(p Pending) bool { return (p.ID == id || p.Batch == id) && p.Tool == tool && !p.Resumed })
		if !ok && p != nil {
			ok, p.Resumed = true, true
		}
	})
	return ok, err
}

// ShowInForm lets the client's answer decide a batch, which it is about to be shown whole.
func (d *Desk) ShowInForm(ctx context.Context, caller, batch string) error {
	return d.update(ctx, caller, nil, func(l *ledger) {
		for i := range l.Pending {
			if l.Pending[i].Batch == batch {
				l.Pending[i].InForm = true
			}
		}
	})
}

// Abandon closes a question, or a batch, that nobody will answer. If it fails, they expire.
func (d *Desk) Abandon(ctx context.Context, caller, id string) {
	var closed []Pending
	_ = d.update(ctx, caller, nil, func(l *ledger) {
		closed = slices.DeleteFunc(slices.Clone(l.Pending), func(p Pending) bool { return p.ID != id && p.Batch != id })
		for _, p := range closed {
			l.close(p.ID, Unanswered)
		}
	})
	for _, p := range closed {
		d.dropPrompt(ctx, caller, p.ID)
	}
}

// Finish notes what became of an approved call. If it fails, the page says only that the call began.
func (d *Desk) Finish(ctx context.Context, caller, id string, status Status) {
	_ = d.update(ctx, caller, nil, func(l *ledger) {
		if i := slices.IndexFunc(l.Past, func(c Closed) bool { return c.ID == id }); i >= 0 {
			l.Past[i].Status = status
		}
	})
}
