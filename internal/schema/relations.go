package schema

import (
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A relation is a rule between the fields of one struct, such as gtfield.
//
// validator/v10 is handed the values, never the struct: it would read the
// struct's other tags too, and some of those are ours alone.
type relation struct {
	words  string // they follow "must be"
	fields []int  // those of the struct that it reads
	holds  func(record) bool
}

// relates reports whether a rule, or a side of its choice, names another field.
func relates(rule string) bool {
	if !mayRelate(rule) {
		return false
	}
	for side := range strings.SplitSeq(rule, "|") {
		name, _, _ := strings.Cut(side, "=")
		if _, compares := fieldComparisons[plainField(name)]; compares || isConditional(side) {
			return true
		}
	}
	return false
}

// mayRelate spares most tags a closer look.
func mayRelate(tag string) bool { return strings.Contains(tag, "_") || strings.Contains(tag, "field") }

// plainField turns gtcsfield into gtfield. Both follow a path from the field's own struct.
func plainField(name string) string { return strings.Replace(name, "csfield", "field", 1) }

// cutRelations takes the relations out of a field's own rules, which end at dive.
func cutRelations(rules []string) (rest, relations []string) {
	if !slices.ContainsFunc(rules, relates) {
		return rules, nil
	}
	for i, rule := range rules {
		switch {
		case rule == "dive":
			return append(rest, rules[i:]...), relations
		case relates(rule):
			relations = append(relations, rule)
		default:
			rest = append(rest, rule)
		}
	}
	return rest, relations
}

// A site is the field that a relation is written on.
type site struct {
	place
	parent *node
	self   reference
}

// relate compiles the relations of a struct, once all its fields are known.
func (c *compiler) relate(n *node, members []member, p place) {
	for i, m := range members {
		if !mayRelate(string(m.Tag)) {
			continue
		}
		f := &n.fields[i]
		_, rules := cutRelations(splitRules(m.Tag.Get("validate")))
		if rules == nil || f.core().kind == kindInvalid {
			continue
		}
		at := site{place{path: fieldPath(p.path, f.name)}, n, reference{f.name, []*field{f}, i, f.core()}}
		for _, rule := range rules {
			f.relations = append(f.relations, c.relation(at, rule))
		}
		n.related = true
	}
}

func (c *compiler) relation(at site, rule string) relation {
	switch {
	case strings.Contains(rule, "|"):
		return c.relationChoice(at, rule)
	case isConditional(rule):
		return c.conditional(at, rule)
	case relates(rule):
		return c.fieldComparison(at, rule)
	}
	side := c.side(at.self.node, at.place, rule) // as eq=0 is in gtfield=Min|eq=0
	return relation{side.limits(), []int{at.self.first}, func(r record) bool {
		v, present := at.self.in(r)
		return !present || side.checkAll(v) == ""
	}}
}

func (c *compiler) relationChoice(at site, rule string) (choice relation) {
	var sides []relation
	var words []string
	for part := range strings.SplitSeq(rule, "|") {
		side := c.relation(at, part)
		sides = append(sides, side)
		words = append(words, side.words)
		choice.fields = append(choice.fields, side.fields...)
	}
	choice.words = either(words)
	choice.holds = func(r record) bool {
		return slices.ContainsFunc(sides, func(side relation) bool { return side.holds(r) })
	}
	return choice
}

// other finds the field that a relation names.
func (c *compiler) other(at site, name string) (reference, bool) {
	index := at.self.path[0].index
	other, found := c.find(at.parent, index[:len(index)-1], at.place, name)
	if found && other.name == at.self.name {
		c.problem(at.place, "name another field", "a rule compares the field with itself")
	}
	return other, found
}

// A measure is what two fields are compared by.
type measure int

const (
	byNumber measure = iota // of numbers and decimals
	byTime                  // of times, and strings with the shape of one
	byText
	byCount
	byTruth
	unmeasured
)

// fieldComparisons has each rule's words by measure. Where there are none, it does not apply.
var fieldComparisons = map[string][unmeasured + 1]string{
	"eqfield":  {"equal to", "equal to", "equal to", "as long as", "equal to"},
	"nefield":  {"different from", "different from", "different from", "of another length than", "different from"},
	"gtfield":  {"greater than", "after", "longer than", "longer than"},
	"gtefield": {"at least", "no earlier than", "at least as long as", "at least as long as"},
	"ltfield":  {"less than", "before", "shorter than", "shorter than"},
	"ltefield": {"at most", "no later than", "at most as long as", "at most as long as"},

	"fieldcontains":                 {byText: "text that contains the value of"},
	"fieldexcludes":                 {byText: "text without the value of"},
	"postcode_iso3166_alpha2_field": {byText: "a postcode of the country in"},
}

// measure returns what a rule compares n's values by. Digits in a string are
// ordered as numbers, but are equal only as text: "007" is not "7".
func (n *node) measure(rule string) measure {
	orders := strings.HasPrefix(rule, "gt") || strings.HasPrefix(rule, "lt")
	digits := n.shape == shapes["number"] || n.shape == shapes["numeric"]
	switch {
	case n.kind.isNumber(), n.shape != nil && n.shape.signed, digits && orders:
		return byNumber
	case n.timeLayout() != "":
		return byTime
	case n.takesText():
		return byText
	case n.counted():
		return byCount
	case n.kind == kindBool:
		return byTruth
	}
	return unmeasured
}

func (n *node) timeLayout() string {
	if n.shape != nil && n.shape.layout != "" {
		return n.shape.layout
	}
	return n.layout
}

// fieldComparison compiles gtfield and its kin. They hold if either field is absent.
func (c *compiler) fieldComparison(at site, rule string) relation {
	name, param, _ := strings.Cut(rule, "=")
	name = plainField(name)
	self := at.self
	other, found := c.other(at, param)
	if !found {
		return relation{}
	}
	by := self.node.measure(name)
	words := fieldComparisons[name][by]
	if words == "" || other.node.measure(name) != by {
		c.problem(at.place, "give both the same type and shape, or check this in a Validate() error method",
			"the rule %q cannot compare %s with %s", rule, self.node.typ, other.node.typ)
	}
	return relation{words + " " + other.name, []int{self.first, other.first}, func(r record) bool {
		a, hasA := self.in(r)
		b, hasB := other.in(r)
		if !hasA || !hasB {
			return true
		}
		if by == byNumber { // exact, whatever the two types
			return checker().VarWithValue(self.node.rational(a).Cmp(other.node.rational(b)), 0, name) == nil
		}
		return checker().VarWithValue(self.node.operand(a), []any{other.node.operand(b)}, name+"=[0]") == nil
	}}
}

func (n *node) rational(v reflect.Value) *big.Rat {
	text, _ := n.text(v)
	number := new(big.Rat)
	number.SetString(text) // the value has passed its own rules
	return number
}

// operand returns what to compare of v. Left to itself, validator/v10 would order two dates in strings by their length.
func (n *node) operand(v reflect.Value) any {
	switch {
	case n.counted():
		return v.Len()
	case n.takesText() && n.timeLayout() != "":
		text, _ := n.text(v)
		t, _ := time.Parse(n.timeLayout(), text) // the value has passed its own rules
		return t
	}
	return n.subject(v)
}
