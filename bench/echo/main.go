// Command echo is the server that the benchmarks measure: an ordinary one, with
// every guard on, and with its rate and result limits raised above the load.
package main

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/bench/internal/profile"
	"github.com/masugata-dev/masugata/framework"
)

type ticket struct {
	ID       string   `json:"id" validate:"id"`
	Priority string   `json:"priority" validate:"oneof=low normal high"`
	Tags     []string `json:"tags" validate:"max=8,dive,max=64"`
	Body     string   `json:"body" validate:"max=1048576"`
}

type echoed struct {
	ID       framework.Untrusted[string]   `json:"id"`
	Priority string                        `json:"priority" validate:"oneof=low normal high"`
	Tags     framework.Untrusted[[]string] `json:"tags"`
	Body     framework.Untrusted[string]   `json:"body"`
}

func main() {
	aboveTheLoad := framework.Rate{Calls: 1_000_000, Per: time.Second}
	s := framework.New("echo", "1.0.0")
	s.Rate, s.CallsAtOnce = aboveTheLoad, 4096
	framework.Add(s, framework.Tool[ticket, echoed]{
		Name:        "echo_ticket",
		Description: "Return the support ticket it was given, unchanged, as structured output.",
		Effect:      framework.Read,
		Scopes:      []string{"tickets:read"},
		Authorize: func(_ context.Context, _ framework.Caller, in ticket) error {
			if in.ID == "someone-elses" {
				return framework.ErrNotFound
			}
			return nil
		},
		Run: func(_ context.Context, _ framework.Caller, in ticket) (echoed, error) {
			return echoed{framework.Mark(in.ID), in.Priority, framework.Mark(in.Tags), framework.Mark(in.Body)}, nil
		},
		Rate:      aboveTheLoad,
		MaxResult: 8 << 20,
	})
	// With a risky tool, the server keeps fingerprints of every call. --read-only leaves it out.
	framework.Add(s, framework.Tool[struct{}, struct{}]{
		Name:        "close_tickets",
		Description: "Close the tickets that were returned.",
		Effect:      framework.Write,
		Scopes:      []string{"tickets:write"},
		ScopeOnly:   "no ticket is stored",
		Run:         func(context.Context, framework.Caller, struct{}) (struct{}, error) { return struct{}{}, nil },
	})
	profile.Offer(s)
	framework.Main(s)
}
