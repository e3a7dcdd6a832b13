package pipeline

import (
	"context"
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/effect"
)

// approve returns an outcome with a question if the call needs a person first,
// and nothing if it may run.
func (c *call) approve(ctx context.Context, plan catalog.Plan) (Outcome, error) {
	e := c.Endpoint
	if !e.Effect.Risky() {
		return Outcome{}, nil
	}
	history, err := c.pipeline.Desk.Provenance.Recall(ctx, c.key)
	if err != nil {
		return Outcome{}, unavailable(err)
	}
	action := c.action(plan)
	findings := history.Trace(c.proposal(plan))
	action.Secret = action.Secret || findings.Secret
	shown := c.planLabels(plan)
	request := &approval.Request{
		Caller: c.key, Action: action, History: history, Findings: findings,
		Grantable: e.Grantable(), Lasting: e.LastingGrant != "", Changes: c.changes(plan), HandsPrivate: e.Public == "" || shown.Private,
		TrustedURL: len(plan.To) > 0 && !slices.ContainsFunc(plan.To, func(url string) bool { return !e.Trusted.Covers(url) }),
		Room:       c.pipeline.room(c.client()), Page: c.Page != nil, PageOnly: e.PageOnly, Waits: c.client().Waits,
		Batch: c.batch, State: c.Answer.ID, Answer: c.Answer.Choice,
	}
	request.WaivedPerDay, request.Note = c.waiver()
	findings.Warning = request.Warning()
	c.findings = &findings
	verdict, err := c.pipeline.Desk.Decide(ctx, request)
	if err != nil {
		return Outcome{}, unavailable(err)
	}
	c.verdict = &verdict

	asked := Outcome{Decision: audit.DecisionAsked, Rule: verdict.Rule}
	switch {
	case verdict.Allowed():
		return Outcome{}, c.recordGrant()
	case verdict.Rule != approval.RuleForm && verdict.Rule != approval.RulePage:
		return Outcome{}, notApproved(verdict.Rule, verdict.Obstacle)
	case c.batch != "":
		asked.Question = &Question{ID: verdict.ID, Text: verdict.Text, obstacle: verdict.Obstacle}
	case verdict.Rule == approval.RuleForm:
		asked.Question = c.form()
	default:
		question, refusal := c.pipeline.link(ctx, c.Invocation, verdict.ID, verdict.Obstacle)
		if refusal != nil {
			return Outcome{}, refusal
		}
		asked.Question = question
	}
	if verdict.Text != "" { // a form hands the plan to the client
		asked.Labels = shown
		c.shownPlan = []string{plan.Summary, plan.Preview}
	}
	return asked, nil
}

var whyNotApproved = map[string]string{
	approval.RuleDeclined: "The user did not approve this call. Do not try it again unless they ask for it.",
	approval.RuleInvalid:  "The approval is unknown, expired or already used.",
	approval.RuleChanged:  "The call, or what it acts on, changed after the user was asked. Call again to ask about it as it is now.",
	approval.RuleTooMany:  "Too many calls wait for the user on the approval page. Ask them to decide those first.",
	approval.RuleNoRoute: "This call needs the user's approval, and nobody could be asked: " +
		"the client closed the question with no answer. The user has not declined it.",
}

func notApproved(rule, obstacle string) *Refusal {
	why := whyNotApproved[rule]
	if rule == approval.RuleNoRoute && obstacle != "" {
		why = "This call needs the user's approval, and nobody could be asked. The approval page cannot be shown, and " + obstacle + "."
	}
	return &Refusal{Code: rule, Text: "Nothing was done. " + why}
}

// waiver returns the daily budget of the waiver that covers this call. If there
// is one and it has stopped holding, it says so for the person.
func (c *call) waiver() (perDay int, note string) {
	w, ok := c.Endpoint.Waivers[c.Caller.Client]
	if !ok || !w.To.Allows(c.to...) {
		return 0, ""
	}
	// The check at start sees output types. Untrusted text can also come in an
	// error, or through a guarded handle.
	if read := c.exposure.Untrusted; c.Endpoint.Effect == effect.Destroy && len(read) > 0 {
		return 0, "No waiver holds: the model has read text written by others, in " + read[len(read)-1].Tool + "."
	}
	return w.PerDay, ""
}

func (c *call) form() *Question {
	prompt := &c.verdict.Prompt
	q := &Question{ID: prompt.ID, Text: c.verdict.Text, Offer: prompt.Offer, Terms: prompt.Terms, Timeout: c.pipeline.Desk.Expires}
	if q.Offer != "" && c.Page != nil {
		if url, err := c.Page.Index(); err == nil {
			q.Terms += " You can revoke this at " + url
		}
	}
	return q
}

// reportEnding tells the desk what became of a call that a person approved.
func (c *call) reportEnding(ctx context.Context, err error) {
	if c.allowedBy() != approval.RuleApproved {
		return
	}
	status := approval.Failed
	switch {
	case c.finished:
		status = approval.Ran
	case c.mayHaveHappened(err):
		status = approval.Unsure
	}
	c.pipeline.Desk.Finish(context.WithoutCancel(ctx), c.key, c.verdict.ID, status)
}
