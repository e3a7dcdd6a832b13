package pipeline

import (
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/effect"
)

// recordIntent is the last step before Run. No call runs without a record: the
// intent of a changing call is on disk first, and a Read needs a log that is working.
func (c *call) recordIntent() error {
	err := c.pipeline.Audit.Err()
	if c.Endpoint.Effect != effect.Read || c.Sink != nil { // a file leaves before its outcome is known
		r := c.record(audit.KindIntent)
		r.Decision, r.Rule = audit.DecisionAllowed, c.allowedBy()
		err = c.pipeline.Audit.WriteDurable(&r)
	}
	if err != nil {
		return unavailable(err)
	}
	return nil
}

// recordGrant writes down a grant that was given in a form, as the page does its own.
func (c *call) recordGrant() error {
	if !c.verdict.Granted {
		return nil
	}
	r := c.record(audit.KindApproval)
	r.Decision, r.Rule = audit.DecisionAllowed, string(approval.ApproveAndGrant)
	if err := c.pipeline.Audit.Write(&r); err != nil {
		return unavailable(err)
	}
	return nil
}

// recordOutcome writes the record of every call, and of any other request that was refused.
func (c *call) recordOutcome(o Outcome) error {
	if c.Endpoint == nil && o.Refusal == nil {
		return nil
	}
	handed := o.Labels.with(c.handedInProgress(Labels{}))
	r := c.record(audit.KindOutcome)
	r.Decision, r.Rule, r.Outcome = o.Decision, o.Rule, o.Ending
	r.Untrusted, r.Private = handed.Untrusted, handed.Private
	if err := c.pipeline.Audit.Write(&r); err != nil {
		return unavailable(err)
	}
	return nil
}

// allowedBy names the approval, grant or waiver that lets the call run, if it needs one.
func (c *call) allowedBy() string {
	if c.verdict == nil {
		return ""
	}
	return c.verdict.Rule
}

// record writes down what the steps have found. Nothing reads it back.
func (c *call) record(kind string) audit.Record {
	who := c.Caller
	r := audit.Record{
		Kind: kind, Call: c.id, Parent: c.Parent, Tool: c.tool(), Args: c.auditArgs,
		Issuer: who.Issuer, Subject: who.Subject, Tenant: who.Tenant, Client: who.Client,
	}
	if c.Endpoint != nil {
		r.Effect = string(c.Endpoint.Effect)
	}
	if c.verdict != nil {
		r.Approval = c.verdict.ID
	}
	for _, place := range c.to {
		cleaned, _ := c.cleaner().Clean(string(place), false) // a model can put a secret into a host name
		r.To = append(r.To, cleaned)
	}
	if f := c.findings; f != nil {
		r.Warning, r.Dropped = f.Warning, f.Dropped
		for _, fact := range f.Facts {
			what, _ := c.cleaner().Clean(fact.What, false)
			r.Sources = append(r.Sources, audit.Source{
				What: what, Kind: fact.Kind, Call: fact.Call, Tool: fact.Tool, Record: fact.Label, Field: fact.Field, More: fact.More,
			})
		}
	}
	if x := c.exposure; x != nil {
		r.Exposure = &audit.Exposure{Untrusted: len(x.Untrusted) > 0, Private: len(x.Private) > 0}
		for _, reading := range slices.Concat(x.Untrusted, x.Private) {
			if !slices.Contains(r.Exposure.Calls, reading.Call) {
				r.Exposure.Calls = append(r.Exposure.Calls, reading.Call)
			}
		}
	}
	return r
}

// tool names what was asked for, unless the name is free text or a secret.
func (c *call) tool() string {
	switch {
	case c.Endpoint != nil:
		return c.Endpoint.Label()
	case catalog.ValidName(c.Name) && !c.cleaner().HasSecret(c.Name):
		return c.Name
	}
	return ""
}

// maxAuditArgs bounds one record. Further arguments are recorded as one hash.
const maxAuditArgs = 256

// hashArgs returns the arguments for the record: closed shapes as they are, and free text hashed.
func (c *call) hashArgs() []audit.Arg {
	hasher := c.pipeline.Hasher
	n := min(len(c.args), maxAuditArgs)
	args := make([]audit.Arg, n)
	for i, leaf := range c.args[:n] {
		if leaf.Closed {
			args[i] = audit.Arg{Path: leaf.Path, Value: leaf.Text}
		} else {
			args[i] = hasher.Arg(leaf.Path, leaf.Text)
		}
	}
	if len(c.args) > n {
		var rest []byte
		for _, leaf := range c.args[n:] {
			rest = append(rest, leaf.Text+"\n"...)
		}
		args = append(args, hasher.Arg("(the rest)", string(rest)))
	}
	return args
}
