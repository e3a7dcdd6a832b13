package schema

import (
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// Output is the plan for one type of result. It is safe for concurrent use.
type Output struct {
	root         *node
	schema       jsontext.Value
	untrusted    bool
	serverFields []string
	optOuts      []string
}

// NewOutput inspects t, which must be an object in JSON. It returns a plan, or
// every problem that it finds.
func NewOutput(t reflect.Type) (*Output, []Problem) {
	var c compiler
	root := c.compile(t, place{})
	if n := root.target(); n.kind != kindInvalid && n.jsonType() != "object" {
		return nil, []Problem{{Text: "the result is a " + t.String() + ", and clients expect an object", Fix: "make it a field of a struct"}}
	}
	if c.problems != nil {
		return nil, c.problems
	}
	return &Output{root, publish(root, false), c.untrusted, c.serverFields, c.optOuts}, nil
}

// Schema returns the JSON Schema of the result. Callers must not change it.
func (o *Output) Schema() jsontext.Value { return o.schema }

// Untrusted reports whether a result can hold untrusted text.
func (o *Output) Untrusted() bool { return o.untrusted }

// ServerFields lists the paths that are tagged from:"server".
func (o *Output) ServerFields() []string { return slices.Clone(o.serverFields) }

// OptOuts lists the tags that switch off a default, each as "TAG on field.path: reason".
func (o *Output) OptOuts() []string { return slices.Clone(o.optOuts) }

// Encode checks v against its rules and appends it to dst as JSON that matches
// the schema, with every string cleaned. It reports whether it wrote an Untrusted.
//
// It appends at most limit bytes: it cuts the longest untrusted strings, and if
// that is not enough returns [ErrTooLarge]. Other errors give a path and a rule,
// never a value. With an error it returns dst as it was.
func (o *Output) Encode(dst []byte, v reflect.Value, c sanitize.Cleaner, limit int) (json []byte, untrusted bool, err error) {
	e := encoder{buf: dst, start: len(dst), cleaner: c, limit: limit}
	if err := e.value(o.root, v); err != nil {
		return dst, false, err
	}
	if !e.fit() {
		return dst, false, ErrTooLarge
	}
	return e.buf, e.wrapped, nil
}

func appendOpening(dst []byte, source string) []byte {
	dst = AppendString(append(dst, `{"source":`...), source)
	return append(dst, `,"untrusted":`...)
}
