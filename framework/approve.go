package framework

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/schema"
)

// An approvalPage is the way to a person that does not go through the client.
type approvalPage interface {
	// Offer returns the URL of an open question, which unlocks nothing.
	Offer(id string) (url string, err error)
	// Index returns the URL at which a person finds their grants.
	Index() (url string, err error)
}

// approve returns nothing if the call may run, and an Ask if it needs a person first.
func (c *call) approve(ctx context.Context, to []string, preview string) (*gate.Ask, error) {
	e := c.endpoint
	if !e.effect.Risky() {
		return nil, nil
	}
	shown := c.planLabels(to, preview)
	verdict, err := c.service.desk.Decide(ctx, &approval.Request{
		Caller: c.Key, Action: c.action(to, preview),
		Grantable: e.grantable(), WaivedPerDay: c.waivedPerDay(),
		HandsUntrusted: e.returnsUntrusted() || shown.untrusted, HandsPrivate: e.public == "" || shown.private,
		PageOnly: e.pageOnly, Form: c.Form, Page: c.page != nil, Waits: !c.Modern(),
		State: c.State, Answer: choice(c.Answer),
	})
	if err != nil {
		return nil, unavailable(err)
	}
	c.record.Rule, c.record.Approval = verdict.Rule, verdict.ID
	switch {
	case verdict.Allowed():
		return nil, nil
	case verdict.Rule == approval.RuleForm:
		c.record.Decision = audit.DecisionAsked
		return c.askInForm(ctx, &verdict), nil
	case verdict.Rule == approval.RulePage:
		return c.askOnPage(ctx, verdict.ID)
	}
	return nil, notApproved(verdict.Rule)
}

func notApproved(rule string) *failure {
	return &failure{code: rule, text: "Nothing was done. " + map[string]string{
		approval.RuleDeclined: "The user did not approve this call. Do not try it again unless they ask for it.",
		approval.RuleInvalid:  "The approval is unknown, expired or already used.",
		approval.RuleChanged:  "The call, or what it acts on, changed after the user was asked. Call again to ask about it as it is now.",
		approval.RuleTooMany:  "Too many calls are waiting for the user's approval.",
		approval.RuleNoRoute:  "This call needs the user's approval, which neither this client nor the server's approval page can ask for.",
	}[rule]}
}

// action is all that the person is shown, and that their approval is bound to.
func (c *call) action(to []string, preview string) approval.Action {
	a := approval.Action{
		Server: c.service.name, Subject: c.Caller.Subject, Tenant: c.Caller.Tenant, Client: c.Caller.Client,
		Tool: c.endpoint.name, Effect: c.endpoint.effect, To: destination.Strings(c.to), Preview: []byte(preview),
	}
	for _, leaf := range c.args {
		a.Args = append(a.Args, approval.Arg{Path: leaf.Path, Text: leaf.Text, Literal: leaf.Kind == schema.Literal})
	}
	for i, whole := range to { // a URL says more than the host that it stands for
		if whole != a.To[i] {
			a.Args = append(a.Args, approval.Arg{Path: "(the destination in full)", Text: whole})
		}
	}
	hasSecret := c.cleaner().HasSecret
	a.Secret = hasSecret(preview) || slices.ContainsFunc(a.To, hasSecret) ||
		slices.ContainsFunc(a.Args, func(arg approval.Arg) bool { return hasSecret(arg.Text) })
	return a
}

// grantable returns what a grant must cover to allow e, or "" if none can.
func (e *endpoint) grantable() string {
	switch {
	case e.noGrant || e.effect != effect.Write && e.effect != effect.Fetch:
		return ""
	case e.group != "":
		return "the " + e.group + " tools"
	}
	return e.name
}

// waivedPerDay returns the budget of the waiver that covers this call, or 0.
func (c *call) waivedPerDay() int {
	w, ok := c.endpoint.waivers[c.Caller.Client]
	// The check at start sees output types. Untrusted text can also come in an
	// error, or through a guarded handle.
	steered := c.endpoint.effect == effect.Destroy && c.record.Exposure.Untrusted
	if !ok || steered || !w.to.Allows(c.to...) {
		return 0
	}
	return w.perDay
}

// resumes reports whether the request brings the answer to an open question.
func (c *call) resumes(ctx context.Context) (bool, error) {
	if c.State == "" || !c.endpoint.effect.Risky() {
		return false, nil
	}
	return c.service.desk.Resume(ctx, c.Key, c.endpoint.name, c.State)
}

// choice reads what the client says the person chose. Some clients accept a
// form by themselves, so accepting is not enough: the field must be set.
func choice(a *gate.Answer) approval.Choice {
	var form struct {
		Approve bool `json:"approve"`
		Grant   bool `json:"grant"`
	}
	switch {
	case a == nil:
		return ""
	case a.Action != mcp.ElicitationResponseActionAccept:
		return approval.Decline
	case json.Unmarshal(a.Content, &form) != nil || !form.Approve:
		return ""
	case form.Grant:
		return approval.ApproveAndGrant
	}
	return approval.Approve
}

func (c *call) askInForm(ctx context.Context, v *approval.Verdict) *gate.Ask {
	form := []byte(`{"type":"object","required":["approve"],"properties":{"approve":{"type":"boolean","title":"Approve this call"}`)
	if v.Prompt.Offer != "" {
		form = schema.AppendString(append(form, `,"grant":{"type":"boolean","title":`...), v.Prompt.Offer)
		if c.page != nil {
			if url, err := c.page.Index(); err == nil {
				form = schema.AppendString(append(form, `,"description":`...), "You can revoke this at "+url)
			}
		}
		form = append(form, '}')
	}
	desk, caller, id := c.service.desk, c.Key, v.ID
	return &gate.Ask{
		State:   id,
		Elicit:  &mcp.ElicitationParams{Message: v.Text, RequestedSchema: jsontext.Value(append(form, "}}"...))},
		Timeout: desk.Expires,
		Abandon: func() { desk.Withdraw(context.WithoutCancel(ctx), caller, id) },
	}
}

// askOnPage goes through up to three stages: the client shows the link if it
// can, the call is held while the person decides, and then it is handed back.
func (c *call) askOnPage(ctx context.Context, id string) (*gate.Ask, error) {
	desk, caller := c.service.desk, c.Key
	url, err := c.page.Offer(id)
	if err != nil {
		desk.Withdraw(ctx, caller, id)
		refused := notApproved(approval.RuleNoRoute)
		c.record.Rule, refused.cause = refused.code, err
		return nil, refused
	}
	c.record.Decision = audit.DecisionAsked
	// The question outlives the request: the model may repeat the call.
	ask := &gate.Ask{State: id, Abandon: func() {}}
	switch {
	case c.Held:
		return nil, &failure{code: codePending, text: fmt.Sprintf("Nothing was done yet. This call waits for the user's approval at %s . "+
			"Tell them so. Once they have approved it, repeat the call with exactly the same arguments.", url)}
	case c.URL && c.State == "":
		ask.Timeout = desk.Expires
		ask.Elicit = &mcp.ElicitationParams{
			Mode: mcp.ElicitationModeURL, URL: url,
			Message: fmt.Sprintf("%s asks you to review a call to %s.", c.service.name, c.endpoint.name),
		}
		if !c.Modern() {
			ask.Elicit.ElicitationID = id
		}
	default:
		ask.Timeout = c.service.config.Approval.Hold.Duration
		ask.Hold = func(ctx context.Context) {
			c.Progress(0, 0, "Waiting for your approval at "+url)
			desk.Await(ctx, caller, id)
		}
	}
	return ask, nil
}
