package pipeline

import (
	"context"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
)

// Labels say what kind of text something holds.
type Labels struct{ Untrusted, Private bool }

func (l Labels) with(m Labels) Labels {
	return Labels{l.Untrusted || m.Untrusted, l.Private || m.Private}
}

// labels returns the labels of something that the author's code made. What
// guarded handles gave that code counts too, whatever its types say.
func (c *call) labels(untrusted, holdsData bool) Labels {
	c.mu.Lock()
	defer c.mu.Unlock()
	fetched := c.ran && c.Endpoint.Effect == effect.Fetch
	return c.saw.with(Labels{Untrusted: untrusted || fetched && holdsData, Private: holdsData && c.Endpoint.Public == ""})
}

// planLabels returns the labels of a plan, which a form hands to the client. A
// preview has no type to say who wrote it, so it counts as a stranger's text
// wherever the call has read stored data or can return such text.
func (c *call) planLabels(plan catalog.Plan) Labels {
	readData := c.labels(false, false).Private
	previews := plan.Summary != "" || plan.Preview != ""
	return c.labels(previews && (readData || c.Endpoint.ReturnsUntrusted()), previews || len(plan.To) > 0)
}

// reading returns what o hands to the caller.
func (c *call) reading(o Outcome) provenance.Reading {
	r := provenance.Reading{Untrusted: o.Labels.Untrusted, Private: o.Labels.Private, Changed: c.ran && c.Endpoint.Effect.Changes()}
	switch {
	case !c.pipeline.Asks:
	case o.Value != nil:
		r.Documents, r.Schema = [][]byte{o.Value.JSON}, c.Endpoint.Output.Schema()
		for _, f := range o.Value.Attachments {
			if f.Text {
				r.Documents = append(r.Documents, f.Data)
			} else {
				r.Opaque = append(r.Opaque, string(f.Data))
			}
		}
	case o.Refusal != nil:
		r.Texts = []string{o.Refusal.Text}
	default:
		r.Opaque = c.shownPlan // it is for the person, and made of what the call sends
	}
	return r
}

// recordExposure notes what the caller is about to be handed. If that fails, it must not leave.
func (c *call) recordExposure(ctx context.Context, r provenance.Reading) error {
	p, handsData := c.pipeline, r.Untrusted || r.Private
	ctx = context.WithoutCancel(ctx)
	if p.Asks && (handsData || r.Changed || r.Documents != nil) {
		r.Call, r.Tool, r.Arguments = c.id, c.Endpoint.Label(), c.argumentTexts()
		if c.verdict != nil {
			r.Approval = c.verdict.ID
		}
		if err := p.Desk.Provenance.Remember(ctx, c.key, r); err != nil {
			return unavailable(err)
		}
	}
	if !handsData {
		return nil
	}
	reading := state.Reading{Time: p.Now(), Call: c.id, Tool: c.Endpoint.Label(), Untrusted: r.Untrusted, Private: r.Private}
	if err := p.Store.Expose(ctx, c.key, reading); err != nil {
		return unavailable(err)
	}
	return nil
}

// loadExposure finds what the caller had been handed before a call that does more than read.
func (c *call) loadExposure(ctx context.Context) error {
	if c.Endpoint.Effect == effect.Read {
		return nil
	}
	err := c.pipeline.Store.Update(ctx, c.key, func(e state.Exposure, _ []byte) ([]byte, error) {
		c.exposure = &e
		return nil, nil
	})
	if err != nil {
		return unavailable(err)
	}
	return nil
}
