package schema

import (
	"cmp"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// An object may keep a name and its value apart: {"name": "DB_PASSWORD", "value": "…"}.
// The value is then cleaned under that name, whichever of the two comes first.
// If no label tells, the object's own name does: {"password": {"value": "…"}}.

// holderName returns the name to clean a field such as "value" under: its own if that
// tells, or else the label beside it, or else the name of its object.
func holderName(own, label, outer string) string {
	if sanitize.IsTelling(own) {
		return own
	}
	return cmp.Or(label, outer)
}

// telling returns the text of a label if it is a name that makes a value a secret, or else "".
func telling(n *node, v reflect.Value) string {
	var text string
	switch n.kind {
	case kindString, kindText:
		text, _ = n.text(v) // the walk reports the error when it writes the label
	case kindUntrusted:
		return telling(n.elem, v.Field(1))
	case kindPointer, kindForeign:
		for range 2 { // an interface may hold a pointer
			if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
				v = v.Elem()
			}
		}
		switch {
		case !v.IsValid():
		case n.kind == kindPointer && n.elem.kind != kindForeign:
			return telling(n.elem, v)
		case v.Kind() == reflect.String:
			text = v.String()
		}
	}
	if !sanitize.IsTelling(text) {
		return ""
	}
	return text
}

// structLabel returns the first telling label among the fields of v, or "".
func structLabel(n *node, v reflect.Value) (label string) {
	for i := range n.fields {
		f := &n.fields[i]
		if !f.isLabel {
			continue
		}
		if fv, err := v.FieldByIndexErr(f.index); err == nil {
			label = cmp.Or(label, telling(f.node, fv))
		}
	}
	return label
}

// mapLabel returns the first telling label among the entries of a map, or "".
func mapLabel(n *node, entries []entry) (label string) {
	for _, entry := range entries {
		if sanitize.IsLabel(entry.key) {
			label = cmp.Or(label, telling(n.elem, entry.value))
		}
	}
	return label
}

// jsonLabels returns the first telling label of each object in raw that has one,
// by the offset just inside the object.
func jsonLabels(raw []byte) map[int64]string {
	labels := map[int64]string{}
	var objects []int64 // those that are open
	afterLabel := false
	d := newForeignDecoder(raw)
	for {
		token, err := d.ReadToken()
		if err != nil {
			return labels // the end; the walk reports any other error
		}
		wasAfterLabel := afterLabel
		afterLabel = false
		switch token.Kind() {
		case '{':
			objects = append(objects, d.InputOffset())
		case '}':
			objects = objects[:len(objects)-1]
		case '"':
			if isName(d) {
				afterLabel = sanitize.IsLabel(token.String())
			} else if wasAfterLabel && sanitize.IsTelling(token.String()) {
				object := objects[len(objects)-1]
				labels[object] = cmp.Or(labels[object], token.String())
			}
		}
	}
}

// isName reports whether the string that d has just read is the name of a member.
func isName(d *jsontext.Decoder) bool {
	kind, tokens := d.StackIndex(d.StackDepth())
	return kind == '{' && tokens%2 == 1
}
