package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/schema"
)

// approve returns an outcome with a question if the call needs a person first,
// and nothing if it may run.
func (c *call) approve(ctx context.Context, plan catalog.Plan) (Outcome, error) {
	e := c.Endpoint
	if !e.Effect.Risky() {
		return Outcome{}, nil
	}
	client := c.client()
	shown := c.planLabels(plan)
	verdict, err := c.pipeline.Desk.Decide(ctx, &approval.Request{
		Caller: c.key, Action: c.action(plan),
		Grantable: e.Grantable(), WaivedPerDay: c.waivedPerDay(),
		HandsUntrusted: e.ReturnsUntrusted() || shown.Untrusted, HandsPrivate: e.Public == "" || shown.Private,
		PageOnly: e.PageOnly, Form: client.Form, Page: c.Page != nil, Waits: client.Waits,
		State: c.Answer.ID, Answer: c.Answer.Choice,
	})
	if err != nil {
		return Outcome{}, unavailable(err)
	}
	c.verdict = &verdict
	switch {
	case verdict.Allowed():
		return Outcome{}, nil
	case verdict.Rule == approval.RuleForm:
		return Outcome{Question: c.form(), Labels: shown, Decision: audit.DecisionAsked, Rule: verdict.Rule}, nil
	case verdict.Rule == approval.RulePage:
		question, err := c.link(ctx)
		return Outcome{Question: question, Decision: audit.DecisionAsked, Rule: verdict.Rule}, err
	}
	return Outcome{}, notApproved(verdict.Rule)
}

var whyNotApproved = map[string]string{
	approval.RuleDeclined: "The user did not approve this call. Do not try it again unless they ask for it.",
	approval.RuleInvalid:  "The approval is unknown, expired or already used.",
	approval.RuleChanged:  "The call, or what it acts on, changed after the user was asked. Call again to ask about it as it is now.",
	approval.RuleTooMany:  "Too many calls are waiting for the user's approval.",
	approval.RuleNoRoute:  "This call needs the user's approval, which neither this client nor the server's approval page can ask for.",
}

func notApproved(rule string) *Refusal {
	return &Refusal{Code: rule, Text: "Nothing was done. " + whyNotApproved[rule]}
}

// action is all that the person is shown, and that their approval is bound to.
func (c *call) action(plan catalog.Plan) approval.Action {
	a := approval.Action{
		Server: c.pipeline.Server, Subject: c.Caller.Subject, Tenant: c.Caller.Tenant, Client: c.Caller.Client,
		Tool: c.Endpoint.Name, Effect: c.Endpoint.Effect, To: destination.Strings(c.to), Preview: []byte(plan.Preview),
	}
	for _, leaf := range c.args {
		a.Args = append(a.Args, approval.Arg{Path: leaf.Path, Text: leaf.Text, Literal: leaf.Kind == schema.Literal})
	}
	for i, whole := range plan.To { // a URL says more than the host that it stands for
		if whole != a.To[i] {
			a.Args = append(a.Args, approval.Arg{Path: "(the destination in full)", Text: whole})
		}
	}
	hasSecret := c.cleaner().HasSecret
	a.Secret = hasSecret(plan.Preview) || slices.ContainsFunc(a.To, hasSecret) ||
		slices.ContainsFunc(a.Args, func(arg approval.Arg) bool { return hasSecret(arg.Text) })
	return a
}

// waivedPerDay returns the budget of the waiver that covers this call, or 0.
func (c *call) waivedPerDay() int {
	w, ok := c.Endpoint.Waivers[c.Caller.Client]
	// The check at start sees output types. Untrusted text can also come in an
	// error, or through a guarded handle.
	steered := c.Endpoint.Effect == effect.Destroy && len(c.exposure.Untrusted) > 0
	if !ok || steered || !w.To.Allows(c.to...) {
		return 0
	}
	return w.PerDay
}

func (c *call) form() *Question {
	q := &Question{ID: c.verdict.ID, Text: c.verdict.Text, Offer: c.verdict.Prompt.Offer, Timeout: c.pipeline.Desk.Expires}
	if q.Offer != "" && c.Page != nil {
		if url, err := c.Page.Index(); err == nil {
			q.Revoke = "You can revoke this at " + url
		}
	}
	return q
}

// link goes through up to three stages: the client shows the link if it can, the
// call is held while the person decides, and then it is handed back.
func (c *call) link(ctx context.Context) (*Question, error) {
	p, id := c.pipeline, c.verdict.ID
	url, err := c.Page.Offer(id)
	switch {
	case err != nil:
		p.Desk.Withdraw(ctx, c.key, id)
		refusal := notApproved(approval.RuleNoRoute)
		refusal.cause = err
		return nil, refusal
	case c.Answer.held || c.Person == nil:
		return nil, &Refusal{Code: CodePending, Text: fmt.Sprintf("Nothing was done yet. This call waits for the user's approval at %s . "+
			"Tell them so. Once they have approved it, repeat the call with exactly the same arguments.", url)}
	case c.client().Link && c.Answer.ID == "":
		text := fmt.Sprintf("%s asks you to review a call to %s.", p.Server, c.Endpoint.Name)
		return &Question{ID: id, Text: text, URL: url, Timeout: p.Desk.Expires}, nil
	}
	return &Question{ID: id, URL: url, Timeout: p.Config.Approval.Hold.Duration, hold: true}, nil
}
