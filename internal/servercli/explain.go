package servercli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/state"
)

// explain prints what is served and how it is guarded, for a reviewer.
func (c *command) explain(w io.Writer, settings *config.Config, served *catalog.Catalog) error {
	handles, err := c.handleOptOuts()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tEFFECT\tSCOPE\tRATE\tAPPROVAL\tDESTINATIONS")
	var optOuts, vouched, off, downloads []string
	for _, e := range served.Served() {
		destinations := strings.Join(e.Destinations, " ")
		if e.Allowed.Any {
			destinations = "any"
		} else if e.Effect.Outbound() && destinations == "" {
			destinations = "none"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			e.Label(), e.Effect, strings.Join(e.Scopes, " "), e.Rate, approvalOf(e), cmp.Or(destinations, "-"))
		for _, optOut := range e.AllOptOuts() {
			optOuts = append(optOuts, e.Label()+"\t"+optOut)
		}
		if e.File != "" {
			downloads = append(downloads, e.Label()+"\t"+e.File)
		}
		if fields := e.Output.ServerFields(); len(fields) > 0 {
			vouched = append(vouched, e.Label()+"\t"+strings.Join(fields, ", "))
		}
	}
	for _, e := range served.HeldBack() {
		off = append(off, e.Label())
	}
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(table, "\n%s\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Downloads, which only their caller can open, on the page:", downloads)
	section("Opt-outs:", optOuts)
	section("Opt-outs of guarded handles:", handles)
	section(`Output that the server vouches for (from:"server"):`, vouched)
	section("Each user's own token, by account:", explainAccounts(settings))
	section("Switched off:", off)
	a := settings.Approval
	fmt.Fprintf(table, "\nEach caller may make %s requests in all. An approval lasts %s; a grant %s or %d changes.\n",
		settings.Limits.Rate, a.Expires, a.GrantFor, a.GrantCalls)
	return table.Flush()
}

// handleOptOuts lists those of the handles that exist by now, and of those that
// Open made when the server last started.
func (c *command) handleOptOuts() ([]string, error) {
	list := permit.OptOuts()
	if c.server.Open == nil {
		return list, nil
	}
	stateDir, err := c.server.StateDir(c.options.State)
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

func approvalOf(e *catalog.Endpoint) string {
	if !e.Effect.Risky() {
		return "never"
	}
	text := "each call"
	if e.PageOnly {
		text += " on the page"
	}
	switch covers := e.Grantable(); {
	case covers == "":
	case e.Effect == effect.Fetch:
		text += ", or a grant for one host"
	case e.Group != "":
		text += ", or a grant for " + covers
	default:
		text += ", or a grant"
	}
	return text
}
