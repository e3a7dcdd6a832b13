package page

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
)

// revoked is the form's choice, and the audit rule, for ending a grant.
const revoked = "revoked"

// submit carries out a posted form, and sends the browser to a page that says how things stand.
func (v *visit) submit(w http.ResponseWriter, r *http.Request, id string) error {
	sights, err := v.openToken(r.PostFormValue("token"), id)
	if err != nil {
		return err
	}
	ctx := context.WithoutCancel(r.Context()) // a double click hangs up on its first post
	next := id + "?" + aboutGrant
	if r.PostFormValue("choice") == revoked {
		err = v.revoke(ctx, id)
	} else {
		next, err = v.decide(ctx, id, r.PostForm, sights)
	}
	if _, isNotice := errors.AsType[*notice](err); err != nil && !isNotice {
		v.Log.Error("the approval page cannot record a decision", "error", err)
		return cutShort
	}
	if err == nil {
		http.Redirect(w, r, v.home+next, http.StatusSeeOther)
	}
	return err
}

// decide takes the answers of the form at id, and returns where to go next.
func (v *visit) decide(ctx context.Context, id string, form url.Values, sights []sight) (next string, err error) {
	answers, err := answersIn(form, sights)
	if err != nil {
		return "", err
	}
	o, err := v.list(ctx)
	if err != nil {
		return "", err
	}
	var untaken []decision
	for _, a := range answers {
		take := v.approve
		if a.choice == approval.Decline {
			take = v.decline
		}
		failure := take(ctx, o, a)
		if errors.Is(failure, approval.ErrGone) {
			untaken = append(untaken, a)
		} else {
			err = cmp.Or(err, failure) // and go on, so that each no counts
		}
	}
	if err != nil || len(untaken) == 0 {
		return id, err
	}
	return v.explain(ctx, id, untaken)
}

// explain returns the page of the answer that most needs explaining: a no, if
// there is one. An answer that agrees with how its call stands needs none.
func (v *visit) explain(ctx context.Context, id string, untaken []decision) (next string, err error) {
	o, err := v.list(ctx)
	if err != nil {
		return "", err
	}
	untaken = slices.DeleteFunc(untaken, func(a decision) bool {
		e, found := v.entry(o, a.ID)
		return found && a.choice != approval.ApproveAndGrant && e.Stage.yes == (a.choice == approval.Approve)
	})
	if len(untaken) == 0 {
		return id, nil
	}
	first := untaken[max(0, slices.IndexFunc(untaken, func(a decision) bool { return a.choice == approval.Decline }))]
	query := url.Values{missed: {string(first.choice)}}
	if len(untaken) > 1 {
		query.Set(missedMore, "")
	}
	return first.ID + "?" + query.Encode(), nil
}

// approve records a yes before it takes effect, so that none is without a
// record. It returns approval.ErrGone if less took effect than a asks for.
func (v *visit) approve(ctx context.Context, o overview, a decision) error {
	p, waits := byID(o.Waiting, a.ID)
	if !waits {
		return approval.ErrGone
	}
	prompt, err := v.Desk.Prompt(ctx, v.who.Key(), p)
	if err != nil {
		return err
	}
	if prompt.Warning() != "" && !a.Warned {
		return approval.ErrGone
	}
	record := recordOf(p, audit.DecisionAllowed, string(approval.Approve))
	record.To = prompt.To
	if !v.record(record) {
		return unrecorded
	}
	made, err := v.Desk.Choose(ctx, v.who.Key(), a.ID, a.choice)
	switch {
	case err != nil:
		record.Decision, record.Outcome = "", audit.OutcomeError
		v.record(record)
		return err
	case made != a.choice:
		return approval.ErrGone
	case made == approval.ApproveAndGrant:
		return v.recordGrant(ctx, record)
	}
	return nil
}

// recordGrant comes after the grant, as only then is it known that one was made. None stays without a record.
func (v *visit) recordGrant(ctx context.Context, record audit.Record) error {
	record.Rule = string(approval.ApproveAndGrant)
	if v.record(record) {
		return nil
	}
	if _, err := v.Desk.Revoke(ctx, v.who.Key(), record.Approval); err != nil {
		return err
	}
	return ungranted
}

// decline takes effect before it is recorded: a full disk must not keep a person from refusing.
func (v *visit) decline(ctx context.Context, o overview, a decision) error {
	p, open := byID(slices.Concat(o.Waiting, o.Approved), a.ID)
	if !open {
		return approval.ErrGone
	}
	record := recordOf(p, audit.DecisionRefused, string(approval.Declined))
	if p.Choice != "" {
		record.Rule = string(approval.Withdrawn)
	}
	if prompt, err := v.Desk.Prompt(ctx, v.who.Key(), p); err == nil {
		record.To = prompt.To
	}
	_, err := v.Desk.Choose(ctx, v.who.Key(), a.ID, approval.Decline)
	if err == nil {
		v.record(record)
	}
	return err
}

// revoke ends a grant, unless it has ended already.
func (v *visit) revoke(ctx context.Context, id string) error {
	o, err := v.list(ctx)
	if _, holds := o.grant(id); err != nil || !holds {
		return err
	}
	g, err := v.Desk.Revoke(ctx, v.who.Key(), id)
	switch {
	case errors.Is(err, approval.ErrGone):
		return nil
	case err == nil:
		v.record(audit.Record{Tenant: g.Tenant, Client: g.Client, Tool: g.Covers, Decision: audit.DecisionRefused, Rule: revoked, Approval: id})
	}
	return err
}

func recordOf(p approval.Pending, decision, rule string) audit.Record {
	return audit.Record{Tenant: p.Tenant, Client: p.Client, Tool: p.Tool, Effect: string(p.Effect), Decision: decision, Rule: rule, Approval: p.ID}
}

// record writes r in the visitor's name, and reports whether it is on disk.
func (v *visit) record(r audit.Record) bool {
	r.Kind, r.Issuer, r.Subject = audit.KindApproval, v.who.Issuer, v.who.Subject
	err := v.Audit.WriteDurable(&r)
	if err != nil {
		v.Log.Error("a decision on the approval page has no audit record", "approval", r.Approval, "rule", r.Rule, "error", err)
	}
	return err == nil
}
