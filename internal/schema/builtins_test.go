package schema

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryBuiltinRunsAndPassesItsExample(t *testing.T) {
	for name, d := range builtins {
		rule := name
		if strings.Contains(d.words, "{}") {
			rule += "=id"
		}
		text, number := &node{kind: kindString}, &node{kind: kindInt, typ: reflect.TypeFor[int]()}
		if !text.canRun(rule) && (!d.numbers || !number.canRun(rule)) {
			t.Errorf("validator/v10 cannot run %s", rule)
		}
		if d.example != "" && (!passes(rule)(d.example) || d.max > 0 && len(d.example) > d.max || Example("Must be "+d.words+d.suchAs()) != d.example) {
			t.Errorf("%s: %q is no example", rule, d.example)
		}
	}
}
