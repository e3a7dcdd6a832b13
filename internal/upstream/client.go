// Package upstream is the one MCP client. It reaches a server over stdio or
// HTTP, in the protocol of 2026-07-28 or an older one, and returns definitions
// and results exactly as they were sent.
//
// [Connect] gives one connection, to list and call. [Fetch] makes several, to
// find all that a server shows to any client.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// An Endpoint is a server to reach: a Command to start, or a URL.
type Endpoint struct {
	Name string

	Command []string
	Env     []string // the command's whole environment
	Dir     string
	Log     io.Writer // if set, gets the end of the command's standard error

	URL    string
	Header http.Header // taken to be credentials

	// Timeout bounds each of Connect, List and Call, apart from waiting for a person.
	Timeout time.Duration
}

var (
	// ErrTimeout means that the server took longer than the Endpoint's Timeout.
	ErrTimeout = errors.New("the server did not finish in time")
	// ErrUnauthorized means that the server wants a token, or another one.
	ErrUnauthorized = errors.New("the server refused access")
)

// maxPersonWait is how much longer a call may last for the sake of a person.
const maxPersonWait = 30 * time.Minute

// A Client is one connection, for one List or Call at a time. A server that
// passes a limit of time or size loses the connection.
type Client struct {
	endpoint Endpoint
	rpc      *client.Client
	hello    *mcp.InitializeResult
	process  *process // nil over HTTP

	life     context.Context
	abort    context.CancelCauseFunc
	watchdog *time.Timer
	meter    meter

	asker   Asker
	asking  sync.Mutex
	changed chan struct{} // holds a value once the server has announced a changed list
}

// A profile is the kind of client that a server sees.
type profile struct {
	capabilities mcp.ClientCapabilities
	old          bool // it speaks only the protocols before 2026-07-28
	sse          bool // over HTTP, it uses the HTTP+SSE transport
}

// Connect starts or contacts the server at e, and puts its questions to asker.
// The connection lasts until Close, or until ctx ends.
func Connect(ctx context.Context, e Endpoint, asker Asker) (*Client, error) {
	return connect(ctx, e, asker, profile{capabilities: mcp.ClientCapabilities{Elicitation: fullest.Elicitation}})
}

func connect(ctx context.Context, e Endpoint, asker Asker, p profile) (*Client, error) {
	c, err := open(ctx, e, asker, p)
	// The first message of 2026-07-28 is unknown to older servers: some on stdio
	// exit, and those on HTTP+SSE refuse the method.
	_, exited := errors.AsType[*exitError](err)
	if exited && !p.old || errors.Is(err, transport.ErrLegacySSEServer) {
		p.old = true
		p.sse = true
		return open(ctx, e, asker, p)
	}
	return c, err
}

func open(ctx context.Context, e Endpoint, asker Asker, p profile) (*Client, error) {
	c := &Client{endpoint: e, asker: asker, changed: make(chan struct{}, 1)}
	c.life, c.abort = context.WithCancelCause(ctx)
	c.watchdog = time.AfterFunc(e.Timeout, func() { c.abort(e.timedOut()) })
	if err := c.run(ctx, func(ctx context.Context) error { return c.start(ctx, p) }); err != nil {
		return nil, c.Close(err)
	}
	return c, nil
}

func (e Endpoint) timedOut() error { return fmt.Errorf("%w (%v)", ErrTimeout, e.Timeout) }

// start opens the transport and makes the handshake.
func (c *Client) start(ctx context.Context, p profile) error {
	link, err := c.link(p)
	if err != nil {
		return err
	}
	options := []client.ClientOption{client.WithClientCapabilities(p.capabilities)}
	if p.capabilities.Elicitation != nil {
		options = append(options, client.WithElicitationHandler(answerer{c}))
	}
	if p.capabilities.Roots != nil {
		options = append(options, client.WithRootsHandler(answerer{c}))
	}
	if p.old {
		options = append(options, client.WithProtocolVersion(mcp.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	c.rpc = client.NewClient(tap{link, c}, options...)
	c.rpc.OnNotification(c.notified)
	if err := c.rpc.Start(c.life); err != nil {
		return err
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "masugata", Version: "1"}
	// The second try is for a server so slow to start that mcp-go took it for an
	// old one. The third is for one that answers server/discover with old versions
	// only, as the official SDK does when it keeps sessions: mcp-go gives up there.
	for _, version := range []string{"", "", mcp.LATEST_LEGACY_PROTOCOL_VERSION} {
		hello.Params.ProtocolVersion = version
		c.hello, err = c.rpc.Initialize(ctx, hello)
		if err == nil || errors.As(err, new(*transport.Error)) {
			break
		}
	}
	return err
}

func (c *Client) link(p profile) (link transport.Interface, err error) {
	if c.endpoint.URL != "" {
		return c.dial(c.endpoint, p)
	}
	if c.process, err = startProcess(c.life, c.endpoint); err != nil {
		return nil, err
	}
	return transport.NewIO(c.metered(c.process.stdout), c.process.stdin, nil), nil
}

// run does one operation under the limits of time and size.
func (c *Client) run(ctx context.Context, operation func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.endpoint.Timeout+maxPersonWait, ErrTimeout)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	c.meter.reset()
	c.watchdog.Reset(c.endpoint.Timeout)
	defer c.watchdog.Stop()

	err := operation(ctx)
	var request *url.Error
	switch {
	case c.life.Err() != nil:
		return context.Cause(c.life)
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &request):
		return request.Err // without the URL, which may hold a key
	}
	return err
}

// Close ends the connection, and a server that was started for it. It returns
// failure, the caller's last error if any, with the server's name and last words.
func (c *Client) Close(failure error) error {
	if c.rpc != nil {
		c.rpc.Close()
	}
	if c.process != nil {
		failure = c.process.stop(failure)
		if c.endpoint.Log != nil {
			_, _ = c.endpoint.Log.Write(c.process.stderr.text)
		}
	}
	c.abort(transport.ErrTransportClosed)
	c.watchdog.Stop()
	if failure != nil {
		return fmt.Errorf("%s: %w", c.endpoint.Name, failure)
	}
	return nil
}

func (c *Client) modern() bool { return mcp.IsModernProtocol(c.hello.ProtocolVersion) }
