package framework

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// An Adopted is a tool written for plain mcp-go, with what the pipeline must
// know about it. The fields that [Tool] also has mean the same here.
//
// Its input schema is enforced, and its annotations are replaced. Its whole
// output is untrusted: the model gets {"output": {"source": …, "untrusted": TEXT}}.
type Adopted struct {
	Tool    mcp.Tool
	Handler server.ToolHandlerFunc

	Effect    Effect
	Scopes    []string
	Authorize func(context.Context, Caller, mcp.CallToolRequest) error
	ScopeOnly string

	// To says where a call of a Fetch or Send tool goes, as Plan.To does.
	To             func(mcp.CallToolRequest) []string
	Destinations   []string
	AnyDestination string

	Attaches  []string
	Rate      Rate
	Timeout   time.Duration
	MaxResult int
}

// Adopt puts an existing mcp-go tool behind the pipeline. Its problems, if any,
// are reported when the server starts.
func Adopt(s *Server, a Adopted) {
	s.add(catalog.Spec{
		Kind: catalog.Tool, Name: a.Tool.Name, Title: cmp.Or(a.Tool.Title, a.Tool.Annotations.Title), Description: a.Tool.Description,
		Effect: effect.Effect(a.Effect), Scopes: a.Scopes, ScopeOnly: a.ScopeOnly, Destinations: a.Destinations, AnyDestination: a.AnyDestination,
		Attaches: a.Attaches, Rate: config.Rate(a.Rate), Timeout: a.Timeout, MaxResult: a.MaxResult,
	}, a.code())
}

func (a Adopted) code() catalog.Code {
	handler := catalog.Handler{Run: a.run}
	if a.Authorize != nil {
		handler.Authorize = func(ctx context.Context, who *identity.Caller, args jsontext.Value) error {
			return a.Authorize(ctx, newCaller(who), a.request(args))
		}
	}
	if a.To != nil {
		handler.To = func(args jsontext.Value) []string { return a.To(a.request(args)) }
	}
	// The schema is in one of two fields, and the tool's wire form has the right one.
	var tool struct{ InputSchema stdjson.RawMessage }
	err := recode(a.Tool, &tool)

	code := catalog.FromSchema(jsontext.Value(tool.InputSchema), handler)
	code.OptOuts = []string{"Adopt: its input is bounded only by its own schema and the size of a message"}
	code.Need(err == nil, fmt.Sprintf("the tool does not encode: %v; fix: correct the schema", err))
	code.Need(a.Handler != nil, "no Handler; fix: pass the function that you gave to AddTool")
	code.Need((a.To != nil) == effect.Effect(a.Effect).Outbound(), "Fetch and Send, and only they, need To; fix: return the address or URL from the arguments")
	code.Need(len(mcp.ExtractParamHeaderBindings(&a.Tool)) == 0, "the gate does not check arguments that are mirrored in headers; fix: drop x-mcp-header")
	return code
}

// recode reads one of mcp-go's values by its wire form.
func recode[From, To any](from From, to *To) error {
	encoded, err := stdjson.Marshal(from)
	if err != nil {
		return err
	}
	return stdjson.Unmarshal(encoded, to)
}

// request decodes afresh for each function, so that none can change what the next one gets.
func (a Adopted) request(args jsontext.Value) (r mcp.CallToolRequest) {
	r.Method = string(mcp.MethodToolsCall)
	r.Params.Name, r.Params.RawArguments = a.Tool.Name, stdjson.RawMessage(args.Clone())
	_ = json.Unmarshal(args, &r.Params.Arguments, exactIntegers) // args has passed a stricter check
	return r
}

// exactIntegers decodes an integer that a float64 would round as an int or a json.Number.
// The handler must not act on another id than the one that was approved.
var exactIntegers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *any) error {
	if dec.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	raw, err := dec.ReadValue()
	f, _ := strconv.ParseFloat(string(raw), 64)
	n, notInt := strconv.Atoi(string(raw))
	switch {
	case math.Abs(f) < 1<<53 || bytes.ContainsAny(raw, ".eE"):
		*v = f
	case notInt == nil:
		*v = n
	default:
		*v = stdjson.Number(raw)
	}
	return err
}))

func (a Adopted) run(ctx context.Context, args jsontext.Value) ([]string, error) {
	result, err := a.Handler(ctx, a.request(args))
	if err != nil {
		return nil, err
	}
	if result == nil || len(result.InputRequests) > 0 {
		return nil, errors.New("the handler returned no result; an adopted tool cannot ask the client for input")
	}
	var texts []string
	for _, content := range result.Content {
		text, err := adoptContent(ctx, content)
		if err != nil {
			return nil, err
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	if result.StructuredContent != nil {
		structured, err := stdjson.Marshal(result.StructuredContent)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(texts, string(structured)) {
			texts = append(texts, string(structured))
		}
	}
	if result.IsError {
		return nil, Errorf("The tool reported an error: %s", pipeline.Blocks(texts))
	}
	return texts, nil
}

// adoptContent returns the text of one content block, or attaches it.
func adoptContent(ctx context.Context, content mcp.Content) (string, error) {
	// Blocks come as values and as pointers, so read their wire form.
	var block struct {
		Text, Data, MIMEType, URI string
		Resource                  struct{ Text, Blob, MIMEType string }
	}
	err := recode(content, &block)
	blob := cmp.Or(block.Data, block.Resource.Blob)
	if err != nil || blob == "" {
		return cmp.Or(block.Text, block.Resource.Text, block.URI), err
	}
	data, err := base64.StdEncoding.DecodeString(blob)
	if err != nil {
		return "", err
	}
	return "", Attach(ctx, cmp.Or(block.MIMEType, block.Resource.MIMEType), data)
}
