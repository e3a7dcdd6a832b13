package schema

import (
	"bytes"
	"iter"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// Input is the plan for one type of arguments. It is safe for concurrent use.
type Input struct {
	root    *node
	schema  jsontext.Value
	methods bool
}

// NewInput inspects the struct type t. It returns a plan, or every problem that it finds.
func NewInput(t reflect.Type) (*Input, []Problem) {
	c := compiler{input: true}
	root := c.compile(t, place{})
	if root.kind != kindStruct && root.kind != kindInvalid {
		return nil, []Problem{{Text: "the arguments are a " + t.String() + ", not a struct of fields", Fix: "use a struct; struct{} if there are none"}}
	}
	if c.problems != nil {
		return nil, c.problems
	}
	return &Input{root, publish(root, true), c.methods}, nil
}

// Schema returns the JSON Schema of the arguments. Callers must not change it.
func (in *Input) Schema() jsontext.Value { return in.schema }

// CallsMethods reports whether Decode runs code of the author's.
func (in *Input) CallsMethods() bool { return in.methods }

// Decode checks raw and stores it in dst, an addressable value of the plan's
// type. Empty raw and null mean {}. It returns at most ten errors, and dst is of
// no use if there is one. dst shares no memory with raw or with other calls.
//
// The author's Validate and UnmarshalText methods run here, and a panic in them is not recovered.
func (in *Input) Decode(raw []byte, dst reflect.Value) []FieldError {
	dst.SetZero()
	return decode(nil, in.root, orEmpty(raw), dst)
}

func orEmpty(raw []byte) []byte {
	if trimmed := bytes.Trim(raw, " \t\r\n"); len(trimmed) == 0 || string(trimmed) == "null" {
		return []byte("{}")
	}
	return raw
}

// Leaves lists a decoded value in a fixed order. Values that differ give
// different lists. A nil pointer and an absent list, map or time give no leaf.
func (in *Input) Leaves(v reflect.Value) iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) { in.root.leaves("", v, yield) }
}

func literal(path, text string) Leaf {
	return Leaf{Path: path, Text: text, Kind: Literal, Closed: true}
}

func (n *node) leaf(path, text string) Leaf {
	if !n.kind.isString() {
		return literal(path, text)
	}
	isID := n.enum == nil && n.shape != nil && (n.shape == shapeID || n.shape.format == "uuid")
	return Leaf{Path: path, Text: text, Closed: n.closed() || isID, ID: isID}
}

// leaves reports whether to go on. Decode has shown that every value has a text.
func (n *node) leaves(path string, v reflect.Value, yield func(Leaf) bool) bool {
	switch n.kind {
	case kindPointer:
		if v.IsNil() {
			return yield(literal(path, "null"))
		}
		return n.elem.leaves(path, v.Elem(), yield)
	case kindStruct:
		empty := path != ""
		for i := range n.fields {
			f := &n.fields[i]
			if fv := v.FieldByIndex(f.index); !f.absent(fv) {
				empty = false
				if !f.leaves(fieldPath(path, f.name), fv, yield) {
					return false
				}
			}
		}
		return !empty || yield(literal(path, "{}"))
	case kindList:
		for i := range v.Len() {
			if !n.elem.leaves(itemPath(path, i), v.Index(i), yield) {
				return false
			}
		}
		return v.Len() > 0 || yield(literal(path, "[]"))
	case kindBytes:
		return yield(Leaf{Path: path, Text: string(v.Bytes()), Kind: Bytes})
	case kindMap:
		entries, _ := n.entries(v)
		for i, e := range entries {
			at := entryPath(path, i)
			if !yield(n.key.leaf(at+".key", e.key)) || !n.elem.leaves(at+".value", e.value, yield) {
				return false
			}
		}
		return len(entries) > 0 || yield(literal(path, "{}"))
	}
	text, _ := n.text(v)
	return yield(n.leaf(path, text))
}

// absent reports whether the handler sees that the field was left out. A zero
// string or number is not absent: it is the value that the handler acts on.
func (f *field) absent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return v.IsNil()
	case reflect.Slice, reflect.Map:
		return f.optional && v.IsNil()
	case reflect.Struct:
		return f.optional && f.kind != kindStruct && v.IsZero()
	}
	return false
}
