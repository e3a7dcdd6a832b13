package schema

import (
	"reflect"
	"slices"
)

// enumValues returns the result of t's method Enum() []T, less any value that is no T. A method
// that returns no slice, as protobuf's enums have, was written for another purpose.
func enumValues(t reflect.Type) (values reflect.Value, declared bool) {
	if !hasMethods(t) {
		return values, false
	}
	method := reflect.New(t).MethodByName("Enum")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 || method.Type().Out(0).Kind() != reflect.Slice {
		return values, false
	}
	values = reflect.MakeSlice(reflect.SliceOf(t), 0, 0)
	for _, value := range method.Call(nil)[0].Seq2() {
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		if value.Kind() == t.Kind() && value.CanConvert(t) {
			values = reflect.Append(values, value.Convert(t))
		}
	}
	return values, true
}

// applyTypeEnum gives n the values that its type declares. A oneof rule may narrow them.
func (c *compiler) applyTypeEnum(n *node, p place) {
	values, declared := enumValues(n.typ)
	if !declared || !n.takesEnum() && p.foreign || values.Len() == 0 && n.enum != nil {
		return
	}
	if values.Len() == 0 || !n.takesEnum() {
		c.problem(p, "return one value or more, of a string, integer or text type", "the Enum method of %s declares no enum", n.typ)
		return
	}
	var texts []string
	for _, value := range values.Seq2() {
		text, err := n.text(value)
		if err != nil {
			c.problem(p, "list only values that MarshalText can write", "a value of the enum %s has no text: %v", n.typ, err)
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	unlisted := func(text string) bool { return !slices.Contains(texts, text) }
	switch {
	case p.foreign: // any value passes, as it is marked
		n.usual = texts
	case slices.ContainsFunc(n.enum, unlisted):
		c.problem(p, "list only values that its Enum method returns", "oneof has a value that is no %s", n.typ)
	case n.enum == nil:
		n.enum = texts
	}
}

func (n *node) takesEnum() bool { return n.takesText() || n.kind == kindInt || n.kind == kindUint }
