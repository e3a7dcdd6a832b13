package schema

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// Inside Untrusted, a type may be someone else's and use all of encoding/json:
// interfaces, recursion, its own MarshalJSON. Such a value is marshalled as its
// authors meant, and the JSON is then cleaned token by token.

// maxDepth bounds the nesting of JSON that no Go type bounds.
const maxDepth = 64

func marshalsItself(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
}

// vetForeign looks for barred types in the part of a type that gets no nodes.
func (c *compiler) vetForeign(t reflect.Type, p place, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	if !marked[Forbidden](t) && !marked[Mark](t) && marshalsItself(t) || c.barred(t, p) {
		return
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		c.vetForeign(t.Elem(), p, seen)
	case reflect.Struct:
		for _, m := range c.members(t, p, []reflect.Type{t}) {
			at := place{path: fieldPath(p.path, m.name), foreign: true}
			c.vetUnreached(m, at)
			c.vetForeign(m.Type, at, seen)
		}
	}
}

func (e *encoder) foreign(v reflect.Value) error {
	raw, err := json.Marshal(pointerTo(v))
	if err != nil {
		return errNoJSON() // err may quote the value
	}
	return e.tokens(&foreignJSON{Decoder: newForeignDecoder(raw), raw: raw})
}

func newForeignDecoder(raw []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// foreignJSON is a marshalled value that is being copied.
type foreignJSON struct {
	*jsontext.Decoder
	raw    []byte
	labels map[int64]string // nil until one is needed
}

// label returns the telling label of the object that opens just before offset, or "".
func (d *foreignJSON) label(offset int64) string {
	if d.labels == nil {
		d.labels = jsonLabels(d.raw)
	}
	return d.labels[offset]
}

func errNoJSON() error { return must("a value that encoding/json can write, nested at most 64 deep") }

// maskBase64 is for a string that may have been a []byte, which nothing in
// JSON tells: whatever decodes as base64 is searched as bytes too.
func (e *encoder) maskBase64(s string) string {
	if len(s)%4 != 0 { // spares most text the decoder's buffer
		return s
	}
	raw, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return s
	}
	masked, changes := e.maskBytes(raw)
	if changes == 0 || e.cleaner.HasSecret(s) {
		return s
	}
	e.changes |= changes
	return base64.StdEncoding.EncodeToString(masked)
}

// tokens copies one value from d.
func (e *encoder) tokens(d *foreignJSON) error {
	token, err := d.ReadToken()
	if err != nil || d.StackDepth() > maxDepth {
		return errNoJSON()
	}
	var used map[string]int
	end := jsontext.Kind(']')
	switch token.Kind() {
	case '"':
		e.prose(e.maskBase64(token.String()))
		return nil
	case '{':
		used, end = map[string]int{}, '}'
	case '[':
	default:
		e.buf = append(e.buf, token.String()...)
		return nil
	}
	e.buf = append(e.buf, byte(token.Kind()))
	outer, offset := e.name, d.InputOffset()
	for first := true; d.PeekKind() != end; first = false {
		e.name = outer
		if err := e.next(first); err != nil {
			return err
		}
		if used != nil {
			name, err := d.ReadToken()
			if err != nil {
				return errNoJSON()
			}
			e.key(name.String(), used)
			if sanitize.IsHolder(e.name) {
				e.name = holderName(e.name, d.label(offset), outer)
			}
		}
		if err := e.tokens(d); err != nil {
			return err
		}
	}
	e.buf = append(e.buf, byte(end))
	_, err = d.ReadToken()
	return err
}
