package gate

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Dispatcher is the [Handler] of a server. It turns each request into an
// invocation of the pipeline, and the outcome into a reply.
type Dispatcher struct {
	Pipeline  *pipeline.Pipeline
	Catalog   *catalog.Catalog
	Page      pipeline.Page // nil if this transport has none
	Telemetry *Telemetry
	ListsOnly bool // nothing can be called
}

// Serve implements Handler.
func (d *Dispatcher) Serve(ctx context.Context, r *Request) Reply {
	in := pipeline.Invocation{
		Caller: r.Caller, Name: r.Name, Person: r, Page: d.Page,
		Answer: pipeline.Answer{ID: r.State, Choice: r.choice(d.Pipeline.Desk)},
	}
	if r.progressToken != nil {
		in.Watcher = r
	}
	in.Endpoint, in.Arguments = d.find(r)
	r.addDialog(&in)

	switch {
	case r.Fault != nil || in.Endpoint != nil || lists[r.Method].member != "":
	case r.Method == mcp.MethodCompletionComplete && r.gate.completes:
	case r.Method == mcp.MethodResourcesRead:
		in.Refusal = pipeline.NotFound()
	case r.Method == mcp.MethodToolsCall:
		r.refuse(NewFault("unknown_tool", mcp.INVALID_PARAMS, "Unknown tool. tools/list has the names."))
	case r.Method == mcp.MethodPromptsGet:
		r.refuse(NewFault("unknown_prompt", mcp.INVALID_PARAMS, "Unknown prompt. prompts/list has the names."))
	default:
		r.refuse(r.checkProtocolMethod())
	}
	if r.Fault != nil {
		in.Refusal = r.refusal()
	}

	ctx, span := d.Telemetry.start(ctx, r, in.Endpoint)
	outcome := d.Pipeline.Invoke(ctx, in)
	span.end(ctx, outcome)

	switch {
	case outcome.Value != nil:
		return r.frameValue(in.Endpoint, outcome.Value, outcome.Labels)
	case outcome.Question != nil:
		return Reply{Question: outcome.Question}
	case outcome.Refusal != nil:
		return r.frameRefusal(outcome.Refusal, outcome.Labels)
	case r.Method == mcp.MethodCompletionComplete:
		return noCompletions
	case lists[r.Method].member != "":
		return Reply{Result: List(r.Method, d.Catalog.Served(), r.Caller.Scopes)}
	}
	reply, fault := r.Protocol(ctx)
	if fault != nil {
		r.refuse(fault)
		return d.Serve(ctx, r) // which records it
	}
	return reply
}

// find returns the endpoint that r names, if any, and its arguments.
func (d *Dispatcher) find(r *Request) (*catalog.Endpoint, []byte) {
	switch {
	case d.ListsOnly:
	case r.Method == mcp.MethodToolsCall:
		tool := d.Catalog.Find(catalog.Tool, r.Name)
		return tool, withoutOrderingHint(r.Arguments, tool)
	case r.Method == mcp.MethodPromptsGet:
		return d.Catalog.Find(catalog.Prompt, r.Name), r.Arguments
	case r.Method == mcp.MethodResourcesRead:
		return d.Catalog.FindResource(r.Name)
	case r.Method == mcp.MethodCompletionComplete && r.gate.completes:
		return d.findCompleter(r)
	}
	return nil, nil
}

// NotAdmitted implements Handler.
func (d *Dispatcher) NotAdmitted(rule string) {
	d.Pipeline.Audit.Count(rule)
	d.Telemetry.notAdmitted(rule)
}
