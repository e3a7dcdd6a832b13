package framework

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/state"
)

// labels say what kind of text something holds.
type labels struct{ untrusted, private bool }

func (l labels) with(m labels) labels {
	return labels{l.untrusted || m.untrusted, l.private || m.private}
}

// A labelled is a reply, with what it would hand to the caller.
type labelled struct {
	gate.Reply
	labels labels
}

// labels returns the labels of something that the author's code made. What
// guarded handles gave that code counts too, whatever its types say.
func (c *call) labels(untrusted, holdsData bool) labels {
	c.mu.Lock()
	defer c.mu.Unlock()
	fetched := c.ran && c.endpoint.effect == effect.Fetch
	return c.saw.with(labels{untrusted || fetched && holdsData, holdsData && c.endpoint.public == ""})
}

// planLabels returns the labels of a plan that a form shows to the client.
func (c *call) planLabels(to []string, preview string) labels {
	return c.labels(preview != "" && c.endpoint.returnsUntrusted(), preview != "" || len(to) > 0)
}

// No vocabulary for trust is ratified, so results carry both that are in use.
var labelMeta = func() map[labels][]byte {
	meta := map[labels][]byte{}
	for untrusted, integrity := range map[bool]string{false: "trusted", true: "untrusted"} {
		for private, confidentiality := range map[bool]string{false: "public", true: "private"} {
			meta[labels{untrusted, private}] = fmt.Appendf(nil,
				`"io.modelcontextprotocol/trust-annotations":{"untrusted":%t,"sensitive":%t},"ifc":{"integrity":%q,"confidentiality":%q}`,
				untrusted, private, integrity, confidentiality)
		}
	}
	return meta
}()

// meta returns l as members of a result's _meta.
func (l labels) meta() []byte { return labelMeta[l] }

// recordExposure notes what the caller is about to be handed. If that fails, it must not leave.
func (c *call) recordExposure(ctx context.Context, l labels) error {
	if l == (labels{}) {
		return nil
	}
	reading := state.Reading{
		Time: c.service.now(), Call: c.record.Call, Tool: c.record.Tool, About: about(c.record.Args),
		Untrusted: l.untrusted, Private: l.private,
	}
	if err := c.service.store.Expose(context.WithoutCancel(ctx), c.Key, reading); err != nil {
		return unavailable(err)
	}
	return nil
}

// about names what was read, for a later prompt, by the first closed argument.
func about(args []audit.Arg) string {
	for _, arg := range args {
		if arg.Value != "" && len(arg.Path)+len(arg.Value) <= 80 && !strings.ContainsAny(arg.Value, " \n") {
			return arg.Path + "=" + arg.Value
		}
	}
	return ""
}

// loadExposure puts what the caller had been handed into the record of a changing call.
func (c *call) loadExposure(ctx context.Context) error {
	if c.endpoint.effect == effect.Read {
		return nil
	}
	err := c.service.store.Update(ctx, c.Key, func(e state.Exposure, _ []byte) ([]byte, error) {
		x := &audit.Exposure{Untrusted: len(e.Untrusted) > 0, Private: len(e.Private) > 0}
		for _, r := range slices.Concat(e.Untrusted, e.Private) {
			if !slices.Contains(x.Calls, r.Call) {
				x.Calls = append(x.Calls, r.Call)
			}
		}
		c.record.Exposure = x
		return nil, nil
	})
	if err != nil {
		return unavailable(err)
	}
	return nil
}
