package lint

import (
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// A Text is one string of a definition.
type Text struct {
	// Field is the path to it, with array indexes as steps: "inputSchema.properties.mode.enum.0".
	Field string
	// Value is the string with its JSON escapes undone, and otherwise untouched.
	Value string
}

// Texts lists the string values of a definition in document order.
// It stops at a fault in the JSON, which [Check] reports.
func Texts(raw []byte) []Text {
	nodes, _ := definition.Parse(raw)
	var texts []Text
	for _, n := range nodes {
		if n.Is('"') {
			texts = append(texts, Text{Field: n.Path(), Value: n.Value})
		}
	}
	return texts
}
