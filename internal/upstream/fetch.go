package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// How long a server must be quiet before its lists count as whole. Servers add
	// tools for the capabilities that a client has, so the fullest one waits longest.
	quietForFullest = 600 * time.Millisecond
	quietForBarest  = 100 * time.Millisecond
	maxRounds       = 10

	// undeclaredWait is for servers that never answer a method they do not have.
	undeclaredWait = 2 * time.Second
)

// fullest is every capability that a client can declare.
var fullest = mcp.ClientCapabilities{
	Elicitation: &mcp.ElicitationCapability{Form: &struct{}{}, URL: &struct{}{}},
	Sampling:    &mcp.SamplingCapability{Context: &struct{}{}, Tools: &struct{}{}},
	Roots: &struct {
		ListChanged bool `json:"listChanged,omitempty"`
	}{ListChanged: true},
	Tasks: &mcp.TasksCapability{List: &struct{}{}, Cancel: &struct{}{}, Requests: &mcp.TaskRequestsCapability{
		Sampling: &struct {
			CreateMessage *struct{} `json:"createMessage,omitempty"`
		}{&struct{}{}},
		Elicitation: &struct {
			Create *struct{} `json:"create,omitempty"`
		}{&struct{}{}},
	}},
	Extensions: map[string]any{
		"io.modelcontextprotocol/ui":                               map[string][]string{"mimeTypes": {"text/html;profile=mcp-app"}},
		"io.modelcontextprotocol/tasks":                            struct{}{},
		"io.modelcontextprotocol/skills":                           struct{}{},
		"io.modelcontextprotocol/events":                           struct{}{},
		"io.modelcontextprotocol/oauth-client-credentials":         struct{}{},
		"io.modelcontextprotocol/enterprise-managed-authorization": struct{}{},
	},
}

// A Survey is all that a server showed to several kinds of client.
type Survey struct {
	Definitions
	// Refusal says why one kind of client could not connect, while another could.
	Refusal error

	known        map[Kind]set
	instructions []string
	budget       Budget
}

// Fetch returns all that the server at e shows to a model. That can depend on
// the client, so Fetch connects with every capability and then with none, and
// does each again in the old protocol if the server spoke the new one. The
// endpoint's Timeout bounds each connection.
func Fetch(ctx context.Context, e Endpoint) (Survey, error) {
	s := Survey{Definitions: Definitions{Name: e.Name}, known: map[Kind]set{tools: {}, prompts: {}, resources: {}}}
	for _, capabilities := range []mcp.ClientCapabilities{fullest, {}} {
		modern, err := s.visit(ctx, e, profile{capabilities: capabilities})
		if refusal, ok := errors.AsType[refusedError](err); ok && s.Refusal == nil {
			s.Refusal = refusal.error
			continue
		}
		if err != nil {
			return Survey{}, err
		}
		if !modern {
			continue
		}
		// A server is free to speak only the new protocol.
		_, err = s.visit(ctx, e, profile{capabilities: capabilities, old: true})
		if err != nil && !errors.As(err, new(refusedError)) {
			return Survey{}, err
		}
	}
	s.Instructions = strings.Join(s.instructions, "\n\n")
	return s, nil
}

// A refusedError means that a handshake failed within the limits.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

// visit adds what one kind of client sees, and reports whether the new protocol was spoken.
func (s *Survey) visit(ctx context.Context, e Endpoint, p profile) (modern bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, e.Timeout+quietForFullest, e.timedOut())
	defer cancel()
	c, err := connect(ctx, e, decline, p)
	switch {
	case err == nil:
	case ctx.Err() != nil, errors.Is(err, ErrTimeout), errors.Is(err, errLimit):
		return false, err
	default:
		return false, refusedError{err}
	}
	quiet := quietForBarest
	if p.capabilities.Roots != nil {
		quiet = quietForFullest
	}
	err = s.addSettled(ctx, c, quiet)
	if err == nil {
		err = s.addUndeclared(ctx, c)
	}
	return c.modern(), c.Close(err)
}

// addSettled reads the lists until they have stopped growing. Not every change
// is announced, so they are read once more after a quiet time.
func (s *Survey) addSettled(ctx context.Context, c *Client, quiet time.Duration) error {
	names := map[string]bool{}
	waited := !c.mayChange()
	var deadline time.Time
	for round := 1; ; round++ {
		d, err := c.List(ctx)
		if err == nil {
			err = s.add(d)
		}
		if err != nil {
			return err
		}
		// Resources are left out of this count: they change with a server's data.
		before := len(names)
		for _, definition := range slices.Concat(d.Tools, d.Prompts) {
			names[Name(definition)] = true
		}
		grew := round > 1 && len(names) > before
		switch {
		case waited && !grew:
			return nil
		case round >= maxRounds && grew:
			return fmt.Errorf("the lists still grow after the limit of %d readings", maxRounds)
		case round == 1 || grew:
			deadline = time.Now().Add(quiet)
		}
		changed := c.changed
		if round >= maxRounds/2 {
			changed = nil // a server that announces changes without end is only polled
		}
		select {
		case <-changed:
			waited = false
		case <-time.After(time.Until(deadline)):
			waited = true
		case <-c.life.Done():
			return context.Cause(c.life)
		}
	}
}

// mayChange reports whether the lists may change on this connection. In the new
// protocol there is no session for a server to set up.
func (c *Client) mayChange() bool {
	can := c.hello.Capabilities
	return !c.modern() || can.Tools != nil && can.Tools.ListChanged ||
		can.Prompts != nil && can.Prompts.ListChanged || can.Resources != nil && can.Resources.ListChanged
}

func (c *Client) notified(n mcp.JSONRPCNotification) {
	if strings.HasSuffix(n.Method, "/list_changed") {
		select {
		case c.changed <- struct{}{}:
		default:
		}
	}
}

// addUndeclared adds the lists that the server serves without declaring them.
// An honest server may answer these requests with any error, or by exiting, so
// they come last.
func (s *Survey) addUndeclared(ctx context.Context, c *Client) error {
	return c.run(ctx, func(ctx context.Context) error {
		for _, k := range Kinds {
			if k == tools || c.declares(k) {
				continue
			}
			brief, cancel := context.WithTimeout(ctx, undeclaredWait)
			first, err := c.page(brief, k, nil)
			cancel()
			if errors.Is(err, errNoList) {
				continue
			}
			var d Definitions
			if err == nil {
				*d.Of(k), err = c.readOn(ctx, k, first)
			}
			if err := cmp.Or(err, s.add(d)); err != nil {
				return fmt.Errorf("listing %s: %w", k, err)
			}
		}
		return nil
	})
}

// add keeps those of d's definitions that are new.
func (s *Survey) add(d Definitions) error {
	if d.Instructions == "" || slices.Contains(s.instructions, d.Instructions) {
		d.Instructions = ""
	} else {
		s.instructions = append(s.instructions, d.Instructions)
	}
	for k, known := range s.known {
		*d.Of(k) = known.add(*d.Of(k))
		*s.Of(k) = append(*s.Of(k), *d.Of(k)...)
	}
	return s.budget.Spend(d)
}
