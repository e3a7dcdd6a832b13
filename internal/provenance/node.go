package provenance

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A node is a JSON value.
type node struct {
	name      string // of the member that it is; empty for an item of a list
	text      string // of a string or number
	untrusted bool
	quoting   int // how many strings it lies within. Whoever wrote those chose its shape
	isObject  bool
	children  []node
}

// maxQuoting is how deep JSON is read inside the strings of other JSON.
const maxQuoting = 2

// parse reads a valid JSON document.
func parse(document []byte, untrusted bool, quoting int) node {
	return parseNext(jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true)), untrusted, quoting)
}

// parseNext reads one value. A wrapper stands for its value, and a string of JSON for that JSON.
func parseNext(dec *jsontext.Decoder, untrusted bool, quoting int) node {
	token, _ := dec.ReadToken()
	n := node{untrusted: untrusted, quoting: quoting}
	switch token.Kind() {
	case '0':
		n.text = token.String()
	case '"':
		n.text = token.String()
		holdsJSON := strings.HasPrefix(n.text, "{") || strings.HasPrefix(n.text, "[")
		if holdsJSON && quoting < maxQuoting && jsontext.Value(n.text).IsValid() {
			return parse([]byte(n.text), untrusted, quoting+1)
		}
	case '[':
		for dec.PeekKind() != ']' && dec.PeekKind() != 0 {
			n.children = append(n.children, parseNext(dec, untrusted, quoting))
		}
		_, _ = dec.ReadToken()
	case '{':
		n.isObject = true
		for dec.PeekKind() == '"' {
			token, _ := dec.ReadToken()
			name := token.String()
			child := parseNext(dec, untrusted || name == "untrusted", quoting)
			child.name = name
			n.children = append(n.children, child)
		}
		_, _ = dec.ReadToken()
		if !untrusted && len(n.children) > 1 && n.children[0].name == "source" && n.children[1].name == "untrusted" {
			return n.children[1]
		}
	}
	return n
}

func (n *node) hasUntrusted() bool {
	return n.untrusted || slices.ContainsFunc(n.children, func(child node) bool { return child.hasUntrusted() })
}

// content returns all the text in n.
func (n *node) content() string {
	var all strings.Builder
	var write func(n *node)
	write = func(n *node) {
		all.WriteString(n.text + "\n")
		for i := range n.children {
			write(&n.children[i])
		}
	}
	write(n)
	return all.String()
}
