package schema

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"
)

// bound is one comparison on a number.
type bound struct {
	comparison
	value reflect.Value // of the field's own type
	limit string        // the same, as JSON
}

// admits compares in place: validator/v10 would parse the limit again for each number.
func (b bound) admits(v reflect.Value) bool {
	var order int
	switch {
	case v.CanInt():
		order = cmp.Compare(v.Int(), b.value.Int())
	case v.CanUint():
		order = cmp.Compare(v.Uint(), b.value.Uint())
	default:
		order = cmp.Compare(v.Float(), b.value.Float())
	}
	if order == 0 {
		return !b.strict
	}
	return order > 0 == b.lower
}

type comparison struct {
	keyword, words string
	lower, strict  bool
}

var comparisons = map[string]comparison{
	"min": {"minimum", "at least", true, false},
	"gte": {"minimum", "at least", true, false},
	"gt":  {"exclusiveMinimum", "greater than", true, true},
	"max": {"maximum", "at most", false, false},
	"lte": {"maximum", "at most", false, false},
	"lt":  {"exclusiveMaximum", "less than", false, true},
}

type pattern struct {
	*regexp.Regexp
	words string
}

var (
	// unescape reads validator/v10's spelling of the two separators.
	unescape    = strings.NewReplacer("0x2C", ",", "0x7C", "|")
	escape      = strings.NewReplacer(",", "0x2C", "|", "0x7C")
	oneofValues = regexp.MustCompile(`'[^']*'|\S+`)
	// goOnly finds what Go's regular expressions have and those of JSON Schema lack.
	goOnly = regexp.MustCompile(`\(\?[^:]|\[:\^?[a-z]+:\]|\\[AzQC]|\\[pP][^{]|\\x\{`)
)

func splitRules(tag string) []string {
	if tag == "" || tag == "-" {
		return nil
	}
	return strings.Split(tag, ",")
}

func cutRules(rules []string, at string) (before, after []string) {
	if i := slices.Index(rules, at); i >= 0 {
		return rules[:i], rules[i+1:]
	}
	return rules, nil
}

// applyRules puts the rules of p on n. Shapes go first, as they decide what a comparison means.
func (c *compiler) applyRules(n *node, p place) {
	var rest []string
	for _, rule := range p.rules {
		name, param, _ := strings.Cut(rule, "=")
		s, known := shapeFor(name, param)
		switch {
		case !known, strings.Contains(rule, "|"):
			rest = append(rest, rule)
		case s == nil:
			c.problem(p, "write decimal, decimal=SCALE or decimal=DIGITS.SCALE; other shapes with no value",
				"the rule %q has a value that a schema cannot state", rule)
		case !n.takes(s):
			c.wrongType(n, p, rule)
		case n.shape != nil:
			c.problem(p, "keep one, and add a pattern tag if it is too wide", "the rule %q is a second shape", rule)
		default:
			n.shape = s
		}
	}
	if n.shape == nil && (n.kind == kindTime || n.kind == kindText && !p.foreign) {
		n.shape = shapeOfType(n.typ)
	}
	if n.shape != nil && n.shape.max > 0 {
		n.max = n.shape.max
	}
	for _, rule := range rest {
		c.applyRule(n, p, rule)
	}
	if p.pattern != "" {
		c.applyPattern(n, p)
	}
	c.vetRules(n, p)
}

// takesText reports whether n's text is what its rules speak of.
func (n *node) takesText() bool { return n.kind == kindString || n.kind == kindText }

func (n *node) takes(s *shape) bool {
	return n.takesText() || n.kind == kindTime && (s.layout == time.DateOnly || s.layout == time.RFC3339)
}

func (c *compiler) wrongType(n *node, p place, rule string) {
	fix := "remove it, or check this in a Validate() error method"
	if n.kind == kindList || n.kind == kindMap {
		fix = "put it after dive, to apply it to each element"
	}
	c.problem(p, fix, "the rule %q does not apply to %s", rule, n.typ)
}

func (c *compiler) applyRule(n *node, p place, rule string) {
	name, param, _ := strings.Cut(rule, "=")
	param = unescape.Replace(param)
	how, compares := comparisons[name]
	sized := n.takesText() || n.counted()
	switch {
	case strings.Contains(rule, "|"):
		c.applyChoice(n, p, rule)
	case rule == "required": // presence is tracked apart, so 0 and false pass
		if n.takesText() {
			n.min = max(n.min, 1)
		}
	case (compares || name == "len") && n.shape != nil && n.shape.signed:
		c.applySign(n, p, rule)
	case compares && n.kind.isNumber():
		if value, limit := c.number(n, p, rule, param); limit != "" {
			n.bounds = append(n.bounds, bound{how, value, limit})
		}
	case (compares || name == "len") && sized:
		c.applySize(n, p, rule)
	case (name == "oneof" || name == "eq") && n.takesEnum():
		c.applyEnum(n, p, rule, param)
	case rule == "unique" && n.kind == kindList && n.elem.target().kind.isScalar():
		n.unique = true
	case name == "startswith" && n.takesText():
		n.addPattern("^"+regexp.QuoteMeta(param), "text that starts with "+strconv.Quote(param))
	case name == "endswith" && n.takesText():
		n.addPattern(regexp.QuoteMeta(param)+"$", "text that ends with "+strconv.Quote(param))
	case name == "contains" && n.takesText():
		n.addPattern(regexp.QuoteMeta(param), "text that contains "+strconv.Quote(param))
	case c.applyUnstated(n, p, rule):
	case name == "unique" && n.kind == kindList:
		c.problem(p, "name the field that must differ, as unique=Field", "plain unique is only for a list of scalars")
	case name == "omitempty":
		c.problem(p, "put it first in the tag, or remove it", "omitempty is only for a whole field")
	case compares || slices.Contains(plainRules, name):
		c.wrongType(n, p, rule)
	default:
		known := slices.Concat(plainRules, slices.Sorted(maps.Keys(comparisons)), []string{"decimal", "datetime"}, slices.Sorted(maps.Keys(shapes)))
		c.problem(p, "use one of "+strings.Join(known, ", ")+", or another rule of validator/v10; or define it first, with framework.DefineRule",
			"the rule %q is unknown", rule)
	}
}

var plainRules = []string{"required", "len", "oneof", "eq", "unique", "dive", "keys", "endkeys", "startswith", "endswith", "contains"}

func (n *node) addPattern(expr, words string) {
	n.patterns = append(n.patterns, pattern{regexp.MustCompile(expr), words})
}

// applySign applies a comparison to a decimal, whose schema is a pattern and can only state a sign.
func (c *compiler) applySign(n *node, p place, rule string) {
	switch rule {
	case "gt=0":
		n.addPattern(`^[0.]*[1-9]`, "greater than 0")
	case "gte=0", "min=0":
		n.addPattern(`^[0-9]`, "at least 0, without a sign")
	default:
		c.problem(p, "use gt=0 or gte=0 for the sign, decimal=DIGITS.SCALE for the size, and a Validate() error method for other limits",
			"a schema cannot state %q for a decimal", rule)
	}
}

func (c *compiler) applySize(n *node, p place, rule string) {
	name, param, _ := strings.Cut(rule, "=")
	parsed, err := strconv.ParseUint(param, 10, 30)
	if err != nil {
		c.problem(p, "write a whole number, such as "+name+"=100", "the rule %q has no valid size", rule)
		return
	}
	size, how, margin := int(parsed), comparisons[name], 0
	if how.strict {
		margin = 1
	}
	if how.lower || name == "len" {
		n.min = max(n.min, size+margin)
	}
	if !how.lower {
		n.max = min(n.max, size-margin)
	}
}

// number returns a rule's value, also as JSON, which is empty if n's type cannot hold it.
func (c *compiler) number(n *node, p place, rule, param string) (reflect.Value, string) {
	v := reflect.New(n.typ).Elem()
	if !isNumber([]byte(param)) || !setNumber(v, []byte(param)) {
		c.problem(p, "write a number that the type can hold", "the rule %q has a value that is no %s", rule, n.typ)
		return v, ""
	}
	text, _ := n.text(v) // it is finite
	return v, text
}

func (c *compiler) applyEnum(n *node, p place, rule, param string) {
	values := []string{unquoteValue(param)}
	if strings.HasPrefix(rule, "oneof") {
		values = splitValues(param)
	}
	if len(values) == 0 || n.enum != nil {
		c.problem(p, "write one rule with all the values, such as oneof=open closed", "the rule %q is empty or repeated", rule)
	}
	for _, value := range values {
		value = c.value(n, p, rule, value)
		if !slices.Contains(n.enum, value) {
			n.enum = append(n.enum, value)
		}
	}
}

// splitValues reads a parameter such as: open closed 'on hold'.
func splitValues(param string) []string {
	values := oneofValues.FindAllString(param, -1)
	for i, value := range values {
		values[i] = unquoteValue(value)
	}
	return values
}

func unquoteValue(value string) string {
	if len(value) > 1 && value[0] == '\'' {
		return strings.TrimSuffix(value[1:], "'")
	}
	return value
}

func (c *compiler) applyPattern(n *node, p place) {
	tree, err := syntax.Parse(p.pattern, syntax.Perl)
	switch {
	case !n.takesText():
		c.problem(p, "remove it", "the pattern tag does not apply to %s", n.typ)
	case err != nil:
		c.problem(p, "use the syntax of Go's regexp package", "the pattern does not compile: %v", err)
	case goOnly.MatchString(strings.NewReplacer(`\\`, "_", `\(`, "_").Replace(p.pattern)):
		c.problem(p, `leave out flags, named groups, [:classes:], \A, \z and \Q`, "clients would read the pattern in another way than Go does")
	case !anchored(tree, syntax.OpBeginText) || !anchored(tree, syntax.OpEndText):
		c.problem(p, "start it with ^ and end it with $, with any choice in brackets: ^(a|b)$", "the pattern would pass any text that merely contains a match")
	default:
		n.addPattern(p.pattern, "text that matches "+p.pattern)
	}
}

// anchored reports whether every match of re holds the anchor.
func anchored(re *syntax.Regexp, anchor syntax.Op) bool {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		return slices.ContainsFunc(re.Sub, func(part *syntax.Regexp) bool { return anchored(part, anchor) })
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(choice *syntax.Regexp) bool { return !anchored(choice, anchor) })
	}
	return re.Op == anchor
}

// vetRules reports rules that contradict or repeat each other.
func (c *compiler) vetRules(n *node, p place) {
	impossible := n.min > n.max
	for i, a := range n.bounds {
		for _, b := range n.bounds[:i] {
			if a.lower == b.lower {
				c.problem(p, "keep one", "the limits %s and %s bound the same side", b.limit, a.limit)
			} else if !a.admits(b.value) || !b.admits(a.value) {
				impossible = true
			}
		}
	}
	if impossible {
		c.problem(p, "make the lower bound no greater than the upper", "no value can pass the rules")
	}
}
