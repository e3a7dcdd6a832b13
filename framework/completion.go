package framework

import (
	"context"
	"reflect"
	"slices"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Completion suggests values while a person types an argument of a [Prompt] or
// a variable of a [Resource]. It needs the scopes of that prompt or resource, and
// passes the same guards as a Read [Tool], whose fields of the same names say more.
type Completion struct {
	Authorize func(context.Context, Caller, Partial) error
	ScopeOnly string
	// Run returns the values that this caller may see, best first. The client gets
	// the first 100, less those that cleaning would change.
	Run func(context.Context, Caller, Partial) ([]string, error)

	Public string
	Rate   Rate
}

// A Partial is what a person has typed so far. Only its names and lengths are
// checked, as the rules of a field are for whole values.
type Partial struct {
	// Name is the JSON name of the field that is being typed, and Value its text.
	Name  string `json:"name" validate:"max=200"`
	Value string `json:"value" validate:"max=200"`
	// Others has the fields that are filled in already.
	Others map[string]string `json:"arguments,omitzero" validate:"max=32,dive,keys,max=200,endkeys,max=1000"`
}

const maxCompletions = 100

// completions is the output of a Completion, which the gate unwraps.
type completions struct {
	Values  []Untrusted[string] `json:"values" from:"completion"`
	HasMore bool                `json:"hasMore"`
}

// addCompletion registers c, if there is one, for the prompt or resource that parent stands for.
func addCompletion[In, Out any](s *Server, kind catalog.Kind, parent *Tool[In, Out], c *Completion) {
	if c == nil {
		return
	}
	t := &Tool[Partial, completions]{
		Name: parent.Name, Description: "Suggests values.", Effect: Read, Scopes: parent.Scopes, Timeout: parent.Timeout,
		Authorize: c.Authorize, ScopeOnly: c.ScopeOnly, Public: c.Public, Rate: c.Rate,
	}
	if c.Run != nil {
		t.Run = c.run
	}
	code := t.code()
	code.Need(parent.Authorize == nil || c.Authorize != nil || c.ScopeOnly != "",
		"its "+string(kind)+" has an Authorize, so the server's ScopeOnly does not cover it; fix: give it one of the two")
	if input, _ := schema.NewInput(reflect.TypeFor[In]()); input != nil { // or else the parent has the problem
		code.Decode = onlyFields(input.Labels(), code.Decode)
	}
	s.add(t.spec(kind.Completer()), code)
}

func (c *Completion) run(ctx context.Context, who Caller, in Partial) (completions, error) {
	values, err := c.Run(ctx, who, in)
	out := completions{HasMore: len(values) > maxCompletions}
	for _, value := range values[:min(len(values), maxCompletions)] {
		out.Values = append(out.Values, Mark(value))
	}
	return out, err
}

type decoder = func(sent []byte) (catalog.Arguments, []schema.FieldError)

// onlyFields makes decode refuse a Partial that names anything but these fields.
func onlyFields(fields []schema.Label, decode decoder) decoder {
	isField := func(name string) bool {
		return slices.ContainsFunc(fields, func(f schema.Label) bool { return f.Name == name })
	}
	return func(sent []byte) (catalog.Arguments, []schema.FieldError) {
		args, faults := decode(sent)
		if len(faults) > 0 {
			return nil, faults
		}
		partial := args.(*arguments[Partial, completions]).in
		known := isField(partial.Name)
		for name := range partial.Others {
			known = known && isField(name)
		}
		if !known {
			return nil, []schema.FieldError{{Rule: "must name only arguments that are listed"}}
		}
		return args, nil
	}
}
