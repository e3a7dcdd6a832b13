package framework

import "github.com/masugata-dev/masugata/internal/schema"

// DefineRule adds a rule that any validate tag can name. It is for fields of
// type T, or of a type made from it. A text type takes rules for strings.
// words follow "must be" in the field's description and in the refusal.
//
// valid sees only values that have passed the field's bounds. Like a Validate
// method, it runs only on inputs, and under the tool's deadline. Call DefineRule
// from an init function. It panics if the name is taken.
func DefineRule[T any](name, words string, valid func(T) bool) {
	if err := schema.DefineRule(name, words, valid); err != nil {
		panic("framework: " + err.Error())
	}
}
