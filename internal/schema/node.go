package schema

import (
	"encoding"
	"encoding/base64"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

type kind uint8

const (
	kindInvalid kind = iota // a Problem was reported

	kindString
	kindText // encoding.TextMarshaler
	kindTime
	kindBytes

	kindBool
	kindInt
	kindUint
	kindFloat

	kindStruct
	kindList
	kindMap
	kindPointer
	kindUntrusted
	kindForeign // inside Untrusted, and left to encoding/json
)

// isString reports whether values of the kind are JSON strings.
func (k kind) isString() bool { return kindString <= k && k <= kindBytes }
func (k kind) isNumber() bool { return kindInt <= k && k <= kindFloat }
func (k kind) isScalar() bool { return kindString <= k && k <= kindFloat }

const unbounded = math.MaxInt

// node is one place in a type, with the rules that hold there.
// It does not change after start.
type node struct {
	kind kind
	typ  reflect.Type

	min, max  int       // characters, bytes, items or entries
	shape     *shape    // strings
	patterns  []pattern // strings
	enum      []string  // strings and integers
	bounds    []bound   // numbers
	unique    bool      // lists
	validates bool      // the type has a Validate method

	// What a schema cannot state.
	related      bool // structs: a field has relations
	closedByTest bool
	tests        []test
	layout       string   // strings with a datetime rule that is no shape
	usual        []string // the enum of a type inside Untrusted, where other values pass too

	elem    *node // list, map, pointer, untrusted
	key     *node // map
	fields  []field
	byName  map[string]int // index into fields
	opening []byte         // untrusted: the wrapper, up to its value
}

// field is a member of a JSON object.
type field struct {
	*node
	name   string
	quoted string // `"name":`
	index  []int  // for reflect.Value.FieldByIndex
	doc    string
	goName string

	relations []relation

	isLabel, isHolder bool // as "name" and "value" are: the one says what the other holds
	unguessed         bool

	optional            bool
	omitZero, omitEmpty bool
	hasIsZero           bool           // the type has an IsZero method
	preset              jsontext.Value // the default, or nil
	presetValue         reflect.Value  // the same, if calls can share it
}

// closed reports whether a scalar's rules leave no room for prose.
func (n *node) closed() bool {
	return !n.kind.isString() || n.enum != nil || n.shape != nil && n.shape.closed || n.closedByTest
}

// target returns what n points to, or n itself.
func (n *node) target() *node {
	if n.kind == kindPointer {
		return n.elem
	}
	return n
}

// wrapsPointer reports whether n is an Untrusted that may hold nothing.
func (n *node) wrapsPointer() bool { return n.kind == kindUntrusted && n.elem.kind == kindPointer }

// text returns a scalar as it is written in JSON, but without quoting.
func (n *node) text(v reflect.Value) (string, error) {
	switch n.kind {
	case kindString:
		return v.String(), nil
	case kindBytes:
		return base64.StdEncoding.EncodeToString(v.Bytes()), nil
	case kindText:
		b, err := pointerTo(v).(encoding.TextMarshaler).MarshalText()
		return string(b), err
	case kindPointer:
		if v.IsNil() {
			return "null", nil
		}
		return n.elem.text(v.Elem())
	}
	var buf [40]byte
	b, err := n.appendPlain(buf[:0], v)
	return string(b), err
}

// appendPlain appends a boolean, number or time: text that needs no escaping.
func (n *node) appendPlain(dst []byte, v reflect.Value) ([]byte, error) {
	switch n.kind {
	case kindBool:
		return strconv.AppendBool(dst, v.Bool()), nil
	case kindInt:
		return strconv.AppendInt(dst, v.Int(), 10), nil
	case kindUint:
		return strconv.AppendUint(dst, v.Uint(), 10), nil
	case kindFloat:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return dst, strconv.ErrRange
		}
		return jsontext.AppendFloat(dst, v.Float(), n.typ.Bits()), nil
	}
	t, _ := reflect.TypeAssert[time.Time](v)
	b, err := t.AppendText(dst)
	if err == nil && n.shape.layout == time.DateOnly {
		b = b[:len(dst)+len(time.DateOnly)]
	}
	return b, err
}

// pointerTo returns a pointer to v, or to a copy of it: a pointer has all of a type's methods.
func pointerTo(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.Interface()
}

type entry struct {
	key   string
	value reflect.Value
}

// entries returns a map's entries in the order of their keys.
func (n *node) entries(v reflect.Value) ([]entry, error) {
	list := make([]entry, 0, v.Len())
	for k, value := range v.Seq2() {
		key, err := n.key.text(k)
		if err != nil {
			return nil, err
		}
		list = append(list, entry{key, value})
	}
	slices.SortFunc(list, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	return list, nil
}
