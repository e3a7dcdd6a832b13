package catalog

import (
	"context"
	"iter"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Handler is the code of a tool that has a JSON Schema in place of Go types.
// Each function gets the checked arguments.
type Handler struct {
	Authorize func(context.Context, *identity.Caller, jsontext.Value) error // nil with ScopeOnly
	To        func(jsontext.Value) []string                                 // only for Fetch and Send
	// Run returns texts, which all count as untrusted.
	Run func(context.Context, jsontext.Value) ([]string, error)
}

const outputSource = "tool output"

// untypedOutput is the output of every such tool: one untrusted text.
var untypedOutput, _ = schema.NewOutput(reflect.TypeFor[struct {
	Output struct {
		_     schema.Mark
		Value string
	} `json:"output" from:"tool output"`
}]())

// FromSchema returns the code of a tool whose input is held to inputSchema.
func FromSchema(inputSchema jsontext.Value, h Handler) Code {
	code := Code{Output: untypedOutput, Authorizes: h.Authorize != nil, Prepares: h.To != nil, OpenField: "(any)"}
	raw, err := schema.NewRaw(inputSchema)
	if err != nil {
		code.Need(false, err.Error()+"; fix: correct the schema")
		return code
	}
	code.InputSchema = inputSchema
	code.Decode = func(sent []byte) (Arguments, []schema.FieldError) {
		args, faults := raw.Check(sent)
		return untyped{h, raw, args}, faults
	}
	return code
}

type untyped struct {
	handler Handler
	schema  *schema.Raw
	args    jsontext.Value
}

func (u untyped) Leaves() iter.Seq[schema.Leaf] { return u.schema.Leaves(u.args) }

func (u untyped) Authorize(ctx context.Context, who *identity.Caller) error {
	return u.handler.Authorize(ctx, who, u.args)
}

func (u untyped) Prepare(context.Context, *identity.Caller) (Plan, error) {
	plan := Plan{Run: u.run}
	if u.handler.To != nil {
		plan.To = u.handler.To(u.args)
	}
	return plan, nil
}

func (u untyped) run(ctx context.Context) (Output, error) {
	texts, err := u.handler.Run(ctx, u.args)
	return func(dst []byte, c sanitize.Cleaner, limit int) ([]byte, bool, error) {
		const opening, closing = `{"output":`, `}`
		dst = schema.AppendUntrusted(append(dst, opening...), outputSource, texts, c, limit-len(opening+closing))
		return append(dst, closing...), true, nil
	}, err
}
