package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A condition says when a field must be given, or left out.
type condition struct {
	when, joint string
	state       string // of each field that the rule names; "" if the rule pairs each with a value
}

// conditions are by what follows "required_" or "excluded_".
var conditions = map[string]condition{
	"if":          {"when", " and ", ""},
	"unless":      {"unless", " or ", ""},
	"with":        {"when", " or ", "given"},
	"with_all":    {"when", " and ", "given"},
	"without":     {"when", " or ", "left out"},
	"without_all": {"when", " and ", "left out"},
}

// conditionOf reads required_if and its kin.
func conditionOf(rule string) (cond condition, requires, ok bool) {
	name, _, _ := strings.Cut(rule, "=")
	if name == "skip_unless" { // validator/v10 runs it as required_if
		name = "required_if"
	}
	verb, ending, _ := strings.Cut(name, "_")
	cond, ok = conditions[ending]
	return cond, verb == "required", ok && (verb == "required" || verb == "excluded")
}

func isConditional(rule string) bool {
	_, _, ok := conditionOf(rule)
	return ok
}

// A clause is one field of a condition, and the value that it is to have.
type clause struct {
	reference
	value string
}

// conditional compiles required_if and its kin. validator/v10 gets a list of
// which clauses are met, and a tag that names them as [0], [1] and so on.
func (c *compiler) conditional(at site, rule string) relation {
	name, _, _ := strings.Cut(rule, "=")
	cond, requires, _ := conditionOf(rule)
	clauses := c.clauses(at, rule, cond)
	fields := []int{at.self.first}
	var params, words []string
	for i, cl := range clauses {
		fields = append(fields, cl.first)
		params = append(params, fmt.Sprintf("[%d]", i))
		words = append(words, cl.name+" is "+cl.words(cond))
		if cond.state == "" {
			params = append(params, "true")
		}
	}
	tag := name + "=" + strings.Join(params, " ")
	demand := "left out"
	if requires {
		demand = at.self.givenWords()
	}
	return relation{demand + " " + cond.when + " " + strings.Join(words, cond.joint), fields, func(r record) bool {
		facts := make([]bool, len(clauses))
		for i, cl := range clauses {
			facts[i] = cl.met(cond, r)
		}
		return checker().VarWithValue(at.self.set(r), facts, tag) == nil
	}}
}

// clauses reads the parameter of a conditional rule.
func (c *compiler) clauses(at site, rule string, cond condition) (clauses []clause) {
	_, param, _ := strings.Cut(rule, "=")
	params, width := splitValues(unescape.Replace(param)), 1
	if cond.state == "" {
		width = 2
	}
	if len(params) == 0 || len(params)%width != 0 {
		c.problem(at.place, "write it as required_if=Field value, or as required_with=Field", "the rule %q lacks a field or a value", rule)
		return nil
	}
	for part := range slices.Chunk(params, width) {
		other, found := c.other(at, part[0])
		if !found {
			continue
		}
		if cond.joint == " and " && slices.ContainsFunc(clauses, func(cl clause) bool { return cl.name == other.name }) {
			c.problem(at.place, "write the rule once for each value", "the rule %q needs %s to have two values at once", rule, other.name)
		}
		cl := clause{reference: other}
		if cond.state == "" {
			cl.value = c.clauseValue(at.place, other, rule, part[1])
		}
		clauses = append(clauses, cl)
	}
	return clauses
}

// clauseValue also refuses a value that the field can never have, which would switch the rule off.
func (c *compiler) clauseValue(p place, of reference, rule, value string) string {
	if of.meansNil(value) {
		return value
	}
	before := len(c.problems)
	value = c.value(of.node, p, rule, value)
	if len(c.problems) == before && of.node.enum != nil && value != "" && value != "0" && !slices.Contains(of.node.enum, value) {
		c.problem(p, "write "+of.node.enumWords(), "the rule %q has a value that %s never has", rule, of.name)
	}
	return value
}

func (r reference) meansNil(value string) bool {
	return value == "nil" && (r.nullable() || r.node.counted())
}

func (cl clause) words(cond condition) string {
	switch {
	case cond.state != "":
		return cond.state
	case cl.meansNil(cl.value):
		return "left out"
	}
	return cl.node.valueWords(cl.value)
}

// met reports whether the clause's field has its value, or for a rule without values, any value.
func (cl clause) met(cond condition, r record) bool {
	if cond.state != "" {
		return cl.set(r)
	}
	if cl.meansNil(cl.value) {
		return !cl.set(r)
	}
	v, _ := cl.in(r) // an absent field counts as the zero that the handler sees
	if !v.IsValid() {
		return false
	}
	if cl.node.counted() {
		return strconv.Itoa(v.Len()) == cl.value
	}
	text, _ := cl.node.text(v)
	return text == cl.value
}

// givenWords says what it takes for the field to be set.
func (r reference) givenWords() string {
	switch {
	case r.nullable():
	case r.node.kind == kindBool:
		return "true"
	case r.node.kind.isNumber():
		return "given and not 0"
	case r.node.kind == kindString:
		return "given and not empty"
	}
	return "given"
}
