package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"
)

// An ownRule is a rule that the author defined.
type ownRule struct {
	words string
	takes reflect.Type
}

var ownRules = map[string]ownRule{}

// DefineRule registers a rule with validator/v10. Call it only from an init function.
func DefineRule[T any](name, words string, valid func(T) bool) error {
	if !wordOf(name, "_") || strings.TrimSpace(words) == "" || valid == nil {
		return fmt.Errorf("the rule %q needs a name of letters, digits and _, its words, and a function", name)
	}
	if ruleExists(name) {
		return fmt.Errorf("there is a rule %q already", name)
	}
	takes := reflect.TypeFor[T]()
	ownRules[name] = ownRule{words, takes}
	return checker().RegisterValidation(name, func(fl validator.FieldLevel) bool {
		value, _ := reflect.TypeAssert[T](fl.Field().Convert(takes))
		return valid(value)
	})
}

func ruleExists(name string) bool {
	_, own := ownRules[name]
	_, builtin := builtins[name]
	_, compares := comparisons[name]
	_, shape := shapeFor(name, "")
	return own || builtin || compares || shape || relates(name) ||
		slices.Contains(slices.Concat(plainRules, outsideRules, []string{"ne", "omitempty", "omitzero", "omitnil"}), name)
}

func (c *compiler) applyOwn(n *node, p place, rule string, own ownRule) {
	subject := n.subjectType()
	switch {
	case strings.Contains(rule, "="):
		c.problem(p, "remove it, or define a rule for each value", "the rule %q takes no parameter", rule)
	case n.kind == kindStruct, subject.Kind() != own.takes.Kind(), !subject.ConvertibleTo(own.takes):
		c.wrongType(n, p, rule)
	case !c.input: // no deadline covers the writing of a result, so the rule is not run, as Validate is not
		n.addTest(test{words: own.words, passes: func(reflect.Value) bool { return true }})
	default:
		c.methods = true
		n.addTest(test{words: own.words, passes: n.byValidator(rule)})
	}
}
