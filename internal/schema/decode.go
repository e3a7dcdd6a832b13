package schema

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxErrors = 10

	ruleSyntax   = "must be valid JSON in UTF-8"
	ruleRequired = "is required"
	ruleRepeated = "is given more than once"
)

// decoder reads and checks a value in one pass. It goes on after a broken rule,
// so that a model can mend them all at once, and stops at broken JSON.
type decoder struct {
	json    jsontext.Decoder
	source  bytes.Buffer
	path    []step
	errs    []FieldError
	stopped bool
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// The walk finds repeated names itself: it can name the field, and it also sees keys that parse to one value.
var allowRepeats = []jsontext.Options{jsontext.AllowDuplicateNames(true)}

// decode decodes a whole document that stands at path.
func decode(path []step, n *node, raw []byte, v reflect.Value) []FieldError {
	d := decoders.Get().(*decoder)
	d.source = *bytes.NewBuffer(raw) // read in place
	d.json.Reset(&d.source, allowRepeats...)
	d.path = append(d.path[:0], path...)

	if d.value(n, v); !d.stopped {
		if _, err := d.json.ReadToken(); !errors.Is(err, io.EOF) {
			d.fail(ruleSyntax)
		}
	}

	errs := d.errs
	d.errs, d.stopped, d.source = nil, false, bytes.Buffer{}
	d.json.Reset(&d.source)
	decoders.Put(d)
	return errs
}

func (d *decoder) add(errs ...FieldError) {
	for _, e := range errs {
		if !d.stopped {
			d.errs = append(d.errs, e)
			d.stopped = len(d.errs) == maxErrors
		}
	}
}

func (d *decoder) fail(rule string) { d.add(FieldError{Path: joinSteps(d.path), Rule: rule}) }

// must takes the result of a check.
func (d *decoder) must(words string) {
	if words != "" {
		d.fail("must be " + words)
	}
}

// ok takes the result of a read. The reader's own message is dropped, as it quotes the input.
func (d *decoder) ok(err error) bool {
	if err != nil {
		d.fail(ruleSyntax)
		d.stopped = true
	}
	return !d.stopped
}

func (d *decoder) token() {
	_, err := d.json.ReadToken()
	d.ok(err)
}

func (d *decoder) read() (jsontext.Value, bool) {
	raw, err := d.json.ReadValue()
	return raw, d.ok(err)
}

// more reports whether the list or object has another member, and else reads its end.
func (d *decoder) more(end jsontext.Kind) bool {
	if !d.stopped && d.json.PeekKind() == end {
		d.token()
		return false
	}
	return !d.stopped
}

func (d *decoder) push(s step) { d.path = append(d.path, s) }
func (d *decoder) pop()        { d.path = d.path[:len(d.path)-1] }

func (d *decoder) value(n *node, v reflect.Value) {
	if n.kind == kindPointer {
		v.Set(reflect.New(n.elem.typ))
		n, v = n.elem, v.Elem()
	}
	before := len(d.errs)
	switch next := d.json.PeekKind(); {
	case n.kind == kindStruct && next == '{':
		d.structure(n, v)
	case n.kind == kindMap && next == '{':
		d.entries(n, v)
	case n.kind == kindList && next == '[':
		d.list(n, v)
	default:
		raw, ok := d.read()
		if !ok {
			return
		}
		if !n.kind.isScalar() {
			d.inString(n, raw, v)
			return
		}
		d.must(n.setScalar(raw, v))
	}
	if len(d.errs) == before && (n.validates || n.tests != nil) {
		d.validate(n, v)
	}
}

func (d *decoder) validate(n *node, v reflect.Value) {
	if broken := n.checkTests(v); broken != "" {
		d.fail(unstatedFault(broken))
		return
	}
	if n.validates && !d.stopped {
		if err := pointerTo(v).(validatable).Validate(); err != nil {
			d.add(FieldError{Path: joinSteps(d.path), Rule: notValid, Err: err})
		}
	}
}

// inString accepts an object or list that a client sent inside a string.
func (d *decoder) inString(n *node, raw jsontext.Value, v reflect.Value) {
	if raw.Kind() == '"' {
		inner := jsontext.Value(content(raw))
		if k := inner.Kind(); k == '{' || k == '[' {
			d.add(decode(d.path, n, inner, v)...)
			return
		}
	}
	d.must(n.typeWords())
}

func (d *decoder) structure(n *node, v reflect.Value) {
	const unseen, null, given = 0, 1, 2
	var few [32]uint8
	state := few[:]
	if len(n.fields) > len(few) {
		state = make([]uint8, len(n.fields))
	}
	d.token()
	for count := 0; d.more('}'); count++ {
		raw, ok := d.read()
		if !ok {
			return
		}
		name := content(raw)
		i, known := n.byName[string(name)]
		if !known {
			d.push(unknownStep(string(name), count))
			d.fail(unknownField(n.fieldNames()))
			d.read()
			d.pop()
			continue
		}
		f := &n.fields[i]
		d.push(step{name: f.name, kind: kindStruct})
		switch {
		case state[i] != unseen:
			d.fail(ruleRepeated)
			d.read()
		case d.json.PeekKind() == 'n':
			state[i] = null
			d.token()
		default:
			state[i] = given
			d.value(f.node, v.FieldByIndex(f.index))
		}
		d.pop()
	}
	for i := range n.fields {
		if f := &n.fields[i]; state[i] != given && !d.stopped {
			d.push(step{name: f.name, kind: kindStruct})
			if !f.optional {
				d.fail(ruleRequired)
			}
			d.fillDefault(f, v.FieldByIndex(f.index))
			d.pop()
		}
	}
	if n.related {
		sent := make([]bool, len(n.fields))
		for i := range sent {
			sent[i] = state[i] == given
		}
		d.relations(n, record{v, sent})
	}
}

// relations checks each rule between fields that have passed their own rules.
func (d *decoder) relations(n *node, r record) {
	path, earlier := joinSteps(d.path), d.errs
	faulty := func(i int) bool {
		at := fieldPath(path, n.fields[i].name)
		return slices.ContainsFunc(earlier, func(e FieldError) bool { return strings.HasPrefix(e.Path, at) && within(e.Path[len(at):]) })
	}
	for _, f := range n.fields {
		for _, rule := range f.relations {
			if !d.stopped && !slices.ContainsFunc(rule.fields, faulty) && !rule.holds(r) {
				d.add(FieldError{Path: fieldPath(path, f.name), Rule: unstatedFault(rule.words)})
			}
		}
	}
}

func (n *node) fieldNames() []string {
	names := make([]string, len(n.fields))
	for i, f := range n.fields {
		names[i] = f.name
	}
	return names
}

func unknownField(names []string) string {
	if len(names) == 0 {
		return "is not a field; there are none"
	}
	return "is not a field; the fields are " + strings.Join(names, ", ")
}

// fillDefault sets an absent field, or the fields of an absent struct.
func (d *decoder) fillDefault(f *field, v reflect.Value) {
	switch {
	case f.presetValue.IsValid():
		v.Set(f.presetValue)
	case f.preset != nil:
		d.add(decode(d.path, f.node, f.preset, v)...)
	case f.kind == kindStruct:
		for i := range f.fields {
			d.fillDefault(&f.fields[i], v.FieldByIndex(f.fields[i].index))
		}
	}
}

// overflow refuses a list or map at its first member past the bound, and stores no more of it.
func (d *decoder) overflow(n *node, end jsontext.Kind) {
	d.must(n.sizeWords())
	for d.more(end) {
		d.read()
	}
}

func (d *decoder) list(n *node, v reflect.Value) {
	before, count, grows := len(d.errs), 0, v.Kind() == reflect.Slice
	for d.token(); d.more(']'); count++ {
		if count == n.max {
			d.overflow(n, ']')
			return
		}
		if grows {
			if count == v.Cap() {
				v.Grow(min(max(count, 4), n.max-count))
			}
			v.SetLen(count + 1)
		}
		d.push(step{index: count, kind: kindList})
		d.value(n.elem, v.Index(count))
		d.pop()
	}
	if grows && count == 0 {
		v.Set(reflect.MakeSlice(n.typ, 0, 0)) // a value that was given is never nil, even if it is empty
	}
	if count < n.min {
		d.must(n.sizeWords())
	} else if len(d.errs) == before {
		d.must(n.checkItems(v))
	}
}

func (d *decoder) entries(n *node, v reflect.Value) {
	v.Set(reflect.MakeMap(n.typ))
	key, value := reflect.New(n.key.typ).Elem(), reflect.New(n.elem.typ).Elem()
	count := 0
	for d.token(); d.more('}'); count++ {
		if count == n.max {
			d.overflow(n, '}')
			return
		}
		raw, ok := d.read()
		if !ok {
			return
		}
		d.push(step{index: count, kind: kindMap})
		key.SetZero()
		value.SetZero()
		broken := n.key.setText(unquote(raw), key)
		if broken != "" {
			d.fail("must have a key that is " + broken)
		} else {
			d.validate(n.key, key)
		}
		d.value(n.elem, value)
		if size := v.Len(); broken == "" {
			if v.SetMapIndex(key, value); v.Len() == size {
				d.fail(ruleRepeated)
			}
		}
		d.pop()
	}
	if count < n.min {
		d.must(n.sizeWords())
	}
}
