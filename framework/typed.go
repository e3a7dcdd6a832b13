package framework

import (
	"context"
	"errors"
	"iter"
	"reflect"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// Type parameters end in this file. The catalog and the pipeline have none.

func (t *Tool[In, Out]) spec(kind catalog.Kind) catalog.Spec {
	return catalog.Spec{
		Kind: kind, Name: t.Name, Title: t.Title, Description: t.Description,
		Effect: effect.Effect(t.Effect), Scopes: t.Scopes, Destinations: t.Destinations,
		Additive: t.Additive, Idempotent: t.Idempotent, Group: t.Group, Attaches: t.Attaches, Asks: t.Asks.definitions(),
		ScopeOnly: t.ScopeOnly, AnyDestination: t.AnyDestination, Public: t.Public,
		LastingGrant: t.LastingGrant, TrustedURLs: t.TrustedURLs,
		Rate: config.Rate(t.Rate), Timeout: t.Timeout, MaxResult: t.MaxResult,
	}
}

func (t *Tool[In, Out]) code() catalog.Code {
	code := catalog.Code{Authorizes: t.Authorize != nil, Prepares: t.Prepare != nil}
	switch t.Effect {
	case Read, Draft:
		code.Need(t.Run != nil && t.Prepare == nil, "it needs Run and no Prepare; fix: set Run, as nobody approves this effect")
	case Destroy, Fetch, Send:
		code.Need(t.Run == nil && t.Prepare != nil, "it needs Prepare and no Run; fix: set Prepare, and return the Plan that a person approves")
	default:
		code.Need((t.Run == nil) != (t.Prepare == nil), "it needs either Run or Prepare; fix: set one")
	}

	output, problems := schema.NewOutput(reflect.TypeFor[Out]())
	code.NoteTypeProblems("output", problems)
	if output != nil {
		code.Output, code.OptOuts = output, output.OptOuts()
	}
	input, problems := schema.NewInput(reflect.TypeFor[In]())
	code.NoteTypeProblems("input", problems)
	if len(problems) > 0 {
		return code
	}
	code.InputSchema, code.Validates = input.Schema(), input.CallsMethods()
	code.OpenField = input.OpenField()
	code.Decode = func(sent []byte) (catalog.Arguments, []schema.FieldError) {
		a := &arguments[In, Out]{tool: t, input: input, output: output}
		return a, input.Decode(sent, reflect.ValueOf(&a.in).Elem())
	}
	return code
}

// arguments implements catalog.Arguments for one call.
type arguments[In, Out any] struct {
	tool   *Tool[In, Out]
	input  *schema.Input
	output *schema.Output
	in     In
}

func (a *arguments[In, Out]) Leaves() iter.Seq[schema.Leaf] {
	return a.input.Leaves(reflect.ValueOf(&a.in).Elem())
}

func (a *arguments[In, Out]) Authorize(ctx context.Context, who *identity.Caller) error {
	return a.tool.Authorize(ctx, newCaller(who), a.in)
}

// Prepare gives a tool that has only Run the plan of running it.
func (a *arguments[In, Out]) Prepare(ctx context.Context, who *identity.Caller) (catalog.Plan, error) {
	if a.tool.Prepare == nil {
		return catalog.Plan{Run: func(ctx context.Context) (catalog.Output, error) {
			return a.encoder(a.tool.Run(ctx, newCaller(who), a.in))
		}}, nil
	}
	plan, err := a.tool.Prepare(ctx, newCaller(who), a.in)
	if err != nil {
		return catalog.Plan{}, err
	}
	if plan.Run == nil {
		return catalog.Plan{}, errors.New("the plan has no Run")
	}
	run := func(ctx context.Context) (catalog.Output, error) { return a.encoder(plan.Run(ctx)) }
	return catalog.Plan{To: plan.To, Summary: plan.Summary, Preview: plan.Preview, Changes: plan.Changes, Run: run}, nil
}

// encoder takes what a Run returned.
func (a *arguments[In, Out]) encoder(out Out, err error) (catalog.Output, error) {
	return func(dst []byte, c sanitize.Cleaner, limit int) ([]byte, bool, error) {
		return a.output.Encode(dst, reflect.ValueOf(&out).Elem(), c, limit)
	}, err
}
