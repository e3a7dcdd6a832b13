package schema

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

var fromNow = map[string]string{
	"gt": "in the future", "gte": "now or in the future", "lt": "in the past", "lte": "now or in the past",
}

// applyUnstated applies a rule that a schema cannot state for n, and reports whether it is one.
func (c *compiler) applyUnstated(n *node, p place, rule string) bool {
	name, param, _ := strings.Cut(rule, "=")
	if own, ok := ownRules[name]; ok {
		c.applyOwn(n, p, rule, own)
		return true
	}
	d, builtin := builtins[name]
	switch {
	case builtin:
		c.applyBuiltin(n, p, rule, d)
	case name == "eq", name == "ne", name == "len" && n.kind.isNumber():
		c.applyEquality(n, p, rule)
	case fromNow[rule] != "" && n.kind == kindTime && n.shape == shapeDate:
		n.addTest(test{words: strings.Replace(fromNow[rule], "now", "today", 1), passes: func(v reflect.Value) bool {
			return checker().VarWithValue(v.Interface(), time.Now().UTC().Truncate(24*time.Hour), rule+"field") == nil
		}})
	case fromNow[rule] != "" && n.kind == kindTime:
		n.addTest(test{words: fromNow[rule], passes: n.byValidator(rule)})
	case name == "unique" && n.kind == kindList && param != "":
		c.applyUniqueBy(n, p, param)
	case rule == "unique" && n.kind == kindMap && n.elem.target().kind.isScalar():
		n.addTest(test{words: "free of repeated values", passes: uniqueBy(n.elem, reference{node: n.elem.core()})})
	case slices.Contains(outsideRules, name):
		c.problem(p, "check the spelling with a pattern or with hostname_port, and use guard.Files for a path",
			"the rule %q would let a caller probe the server's files or network", rule)
	case relates(rule):
		c.problem(p, "put it before dive, or check this in a Validate() error method", "the rule %q is only for a whole field", rule)
	default:
		return false
	}
	return true
}

func (c *compiler) applyBuiltin(n *node, p place, rule string, d definition) {
	if !n.takesText() && (!d.numbers || !n.kind.isNumber()) {
		c.wrongType(n, p, rule)
		return
	}
	name, param, _ := strings.Cut(rule, "=")
	param = unescape.Replace(param)
	if name == "spicedb" && param == "" {
		param = "id"
	}
	if strings.Contains(d.words, "{}") != (param != "") || !soundParameter(name, param) {
		c.problem(p, "see validator/v10 for what "+name+" takes", "the rule %q has a wrong parameter, or lacks one", rule)
		return
	}
	t := test{words: strings.Replace(d.words, "{}", c.parameterWords(n, p, rule, param), 1), passes: n.byValidator(rule), max: d.max, closed: d.closed}
	if alone := t.passes; d.also != nil {
		t.passes = func(v reflect.Value) bool {
			text, _ := n.text(v)
			return d.also(text) && alone(v)
		}
	}
	if d.closed && param != "" { // the parameter lists all that passes
		t.max = len(param)
	}
	if n.takesText() {
		t.words += d.suchAs()
	}
	if !n.canRun(rule) {
		c.wrongType(n, p, rule)
	}
	if name == "datetime" {
		n.layout = param
	}
	if name == "timezone" && !passes(rule)(d.example) {
		c.problem(p, `import _ "time/tzdata"`, "this machine has no list of time zones")
	}
	n.addTest(t)
}

func (d definition) suchAs() string {
	if d.example == "" {
		return ""
	}
	return ", such as " + quote(d.example)
}

// Example returns a text that passes the built-in rule which a field's description tells of, or "".
func Example(description string) string {
	first, example := len(description), ""
	for _, d := range builtins {
		if at := strings.Index(description, d.words+d.suchAs()); d.example != "" && at >= 0 && at < first {
			first, example = at, d.example
		}
	}
	return example
}

var someTime = time.Date(2030, time.January, 31, 21, 30, 0, 0, time.UTC)

// soundParameter finds the parameters that validator/v10 would misread without a word.
func soundParameter(name, param string) bool {
	switch name {
	case "containsrune", "excludesrune":
		return utf8.RuneCountInString(param) == 1
	case "postcode_iso3166_alpha2":
		return passes("iso3166_1_alpha2")(param)
	case "datetime":
		return someTime.Format(param) != param && passes("datetime="+escape.Replace(param))(someTime.Format(param))
	}
	return true
}

func (c *compiler) parameterWords(n *node, p place, rule, param string) string {
	switch name, _, _ := strings.Cut(rule, "="); name {
	case "datetime":
		return quote(someTime.Format(param))
	case "oneofci", "noneof", "noneofci":
		return join(splitValues(param), ", ", func(value string) string { return n.literal(c.value(n, p, rule, value)) })
	}
	return quote(param)
}

// canRun tries a rule once: validator/v10 refuses a type or a parameter with a panic.
func (n *node) canRun(rule string) (ok bool) {
	defer func() { ok = recover() == nil }()
	_ = checker().Var(reflect.Zero(n.subjectType()).Interface(), rule)
	return true
}

// value returns the text of a value of n that a rule names. That of a list or map is its size.
func (c *compiler) value(n *node, p place, rule, value string) string {
	_, notCount := strconv.ParseUint(value, 10, 30)
	switch {
	case n.kind.isNumber():
		_, value = c.number(n, p, rule, value)
	case n.kind == kindBool && value != "true" && value != "false", n.counted() && notCount != nil:
		c.problem(p, "write true or false for a boolean, and a size for a list or map", "the rule %q has a value that is no %s", rule, n.typ)
	case n.kind != kindBool && !n.counted() && !n.takesText():
		c.problem(p, "check this in a Validate() error method", "the rule %q does not apply to %s", rule, n.typ)
	}
	return value
}

// applyEquality applies ne, and eq where it is no enum.
func (c *compiler) applyEquality(n *node, p place, rule string) {
	name, param, _ := strings.Cut(rule, "=")
	if n.shape != nil && n.shape.signed { // "0.0" would pass ne=0
		c.applySign(n, p, rule)
		return
	}
	value := c.value(n, p, rule, unescape.Replace(param))
	words := n.valueWords(value)
	if name == "ne" {
		words = "other than " + words
	}
	n.addTest(test{words: words, passes: n.byValidator(name + "=" + escape.Replace(value))})
}

func (n *node) valueWords(value string) string {
	if n.counted() {
		return value + " " + n.unit() + " long"
	}
	return n.literal(value)
}

// applyUniqueBy applies unique=Field to a list of structs.
func (c *compiler) applyUniqueBy(n *node, p place, name string) {
	key, found := c.find(n.elem, nil, p, name)
	if !found {
		return
	}
	if !key.node.kind.isScalar() {
		c.problem(p, "name a string, number or time", "items cannot be told apart by %s", key.name)
	}
	n.addTest(test{words: "free of items with the same " + key.name, passes: uniqueBy(n.elem, key)})
}

// uniqueBy returns a check that no two items or values have the same text at key.
func uniqueBy(elem *node, key reference) func(reflect.Value) bool {
	return func(container reflect.Value) bool {
		var texts []string
		for _, item := range container.Seq2() {
			if v, present := key.in(record{value: elem.content(item)}); present {
				text, _ := key.node.text(v)
				texts = append(texts, text)
			}
		}
		return checker().Var(texts, "unique") == nil
	}
}
