package schema

import (
	"reflect"
	"slices"
	"strings"
)

// A record is a struct whose fields are compared with each other.
type record struct {
	value reflect.Value
	sent  []bool // which of its fields the caller gave; nil in a result
}

// A reference is a field that a rule names, in a struct or below it.
type reference struct {
	name  string   // in JSON, such as "period.from"
	path  []*field // from the struct to the field
	first int      // where the path begins among the struct's fields
	node  *node    // of the field's content
}

// find resolves a name such as Period.From, in Go or JSON names, within the
// struct n. near is the index of the embedded struct whose fields come first.
func (c *compiler) find(n *node, near []int, p place, name string) (r reference, found bool) {
	r.node = n.core()
	for part := range strings.SplitSeq(name, ".") {
		i := r.node.fieldNamed(part, near)
		if i < 0 {
			c.problem(p, "name one of: "+strings.Join(r.node.fieldNames(), ", "), "a rule names the field %q, which does not exist", name)
			return r, false
		}
		if r.path == nil {
			r.first = i
		}
		f := &r.node.fields[i]
		r.name = fieldPath(r.name, f.name)
		r.path = append(r.path, f)
		r.node, near = f.core(), nil
	}
	return r, r.node.kind != kindInvalid
}

// fieldNamed returns the index of a field, or -1.
func (n *node) fieldNamed(name string, near []int) int {
	beside := func(f field) bool { return f.goName == name && slices.Equal(f.index[:len(f.index)-1], near) }
	if i := slices.IndexFunc(n.fields, beside); i >= 0 {
		return i
	}
	return slices.IndexFunc(n.fields, func(f field) bool { return f.goName == name || f.name == name })
}

// in returns the content of the field, and whether it was given or has a default.
// The content is not valid if a nil pointer is in the way.
func (r reference) in(from record) (v reflect.Value, present bool) {
	v, present = from.value, from.value.IsValid()
	for i, f := range r.path {
		if !v.IsValid() {
			break
		}
		held, err := v.FieldByIndexErr(f.index)
		if err != nil { // a nil embedded pointer
			return reflect.Value{}, false
		}
		sent := i == 0 && from.sent != nil && from.sent[r.first]
		v = f.content(held)
		present = present && v.IsValid() && (sent || !f.optional || f.preset != nil || !held.IsZero())
	}
	return v, present
}

// set reports whether the field has a value in validator/v10's sense: it is not
// nil or zero. The zero of a text type or struct counts, as no caller can tell it is one.
func (r reference) set(from record) bool {
	v, present := r.in(from)
	zeroCounts := r.nullable() || r.node.kind == kindText || r.node.kind == kindStruct
	return present && (zeroCounts || !v.IsZero())
}

func (r reference) nullable() bool {
	f := r.path[len(r.path)-1]
	return f.kind == kindPointer || f.wrapsPointer()
}

// core returns the node that is left when pointers and Untrusted are taken off.
func (n *node) core() *node {
	for n.kind == kindPointer || n.kind == kindUntrusted {
		n = n.elem
	}
	return n
}

// content does the same for a value. That of a nil pointer is not valid.
func (n *node) content(v reflect.Value) reflect.Value {
	switch {
	case !v.IsValid():
	case n.kind == kindPointer:
		return n.elem.content(v.Elem())
	case n.kind == kindUntrusted:
		return n.elem.content(v.Field(1))
	}
	return v
}
