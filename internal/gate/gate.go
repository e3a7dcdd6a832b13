// Package gate stands between a transport and the pipeline. It reads each
// message once, under a budget, finds out who sent it, and encodes the reply
// once, in the same way on stdio and HTTP and for every protocol version.
//
// The handshake, discovery and ping are answered by mcp-go. Calls go to the
// pipeline (dispatch.go) with their arguments still the bytes that were sent:
// mcp-go would decode those several times over, and not strictly.
package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/masugata-dev/masugata/internal/quota"
)

// A Handler answers what gets through the gate.
type Handler interface {
	// Serve answers one request of a signed-in caller. That includes those
	// the gate found fault with, so that they are charged and audited too.
	Serve(context.Context, *Request) Reply
	// NotAdmitted notes a request that was refused before sign-in.
	NotAdmitted(rule string)
}

// Options describe the server behind a gate.
type Options struct {
	Name, Version, Instructions string
	Resources, Prompts          bool // whether it has any
	Completions                 bool
	MessageBytes                int // the most that one message may have
}

// A Gate serves one Handler on any number of transports.
type Gate struct {
	handler    Handler
	protocol   *server.MCPServer // has no tools, so nothing reaches one around the pipeline
	serverInfo []byte            // as a member of _meta
	maxMessage int
	completes  bool
	held       quota.Pool[holder] // bytes in flight

	stopping context.Context // ends when Stop is called
	stop     context.CancelFunc
	active   sync.WaitGroup

	mu        sync.Mutex
	running   map[exchange][]*Request
	questions map[exchange]chan<- *Answer
}

// An exchange names a request among those of its own peer, so that nobody can
// cancel or answer another's.
type exchange struct{ caller, client, session, id string }

// New returns a gate in front of h.
func New(h Handler, o Options) (*Gate, error) {
	options := []server.ServerOption{server.WithInstructions(o.Instructions), server.WithToolCapabilities(false)}
	if o.Resources {
		options = append(options, server.WithResourceCapabilities(false, false))
	}
	if o.Prompts {
		options = append(options, server.WithPromptCapabilities(false))
	}
	if o.Completions {
		options = append(options, server.WithCompletions())
	}
	info, err := json.Marshal(map[string]mcp.Implementation{mcp.MetaKeyServerInfo: {Name: o.Name, Version: o.Version}})
	if err != nil {
		return nil, err
	}
	g := &Gate{
		handler:    h,
		protocol:   server.NewMCPServer(o.Name, o.Version, options...),
		serverInfo: members(info),
		maxMessage: o.MessageBytes,
		completes:  o.Completions,
		running:    map[exchange][]*Request{},
		questions:  map[exchange]chan<- *Answer{},
	}
	g.stopping, g.stop = context.WithCancel(context.Background())
	return g, nil
}

// Stopping reports whether Stop was called.
func (g *Gate) Stopping() bool { return g.stopping.Err() != nil }

// Stop refuses new requests and ends the waits for a person. It gives running
// calls the grace period to finish, then cancels those that change nothing, and
// returns once each has had its reply.
func (g *Gate) Stop(grace time.Duration) {
	g.mu.Lock()
	g.stop()
	g.mu.Unlock()
	late := time.AfterFunc(grace, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, requests := range g.running {
			for _, r := range requests {
				r.cancel(nil)
			}
		}
	})
	defer late.Stop()
	g.active.Wait()
}

// errWithdrawn is the cause when the client itself cancels a request.
var errWithdrawn = errors.New("the client cancelled the request")

// begin makes r known to cancellation and to Stop. Pair it with end.
func (g *Gate) begin(ctx context.Context, r *Request) context.Context {
	ctx, r.cancel = context.WithCancelCause(ctx)
	key := r.exchange(r.id)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.Stopping() {
		r.refuse(stopping())
		return ctx
	}
	r.begun = true
	g.running[key] = append(g.running[key], r)
	g.active.Add(1)
	return ctx
}

func (g *Gate) end(r *Request) {
	r.cancel(nil)
	if !r.begun {
		return
	}
	defer g.active.Done()
	key := r.exchange(r.id)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running[key] = slices.DeleteFunc(g.running[key], func(other *Request) bool { return other == r })
	if len(g.running[key]) == 0 {
		delete(g.running, key)
	}
}

// notice handles a message that gets no reply: a notification, or the client's
// answer to a question of ours.
func (g *Gate) notice(m *Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch m.Method {
	case mcp.MethodNotificationCancelled:
		// With no session, two programs of one user can pick the same id.
		// It is then unknown which is meant, and neither is cancelled.
		if meant := g.running[m.exchange(m.cancels)]; len(meant) == 1 {
			meant[0].cancel(errWithdrawn)
		}
	case "":
		if waiting := g.questions[m.exchange(m.id)]; waiting != nil {
			delete(g.questions, m.exchange(m.id))
			waiting <- m.Answer
		}
	}
}
