package schema

import (
	"reflect"
	"slices"
	"strings"
)

// A test is a rule on one value that JSON Schema cannot state. validator/v10
// enforces it once the stated rules have passed, and only the description tells of it.
type test struct {
	words  string // they follow "must be"
	passes func(reflect.Value) bool
	max    int
	closed bool
}

// notValid opens the fault of every rule that the schema does not state.
const notValid = "is not valid"

func unstatedFault(words string) string { return notValid + ": it must be " + words }

func (n *node) addTest(t test) {
	n.tests = append(n.tests, t)
	n.closedByTest = n.closedByTest || t.closed
	if t.max > 0 && n.takesText() {
		n.max = min(n.max, t.max)
	}
}

// byValidator returns a check of n's values against a tag.
func (n *node) byValidator(tag string) func(reflect.Value) bool {
	return func(v reflect.Value) bool { return checker().Var(n.subject(v), tag) == nil }
}

// subject returns what validator/v10 judges of v: of a text type, its text.
func (n *node) subject(v reflect.Value) any {
	if n.takesText() {
		text, _ := n.text(v) // a value without text fails its own check
		return text
	}
	return v.Interface()
}

func (n *node) subjectType() reflect.Type {
	if n.takesText() {
		return reflect.TypeFor[string]()
	}
	return n.typ
}

// checkTests returns the words of the first test that v fails, or "".
func (n *node) checkTests(v reflect.Value) string {
	for _, t := range n.tests {
		if !t.passes(v) {
			return t.words
		}
	}
	return ""
}

// checkAll holds v to all of n's own rules, stated or not.
func (n *node) checkAll(v reflect.Value) (broken string) {
	switch {
	case n.takesText():
		text, _ := n.text(v)
		broken = n.checkText(text)
	case n.kind.isNumber():
		broken = n.checkNumber(v)
	case n.counted():
		broken = n.checkItems(v)
	}
	if broken != "" {
		return broken
	}
	return n.checkTests(v)
}

// counted reports whether n's values have a number of bytes, items or entries.
func (n *node) counted() bool { return n.kind == kindBytes || n.kind == kindList || n.kind == kindMap }

// applyChoice applies a|b. Each side means what it would alone, so that email is as strict here as elsewhere.
func (c *compiler) applyChoice(n *node, p place, rule string) {
	var sides []*node
	var words []string
	choice := test{closed: true}
	for part := range strings.SplitSeq(rule, "|") {
		side := c.side(n, p, part)
		sides = append(sides, side)
		words = append(words, side.limits())
		choice.max = max(choice.max, side.longest())
		choice.closed = choice.closed && (side.closed() || side.max == 0)
	}
	choice.words = either(words)
	choice.passes = func(v reflect.Value) bool {
		return slices.ContainsFunc(sides, func(side *node) bool { return side.checkAll(v) == "" })
	}
	n.addTest(choice)
}

func either(words []string) string { return "either " + strings.Join(words, "; or ") }

// side returns a node like n that has only one rule.
func (c *compiler) side(n *node, p place, rule string) *node {
	side := &node{kind: n.kind, typ: n.typ, elem: n.elem, max: unbounded}
	if n.kind == kindTime || n.shape != nil && n.shape.signed {
		side.shape = n.shape // it decides what a comparison means
	}
	before := len(c.problems)
	c.applyRules(side, place{path: p.path, rules: []string{rule}, foreign: p.foreign})
	if len(c.problems) == before && side.limits() == "" {
		c.problem(p, "remove it", "every value passes %q, and so the whole choice", rule)
	}
	return side
}

// longest returns a bound on the characters of n's values.
func (n *node) longest() int {
	if n.enum == nil {
		return n.max
	}
	return len(slices.MaxFunc(n.enum, func(a, b string) int { return len(a) - len(b) }))
}
