package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// Telemetry reports to OpenTelemetry's global providers. It never reports an
// argument, a caller, or a name that the server does not define.
type Telemetry struct {
	tracer   trace.Tracer
	calls    metric.Int64Counter
	duration metric.Float64Histogram
}

// NewTelemetry makes the instruments.
func NewTelemetry() (*Telemetry, error) {
	const scope = "github.com/masugata-dev/masugata"
	meter := otel.Meter(scope)
	calls, callsErr := meter.Int64Counter("masugata.calls", metric.WithDescription("Requests, by tool and decision."))
	duration, durationErr := meter.Float64Histogram("masugata.call.duration", metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.025, 0.1, 0.5, 1, 5, 30))
	return &Telemetry{otel.Tracer(scope), calls, duration}, errors.Join(callsErr, durationErr)
}

// A span covers one request.
type span struct {
	*Telemetry
	trace.Span
	method, tool string
	began        time.Time
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

func (t *Telemetry) start(ctx context.Context, r *Request, e *catalog.Endpoint) (context.Context, span) {
	if r.TraceParent != "" {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": r.TraceParent, "tracestate": r.TraceState})
	}
	s := span{Telemetry: t, method: "other", began: time.Now()}
	if e != nil {
		s.tool = e.Name
	}
	if e != nil || lists[r.Method].member != "" || r.Method == mcp.MethodToolsCall {
		s.method = string(r.Method)
	}
	ctx, s.Span = t.tracer.Start(ctx, s.method, serverSpan...)
	return ctx, s
}

func (s span) end(ctx context.Context, o pipeline.Outcome) {
	defer s.End()
	if !s.IsRecording() && !s.calls.Enabled(ctx) {
		return
	}
	attributes := []attribute.KeyValue{
		attribute.String("mcp.method.name", s.method),
		attribute.String("gen_ai.tool.name", s.tool),
		attribute.String("masugata.decision", cmp.Or(o.Decision, audit.DecisionAllowed)),
		attribute.String("masugata.rule", o.Rule),
		attribute.String("masugata.outcome", o.Ending),
	}
	set := metric.WithAttributes(attributes...)
	s.calls.Add(ctx, 1, set)
	s.duration.Record(ctx, time.Since(s.began).Seconds(), set)
	if s.tool != "" {
		s.SetName(s.method + " " + s.tool)
	}
	s.SetAttributes(append(attributes, attribute.String("masugata.call", o.Call))...)
	if o.Ending != "" && o.Ending != audit.OutcomeOK {
		s.SetStatus(codes.Error, o.Ending)
	}
}

// notAdmitted counts a request that was refused before sign-in.
func (t *Telemetry) notAdmitted(rule string) {
	t.calls.Add(context.Background(), 1, metric.WithAttributes(
		attribute.String("masugata.decision", audit.DecisionRefused), attribute.String("masugata.rule", rule)))
}
