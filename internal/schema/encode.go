package schema

import (
	"encoding/base64"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// encoder checks, cleans and writes a value in one pass.
type encoder struct {
	buf     []byte
	start   int // where the result begins in buf
	limit   int
	cleaner sanitize.Cleaner

	wrapped bool             // a wrapper was written
	inside  bool             // one is open
	changes sanitize.Changes // what cleaning did inside it
	name    string           // of the field or key whose value is being written

	spans []span // the strings that can be cut
	slack int    // by how much cutting them all would shrink buf
}

// ruleError is a result that breaks its own rules. Its path grows as the walk unwinds.
type ruleError struct {
	path  []step
	words string
}

func (e *ruleError) Error() string {
	return strings.TrimSpace("result "+joinSteps(e.path)) + " must be " + e.words
}

// must takes the result of a check.
func must(words string) error {
	if words == "" {
		return nil
	}
	return &ruleError{words: words}
}

func under(s step, err error) error {
	if e, ok := errors.AsType[*ruleError](err); ok {
		e.path = slices.Insert(e.path, 0, s)
	}
	return err
}

func (e *encoder) value(n *node, v reflect.Value) error {
	if n.tests != nil {
		if err := must(n.checkAll(v)); err != nil {
			return err
		}
	}
	switch n.kind {
	case kindString:
		return e.text(n, v.String())
	case kindText:
		text, err := n.text(v)
		if err != nil {
			return must("a valid " + n.typ.Name())
		}
		return e.text(n, text)
	case kindBytes:
		return e.bytes(n, v)
	case kindStruct:
		return e.structure(n, v)
	case kindList:
		return e.list(n, v)
	case kindMap:
		return e.entries(n, v)
	case kindForeign:
		return e.foreign(v)
	case kindPointer:
		if v.IsNil() {
			return must("set, not nil")
		}
		return e.value(n.elem, v.Elem())
	case kindUntrusted:
		e.buf = append(e.buf, n.opening...)
		e.wrapped, e.inside, e.changes = true, true, 0
		first := len(e.spans)
		err := e.value(n.elem, v.Field(1))
		e.closeWrapper(first)
		return err
	case kindTime:
		buf, err := n.appendPlain(append(e.buf, '"'), v)
		if err != nil {
			return must("a time that RFC 3339 can write")
		}
		e.buf = buf
		e.buf = append(e.buf, '"')
		return nil
	}
	buf, err := n.appendPlain(e.buf, v)
	if err != nil {
		return must(n.typeWords())
	}
	e.buf = buf
	return must(n.checkNumber(v))
}

// closeWrapper ends the wrapper whose first span, if it has any, has the given index.
func (e *encoder) closeWrapper(first int) {
	if len(e.spans) > first {
		e.spans[len(e.spans)-1].flagAt = len(e.buf)
	}
	if e.changes != 0 {
		e.buf = append(append(e.buf, `,"cleaned":`...), array(e.changes.Names(), quote)...)
	}
	e.buf, e.inside = append(e.buf, '}'), false
}

func (e *encoder) clean(s string) string {
	cleaned, changes := e.cleaned(s)
	e.changes |= changes
	return cleaned
}

func (e *encoder) cleaned(s string) (string, sanitize.Changes) {
	if e.inside {
		return e.cleaner.CleanMember(e.name, s)
	}
	return e.cleaner.Clean(s, false)
}

func (e *encoder) text(n *node, s string) error {
	if err := must(n.checkText(s)); err != nil {
		return err
	}
	if !n.closed() {
		e.prose(s)
		return nil
	}
	// A marker would break the published shape. An enum's values are public.
	if n.enum == nil && e.cleaner.HasSecret(s) {
		return must("free of secrets")
	}
	e.buf = AppendString(e.buf, s)
	return nil
}

func (e *encoder) bytes(n *node, v reflect.Value) error {
	masked, changes := e.maskBytes(v.Bytes())
	e.changes |= changes
	e.prose(base64.StdEncoding.EncodeToString(masked))
	return must(n.checkItems(v))
}

// maskBytes masks secrets before base64 can hide them from the cleaner. Bytes that hold none stay as they are.
func (e *encoder) maskBytes(raw []byte) ([]byte, sanitize.Changes) {
	if masked, changes := e.cleaned(string(raw)); changes&sanitize.Secret != 0 {
		return []byte(masked), changes
	}
	return raw, 0
}

// next starts a member of a list or object. It ends the walk once no cut can make the result fit.
func (e *encoder) next(first bool) error {
	if !first {
		e.buf = append(e.buf, ',')
	}
	if len(e.buf)-e.start-e.slack > e.limit {
		return ErrTooLarge
	}
	return nil
}

func (e *encoder) structure(n *node, v reflect.Value) error {
	e.buf = append(e.buf, '{')
	open, outer := len(e.buf), e.name
	unguessed := e.cleaner.Unguessed
	for i := range n.fields {
		f := &n.fields[i]
		fv, err := v.FieldByIndexErr(f.index)
		if err != nil || f.optional && f.omitted(fv) { // err is a nil embedded pointer
			continue
		}
		if len(e.buf) > open {
			e.buf = append(e.buf, ',')
		}
		e.buf, e.name = append(e.buf, f.quoted...), f.name
		if f.isHolder {
			e.name = holderName(f.name, structLabel(n, v), outer)
		}
		e.cleaner.Unguessed = unguessed || f.unguessed
		if err := e.value(f.node, fv); err != nil {
			return under(step{name: f.name, kind: kindStruct}, err)
		}
	}
	e.cleaner.Unguessed = unguessed
	e.buf = append(e.buf, '}')
	if n.related {
		return n.checkRelations(v)
	}
	return nil
}

func (n *node) checkRelations(v reflect.Value) error {
	for _, f := range n.fields {
		for _, rule := range f.relations {
			if !rule.holds(record{value: v}) {
				return under(step{name: f.name, kind: kindStruct}, must(rule.words))
			}
		}
	}
	return nil
}

// omitted follows encoding/json, and also leaves out a nil pointer: no field is ever null.
// Unlike there, omitempty leaves out a zero time, which a model would take for a date.
func (f *field) omitted(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil()
	case reflect.Struct:
		omitZero := f.omitZero || f.wrapsPointer() || f.omitEmpty && (f.kind == kindTime || f.kind == kindUntrusted)
		if omitZero && f.hasIsZero {
			return pointerTo(v).(zeroer).IsZero()
		}
		return omitZero && v.IsZero()
	case reflect.Slice, reflect.Map, reflect.Array:
		return f.omitEmpty && v.Len() == 0 || f.omitZero && v.IsZero()
	}
	return (f.omitZero || f.omitEmpty) && v.IsZero()
}

type zeroer interface{ IsZero() bool }

func (e *encoder) list(n *node, v reflect.Value) error {
	if err := must(n.checkItems(v)); err != nil {
		return err
	}
	e.buf = append(e.buf, '[')
	name := e.name
	for i := range v.Len() {
		e.name = name
		if err := e.next(i == 0); err != nil {
			return err
		}
		if err := e.value(n.elem, v.Index(i)); err != nil {
			return under(step{index: i, kind: kindList}, err)
		}
	}
	e.buf = append(e.buf, ']')
	return nil
}

func (e *encoder) entries(n *node, v reflect.Value) error {
	if err := must(n.checkItems(v)); err != nil {
		return err
	}
	if v.Len() > e.limit {
		return ErrTooLarge // before sorting them
	}
	if n.key.tests != nil {
		for key := range v.Seq() {
			if broken := n.key.checkAll(key); broken != "" {
				return must("a map whose keys are each " + broken)
			}
		}
	}
	entries, err := n.entries(v)
	if err != nil {
		return must("a map whose keys have a text form")
	}
	e.buf = append(e.buf, '{')
	used := map[string]int{}
	label, outer := mapLabel(n, entries), e.name
	for i, entry := range entries {
		if err := e.next(i == 0); err != nil {
			return err
		}
		at := step{index: i, kind: kindMap}
		if broken := n.key.checkText(entry.key); broken != "" {
			return under(at, must("under a key that is "+broken))
		}
		e.key(entry.key, used)
		if sanitize.IsHolder(e.name) {
			e.name = holderName(e.name, label, outer)
		}
		if err := e.value(n.elem, entry.value); err != nil {
			return under(at, err)
		}
	}
	e.buf = append(e.buf, '}')
	return nil
}

// key writes a cleaned key. One that the object already has gets a number: "name (2)".
func (e *encoder) key(name string, used map[string]int) {
	e.name = "" // a key is no value of the key before it
	name = validText(e.clean(name))
	e.name = name
	free := name
	for used[free] > 0 {
		used[name]++
		free = name + " (" + strconv.Itoa(used[name]) + ")"
	}
	used[free] = 1
	e.buf = append(AppendString(e.buf, free), ':')
}
