package framework

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/state"
)

// explain prints what is served and how it is guarded, for a reviewer.
func (s *Server) explain(w io.Writer, p *policy, stateDir string) error {
	handles, err := s.handleOptOuts(stateDir)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tEFFECT\tSCOPE\tRATE\tAPPROVAL\tDESTINATIONS")
	var optOuts, vouched, off []string
	for _, e := range p.endpoints {
		destinations := strings.Join(e.destinations, " ")
		if e.allowed.Any {
			destinations = "any"
		} else if e.effect.Outbound() && destinations == "" {
			destinations = "none"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			e.label(), e.effect, strings.Join(e.scopes, " "), config.Rate(e.rate), e.approval(), cmp.Or(destinations, "-"))
		for _, optOut := range e.optOuts() {
			optOuts = append(optOuts, e.label()+"\t"+optOut)
		}
		if fields := e.output.ServerFields(); len(fields) > 0 {
			vouched = append(vouched, e.label()+"\t"+strings.Join(fields, ", "))
		}
	}
	for _, e := range s.endpoints {
		if !slices.ContainsFunc(p.endpoints, func(served *endpoint) bool { return served.label() == e.label() }) {
			off = append(off, e.label())
		}
	}
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(table, "\n%s\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Opt-outs:", optOuts)
	section("Opt-outs of guarded handles:", handles)
	section(`Output that the server vouches for (from:"server"):`, vouched)
	section("Switched off:", off)
	a := p.config.Approval
	fmt.Fprintf(table, "\nEach caller may make %s requests in all. An approval lasts %s; a grant %s or %d calls.\n",
		p.config.Limits.Rate, a.Expires, a.GrantFor, a.GrantCalls)
	return table.Flush()
}

// handleOptOuts lists those of the handles that exist by now, and of those that
// Open made when the server last started.
func (s *Server) handleOptOuts(stateDir string) ([]string, error) {
	list := permit.OptOuts()
	if s.Open == nil {
		return list, nil
	}
	stateDir, err := s.stateDir(stateDir)
	if err != nil {
		return nil, err
	}
	saved, started, err := state.OptOuts(stateDir)
	if !started {
		return append(list, "Those that are made in Server.Open are not known until the server has started once with this --state."), err
	}
	for _, optOut := range saved {
		if !slices.Contains(list, optOut) {
			list = append(list, sanitize.RevealLine(optOut)+" (at the last start)")
		}
	}
	return list, err
}

func (e *endpoint) approval() string {
	if !e.effect.Risky() {
		return "never"
	}
	text := "each call"
	if e.pageOnly {
		text += " on the page"
	}
	switch covers := e.grantable(); {
	case covers == "":
	case e.effect == effect.Fetch:
		text += ", or a grant for one host"
	case e.group != "":
		text += ", or a grant for " + covers
	default:
		text += ", or a grant"
	}
	return text
}

// optOuts lists each guard that e does without, and why.
func (e *endpoint) optOuts() (list []string) {
	add := func(name, reason string) {
		if reason != "" {
			list = append(list, fmt.Sprintf("%s: %s", name, strings.Join(strings.Fields(reason), " ")))
		}
	}
	add("ScopeOnly", e.scopeOnly)
	add("AnyDestination", e.anyDestination)
	add("Public", e.public)
	if e.adopted {
		add("Adopt", "its input is bounded only by its own schema and the size of a message")
	}
	for _, client := range slices.Sorted(maps.Keys(e.waivers)) {
		w := e.waivers[client]
		add(fmt.Sprintf("waiver for client %q, %d a day", client, w.perDay), w.reason)
	}
	return list
}
