package upstream

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
)

// An Asker puts a server's question to a person. It gets one at a time.
type Asker func(context.Context, mcp.ElicitationParams) mcp.ElicitationResponse

func decline(context.Context, mcp.ElicitationParams) mcp.ElicitationResponse {
	return mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionDecline}
}

// ask stops the clock while the person thinks.
func (c *Client) ask(ctx context.Context, question mcp.ElicitationParams) mcp.ElicitationResponse {
	c.asking.Lock()
	defer c.asking.Unlock()
	if c.watchdog.Stop() {
		defer c.watchdog.Reset(c.endpoint.Timeout)
	}
	return c.asker(ctx, question)
}

// An answerer answers a server's requests. It offers no roots, and has no
// method for sampling, which mcp-go therefore refuses.
type answerer struct{ client *Client }

func (a answerer) Elicit(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return &mcp.ElicitationResult{ElicitationResponse: a.client.ask(ctx, request.Params)}, nil
}

func (answerer) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return &mcp.ListRootsResult{}, nil
}
