package upstream

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// Call calls one tool and returns its result as sent.
func (c *Client) Call(ctx context.Context, tool string, arguments jsontext.Value) (jsontext.Value, error) {
	var x exchange
	err := c.run(ctx, func(ctx context.Context) (err error) {
		// Not RawArguments: mcp-go sends those only if they equal Arguments.
		request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}}
		if c.endpoint.URL != "" && c.modern() {
			if request.Header, err = c.argumentHeaders(ctx, request.Params); err != nil {
				return err
			}
		}
		_, err = c.rpc.CallTool(x.attach(ctx), request)
		// On 2025-11-25 a server may answer: visit these pages, then call again.
		var pages mcp.URLElicitationRequiredError
		if !errors.As(err, &pages) || len(pages.Elicitations) == 0 {
			return err
		}
		for _, page := range pages.Elicitations {
			if c.ask(ctx, page).Action != mcp.ElicitationResponseActionAccept {
				return err
			}
		}
		_, err = c.rpc.CallTool(x.attach(ctx), request)
		return err
	})
	if err != nil {
		return nil, err
	}
	if safejson.Size(x.result) > MaxBytes {
		return nil, errTooLarge
	}
	return x.result, nil
}

// argumentHeaders returns the arguments that the tool's schema wants repeated
// in HTTP headers.
func (c *Client) argumentHeaders(ctx context.Context, call mcp.CallToolParams) (http.Header, error) {
	list, err := c.list(ctx, tools)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	i := slices.IndexFunc(list, func(d []byte) bool { return Name(d) == call.Name })
	if i < 0 {
		return header, nil
	}
	if err := new(Budget).Spend(Definitions{Tools: list[i : i+1]}); err != nil {
		return nil, err
	}
	if safejson.Count(list[i]).Deepest > safejson.MaxDepth {
		return nil, safejson.ErrTooDeep
	}
	var definition struct {
		InputSchema jsontext.Value `json:"inputSchema"`
	}
	if err := json.Unmarshal(list[i], &definition); err != nil {
		return nil, err
	}
	params, err := call.MarshalJSON()
	for name, value := range mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: []byte(definition.InputSchema)}, params) {
		header.Set(name, value)
	}
	return header, err
}
