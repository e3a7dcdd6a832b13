package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
)

var (
	errNoSuchTool     = errors.New(`the server has no such tool; "explain" lists them`)
	errNoDestinations = errors.New("only a Fetch or Send tool has destinations")
)

// configure returns a copy of defined, with the operator's settings and waivers.
func (c *Catalog) configure(defined *Endpoint) (*Endpoint, error) {
	e := new(*defined)
	var problems []error
	if err := e.apply(c.config.Tools[e.Label()]); err != nil {
		problems = append(problems, c.config.Errorf("tools."+e.Label(), "%w", err))
	}
	e.Waivers = map[string]Waiver{}
	for i, w := range c.config.Waivers {
		if w.Tool != e.Label() {
			continue
		}
		if err := e.waive(w); err != nil {
			problems = append(problems, c.config.Errorf(config.WaiverKey(i), "%s: %w", w.Tool, err))
		}
	}
	return e, errors.Join(problems...)
}

// apply lays t over e. A setting that could have no effect is an error.
func (e *Endpoint) apply(t config.Tool) error {
	switch {
	case t.Destinations != nil && !e.Effect.Outbound():
		return errNoDestinations
	case t.Page != nil && !e.Effect.Risky():
		return errors.New("nobody approves a Read or Draft tool, so it has no page")
	case t.Grant != nil && *t.Grant && e.Grantable() == "":
		return errors.New("only a Write or Fetch tool can be granted")
	case t.Group != nil && (e.Effect != effect.Write || *t.Group != "" && !ValidName(*t.Group)):
		return errors.New("only a Write tool has a group, named with letters, digits, '_' and '-'")
	}
	e.PageOnly = t.Page != nil && *t.Page
	e.NoGrant = t.Grant != nil && !*t.Grant
	if t.Rate != nil {
		e.Rate = *t.Rate
	}
	if t.Group != nil {
		e.Group = *t.Group
	}
	if t.LastingGrant != nil {
		e.LastingGrant = strings.TrimSpace(*t.LastingGrant)
	} else if e.NoGrant {
		e.LastingGrant = ""
	}
	if t.Destinations != nil {
		e.AnyDestination = ""
		if err := e.setDestinations(*t.Destinations); err != nil {
			return err
		}
	}
	trusted := t.TrustedURLs
	switch {
	case trusted != nil:
	case e.PageOnly: // the operator wants every call to be seen
		trusted = new(map[string]string)
	default: // the author's, less those that the operator's destinations leave out
		trusted = new(maps.Clone(e.TrustedURLs))
		maps.DeleteFunc(*trusted, func(prefix, _ string) bool {
			_, host, _ := destination.NewPrefix(prefix)
			return !e.Allowed.Allows(host)
		})
	}
	return errors.Join(e.checkLasting(), e.setTrustedURLs(*trusted))
}

// waive adds w to e, unless a hijacked model could then send data where it likes.
func (e *Endpoint) waive(w config.Waiver) error {
	to, err := destination.NewList(w.Destinations)
	if err != nil {
		return err
	}
	if len(w.Destinations) == 0 {
		to = e.Allowed
	}
	_, repeated := e.Waivers[w.Client]
	switch {
	case !e.Effect.Risky():
		return errors.New("a Read or Draft tool needs no approval, so there is none to waive")
	case repeated:
		return errors.New("this client has a waiver for this tool already")
	case !e.Effect.Outbound() && len(w.Destinations) > 0:
		return errNoDestinations
	case e.Effect.Outbound() && !to.Exact():
		return errors.New("unsafe waiver: a Fetch or Send needs exact hosts or addresses; list them in the waiver's destinations")
	}
	e.Waivers[w.Client] = Waiver{w.PerDay, to, w.Reason}
	return nil
}

// checkWaiver judges what depends on the other endpoints.
func (c *Catalog) checkWaiver(w config.Waiver) error {
	waived, ok := c.entries[w.Tool]
	if !ok {
		return errNoSuchTool
	}
	for _, e := range c.Served() {
		if waived.Effect == effect.Destroy && e.ReturnsUntrusted() {
			return fmt.Errorf("unsafe waiver: a Destroy cannot be waived on a server that returns untrusted text, as %s does", e.Label())
		}
	}
	return nil
}

// AllOptOuts lists each guard that e does without, and why.
func (e *Endpoint) AllOptOuts() (list []string) {
	add := func(name, reason string) {
		if reason != "" {
			list = append(list, name+": "+strings.Join(strings.Fields(reason), " "))
		}
	}
	add("ScopeOnly", e.ScopeOnly)
	add("AnyDestination", e.AnyDestination)
	add("Public", e.Public)
	add("LastingGrant", e.LastingGrant)
	for _, prefix := range slices.Sorted(maps.Keys(e.TrustedURLs)) {
		add("TrustedURLs "+prefix, e.TrustedURLs[prefix])
	}
	list = append(list, e.OptOuts...)
	for _, client := range slices.Sorted(maps.Keys(e.Waivers)) {
		w := e.Waivers[client]
		add(fmt.Sprintf("waiver for client %q, %d a day", client, w.PerDay), w.Reason)
	}
	return list
}
