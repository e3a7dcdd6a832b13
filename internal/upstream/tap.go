package upstream

import (
	"context"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// A tap sits under mcp-go's client and takes results before it decodes them.
// Its types would drop unknown fields, round large integers and leave out tools
// that they dislike, and each of those is a place to hide.
type tap struct {
	transport.Interface
	client *Client
}

// An exchange is the parts of one request and its answer that bypass mcp-go.
type exchange struct {
	cursor jsontext.Value // to send; mcp-go would leave out an empty one
	result jsontext.Value
}

type exchangeKey struct{}

// attach returns a context in which a request goes through x.
func (x *exchange) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

func (t tap) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	x, tapped := ctx.Value(exchangeKey{}).(*exchange)
	if tapped && x.cursor != nil {
		// From 2026-07-28 on the parameters are a map, which holds _meta.
		params, ok := request.Params.(map[string]json.RawMessage)
		if !ok {
			params = map[string]json.RawMessage{}
		}
		params["cursor"] = json.RawMessage(x.cursor)
		request.Params = params
	}
	response, err := t.Interface.SendRequest(ctx, request)
	if err != nil || response.Error != nil {
		return response, err
	}
	fields, _ := ParseObject(jsontext.Value(response.Result)) // what is no object has no fields
	if !tapped {                                              // the handshake, of whose instructions mcp-go would read only the last
		if fields.repeated != nil {
			t.client.abort(fields.repeated)
		}
		return response, fields.repeated
	}
	x.result = jsontext.Value(response.Result)
	// A request for input is for mcp-go to answer. Anything else it sees as empty.
	if Text(fields.Get("resultType")) != string(mcp.ResultTypeInputRequired) {
		response.Result = []byte(`{"content":[]}`)
		return response, nil
	}
	if fields.repeated != nil {
		return nil, fields.repeated
	}
	questions, _ := ParseObject(fields.Get("inputRequests")) // there may be none
	return response, t.client.admit(questions.count)
}

func (t tap) SetRequestHandler(handler transport.RequestHandler) {
	inner, ok := t.Interface.(transport.BidirectionalInterface)
	if !ok {
		return
	}
	inner.SetRequestHandler(func(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
		if err := t.client.admit(1); err != nil {
			return nil, nil //nolint:nilerr // The connection has ended, so there is nobody to answer.
		}
		return handler(ctx, request)
	})
}

func (t tap) SetProtocolVersion(version string) {
	if inner, ok := t.Interface.(transport.HTTPConnection); ok {
		inner.SetProtocolVersion(version)
	}
}
