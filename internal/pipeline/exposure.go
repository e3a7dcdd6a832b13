package pipeline

import (
	"context"
	"strings"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/effect"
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
	previews := plan.Preview != ""
	return c.labels(previews && (readData || c.Endpoint.ReturnsUntrusted()), previews || len(plan.To) > 0)
}

// recordExposure notes what the caller is about to be handed. If that fails, it must not leave.
func (c *call) recordExposure(ctx context.Context, l Labels) error {
	if l == (Labels{}) {
		return nil
	}
	reading := state.Reading{
		Time: c.pipeline.Now(), Call: c.id, Tool: c.Endpoint.Label(), About: c.about(),
		Untrusted: l.Untrusted, Private: l.Private,
	}
	if err := c.pipeline.Store.Expose(context.WithoutCancel(ctx), c.key, reading); err != nil {
		return unavailable(err)
	}
	return nil
}

// about names what was read, for a later prompt, by the first closed argument.
func (c *call) about() string {
	for _, arg := range c.args {
		short := arg.Text != "" && len(arg.Path)+len(arg.Text) <= 80
		if arg.Closed && short && !strings.ContainsAny(arg.Text, " \n") {
			return arg.Path + "=" + arg.Text
		}
	}
	return ""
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
