package schema

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

func quote(s string) string { return string(AppendString(nil, s)) }

func array(values []string, write func(string) string) string {
	return "[" + join(values, ",", write) + "]"
}

func join(values []string, separator string, write func(string) string) string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = write(v)
	}
	return strings.Join(list, separator)
}

// publisher writes the part of JSON Schema that every client takes: one type a
// field, no references, closed objects, and the rules again in words.
//
// A result's schema leaves out the rules that cleaning or cutting could break:
// all those on strings that can carry prose.
type publisher struct {
	input bool
	buf   []byte
}

func publish(root *node, input bool) jsontext.Value {
	p := publisher{input, make([]byte, 0, 2048)}
	p.schema(field{node: root})
	return slices.Clip(p.buf)
}

// raw writes a member of the open object; with an empty value, only its name.
func (p *publisher) raw(key, value string) {
	if p.buf[len(p.buf)-1] != '{' {
		p.buf = append(p.buf, ',')
	}
	p.buf = append(append(AppendString(p.buf, key), ':'), value...)
}

func (p *publisher) text(key, value string) {
	if value != "" {
		p.raw(key, "")
		p.buf = AppendString(p.buf, value)
	}
}

func (p *publisher) inner(key string, f field) {
	p.raw(key, "")
	p.schema(f)
}

var wrapperFlags = `"truncated":{"type":"boolean"},"cleaned":{"type":"array","items":{"type":"string","enum":` +
	array((^sanitize.Changes(0)).Names(), quote) + `}}`

func (p *publisher) schema(f field) {
	n := f.target()
	p.buf = append(p.buf, '{')
	p.text("type", n.jsonType())
	p.text("description", p.description(f))
	if f.preset != nil {
		p.raw("default", string(f.preset))
	}
	if n.enum != nil {
		p.raw("enum", array(n.enum, n.literal))
	}
	switch {
	case n.kind.isString() && (p.input || n.closed()):
		p.stringRules(n)
	case n.kind.isNumber():
		p.numberRules(n)
	case n.kind == kindStruct:
		p.properties(n)
	case n.kind == kindList:
		p.inner("items", field{node: n.elem})
		p.sizes("Items", n.min, n.max)
		if n.unique && p.input {
			p.raw("uniqueItems", "true")
		}
	case n.kind == kindMap:
		if p.input {
			p.inner("propertyNames", field{node: n.key})
		}
		p.inner("additionalProperties", field{node: n.elem})
		p.sizes("Properties", n.min, n.max)
	case n.kind == kindUntrusted:
		p.raw("properties", `{"source":{"type":"string"}`)
		p.inner("untrusted", field{node: n.elem})
		p.buf = append(append(append(p.buf, ','), wrapperFlags...), '}')
		p.raw("required", `["source","untrusted"]`)
		p.raw("additionalProperties", "false")
	}
	p.buf = append(p.buf, '}')
}

func (n *node) jsonType() string {
	switch n.kind {
	case kindBool:
		return "boolean"
	case kindInt, kindUint:
		return "integer"
	case kindFloat:
		return "number"
	case kindList:
		return "array"
	case kindStruct, kindMap, kindUntrusted:
		return "object"
	case kindForeign:
		if n.typ.Kind() == reflect.Struct && !marshalsItself(n.typ) {
			return "object"
		}
		return ""
	}
	return "string"
}

func (p *publisher) description(f field) string {
	n := f.target()
	var parts []string
	if p.input {
		if limits := n.limits(); limits != "" {
			parts = append(parts, "Must be "+limits+".")
		}
		for _, r := range f.relations {
			parts = append(parts, "Must be "+r.words+".")
		}
	}
	if n.usual != nil {
		parts = append(parts, "Usually one of "+join(n.usual, ", ", n.literal)+".")
	}
	switch {
	case p.input && n.kind == kindMap:
		parts = append(parts, "Keys must be "+n.key.limits()+".")
	case !p.input && n.kind == kindBytes:
		parts = append(parts, "Base64.")
	case n.jsonType() == "":
		parts = append(parts, "Any JSON value.")
	}
	if f.preset != nil {
		parts = append(parts, "Default: "+string(f.preset)+".")
	}
	if doc := strings.TrimSpace(f.doc); doc != "" {
		if parts != nil && wordOf(doc[len(doc)-1:], ")") {
			doc += "."
		}
		parts = slices.Insert(parts, 0, doc)
	}
	return strings.Join(parts, " ")
}

func (p *publisher) properties(n *node) {
	p.raw("properties", "{")
	var required []string
	for _, f := range n.fields {
		p.inner(f.name, f)
		if !f.optional {
			required = append(required, f.name)
		}
	}
	p.buf = append(p.buf, '}')
	if required != nil {
		p.raw("required", array(required, quote))
	}
	p.raw("additionalProperties", "false")
}

func (p *publisher) stringRules(n *node) {
	if n.kind == kindBytes {
		p.text("contentEncoding", "base64")
		p.sizes("Length", base64.StdEncoding.EncodedLen(n.min), base64.StdEncoding.EncodedLen(n.max))
		return
	}
	var patterns []string
	if s := n.shape; s != nil {
		if s.format == formatIP {
			p.raw("anyOf", `[{"type":"string","format":"ipv4","pattern":`+quote(ipv4Pattern)+`},{"type":"string","format":"ipv6"}]`)
		} else {
			p.text("format", s.format)
		}
		if s.format != "" && !p.input {
			return // enough for a reader
		}
		if s.pattern != "" {
			patterns = append(patterns, s.pattern)
		}
	}
	for _, pattern := range n.patterns {
		patterns = append(patterns, pattern.String())
	}
	if len(patterns) > 0 {
		p.text("pattern", patterns[0])
	}
	if len(patterns) > 1 {
		p.raw("allOf", array(patterns[1:], func(s string) string { return `{"type":"string","pattern":` + quote(s) + `}` }))
	}
	p.sizes("Length", n.min, n.max)
}

func (p *publisher) numberRules(n *node) {
	var hasLow, hasHigh bool
	for _, b := range n.bounds {
		p.raw(b.keyword, b.limit)
		hasLow, hasHigh = hasLow || b.lower, hasHigh || !b.lower
	}
	if n.kind == kindFloat || n.enum != nil || !p.input {
		return
	}
	// The range of a 64-bit type is left out: clients in JavaScript would round it.
	low, high := n.intRange()
	narrow := n.typ.Bits() < 64
	if !hasLow && (narrow || n.kind == kindUint) {
		p.raw("minimum", low)
	}
	if !hasHigh && narrow {
		p.raw("maximum", high)
	}
}

func (p *publisher) sizes(suffix string, low, high int) {
	if low > 0 {
		p.raw("min"+suffix, strconv.Itoa(low))
	}
	if high != unbounded {
		p.raw("max"+suffix, strconv.Itoa(high))
	}
}
