// Package schema turns a Go type and its tags into a JSON Schema, a strict
// decoder and a cleaning encoder that agree with each other.
//
// A type is inspected once, at start, into a tree of nodes (compile.go) that
// carry rules (rules.go). Publishing, decoding, listing and encoding are each
// one walk over that tree. The tags are described in docs/types.md.
package schema

import (
	"errors"
	"reflect"
)

// Problem is a fault in a type's definition, found at start.
type Problem struct {
	Field string // JSON path, such as "items[].sku"; empty for the type itself
	Text  string // what is wrong
	Fix   string // what to write instead
}

// FieldError is a fault in a call's arguments. Path and Rule never hold an
// argument's value, so they are safe to hand to a model and to the log.
type FieldError struct {
	Path string // such as "items[2].sku"; empty for the arguments as a whole
	Rule string // such as "must have at most 32 characters"
	Err  error  // set only when a Validate method failed; it may hold values
}

// Leaf is one scalar, map key, or empty list or map of a call's arguments.
type Leaf struct {
	// Path is such as "items[2].sku". The entries of a map are "labels[#0].key"
	// and "labels[#0].value", in the order of their keys.
	Path string
	// Text is exact: a string as it is, anything else as JSON.
	Text string
	Kind Kind
	// Closed says that the shape of the value leaves no room for free text:
	// a number, boolean, enum, date, UUID, decimal or id.
	Closed bool
	// ID says that its shape is that of an id or a UUID.
	ID bool
}

// Kind tells the string "10" from the number 10.
type Kind uint8

// The kinds of [Leaf].
const (
	String  Kind = iota // Text is the content of a string
	Literal             // Text is a number, true, false, null, [] or {}
	Bytes               // Text is the bytes themselves, not their base64
)

// Mark says, as the first of a struct's two fields, that a stranger wrote the second.
type Mark struct{}

// Forbidden bars a struct whose first field it is from inputs and outputs.
type Forbidden struct{}

// Rules are tags that a type of string kind carries wherever it is used.
type Rules struct {
	Validate string // as the validate tag
	From     string // as the from tag
}

var declared = map[reflect.Type]Rules{}

// Declare gives T its rules. Call it only from an init function.
func Declare[T ~string](rules Rules) { declared[reflect.TypeFor[T]()] = rules }

// ErrTooLarge is returned for a result that is over its limit even with every
// untrusted string cut.
var ErrTooLarge = errors.New("the result is too large")
