package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/internal/upstream"
	"github.com/masugata-dev/masugata/lint"
)

// serversAtOnce is how many of a config's servers are read side by side.
const serversAtOnce = 4

// servers returns the definitions of every server in s, or fails.
func (r *reach) servers(s source) ([]lint.Server, error) {
	switch {
	case s.saved != nil:
		return []lint.Server{lint.Server(s.saved.Definitions)}, nil
	case s.live != nil:
		got := r.fetch([]upstream.Endpoint{*s.live})[0]
		return []lint.Server{lint.Server(got.Definitions)}, liveHint(got.err)
	}
	members, failures := r.members(s.config, nil)
	var servers []lint.Server
	for _, m := range members {
		if m.Live != nil {
			servers = append(servers, *m.Live)
		}
	}
	return servers, join(failures)
}

// members fetches the definitions of a config's servers, if --connect and the
// policy allow it. A server that fails does not stop the others.
func (r *reach) members(servers []clientconfig.Server, policy *clientconfig.Policy) (members []clientconfig.Member, failures []error) {
	members = make([]clientconfig.Member, len(servers))
	var started []int
	for i, s := range servers {
		members[i].Server = s
		if r.Connect && r.starts(s) && policy.Allows(s) {
			started = append(started, i)
		}
	}
	var budget upstream.Budget
	for batch := range slices.Chunk(started, serversAtOnce) {
		var reached []*clientconfig.Member
		var endpoints []upstream.Endpoint
		for _, i := range batch {
			e, err := r.endpoint(servers[i])
			if err != nil {
				failures = append(failures, liveHint(err))
				continue
			}
			reached = append(reached, &members[i])
			endpoints = append(endpoints, e)
		}
		for i, got := range r.fetch(endpoints) {
			if got.err != nil {
				failures = append(failures, liveHint(got.err))
				continue
			}
			if err := budget.Spend(got.Definitions); err != nil {
				err = fmt.Errorf("%s and the servers after it were not judged: %w", got.Name, err)
				return members, append(failures, withHint(err, "take them one by one, with --server"))
			}
			reached[i].Live = new(lint.Server(got.Definitions))
		}
	}
	return members, failures
}

type fetched struct {
	upstream.Survey
	err error
}

// fetch reads live servers side by side. After an interrupt it starts no other.
func (r *reach) fetch(endpoints []upstream.Endpoint) []fetched {
	ctx, stop := interruptible()
	defer stop()
	results := make([]fetched, len(endpoints))
	var running sync.WaitGroup
	for i, e := range endpoints {
		if r.interrupted != nil {
			results[i].err = fmt.Errorf("%s: %w", e.Name, r.interrupted)
			continue
		}
		running.Go(func() { results[i].Survey, results[i].err = upstream.Fetch(ctx, e) })
	}
	running.Wait()
	if ctx.Err() != nil {
		r.interrupted = context.Cause(ctx)
	}
	for _, got := range results {
		if got.Refusal != nil {
			notice("a client with all capabilities, or one with none, could not connect, so what it would see was not read: %v", got.Refusal)
		}
	}
	return results
}

// interruptible returns a context that an interrupt ends, so that a server
// which was started is also stopped.
func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

// liveHint adds advice to an error from a live server.
func liveHint(err error) error {
	hint := "check that the command or URL is that of a working MCP server"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, upstream.ErrTimeout):
		hint = "allow more time with --timeout, and check that the server speaks MCP"
	case errors.Is(err, upstream.ErrUnauthorized):
		hint = "give a token that the server accepts: in --token-file or " + tokenVariable + ", or in the entry of a config's server"
	case errors.Is(err, upstream.ErrCleartext):
		hint = "use an https URL"
	case errors.Is(err, upstream.ErrRedirect):
		hint = "if you trust that address, give it as the target"
	case errors.Is(err, clientconfig.ErrVariable):
		hint = "if this server may have it, set the variable and name it with --env"
	}
	return withHint(err, hint)
}
