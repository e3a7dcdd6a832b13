// Package definition reads a tool, prompt or resource definition into the
// texts and sentences that the rules and the classifier judge.
package definition

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxDepth = 64
	// maxStep bounds one key in a path, and maxPath all but its first.
	maxStep = 128
	maxPath = 320
	// maxScanned is the most members that Get looks through one by one.
	maxScanned = 32
)

// A Node is one JSON value. Its methods accept nil, which is a missing value.
type Node struct {
	Parent *Node
	// Key is the member name, or the array index.
	Key  string
	Kind jsontext.Kind
	// Value is the text of a string.
	Value    string
	Children []*Node

	byKey map[string]*Node // for a large object
}

// Get returns the member with the given name.
func (n *Node) Get(key string) *Node {
	if n != nil && n.byKey != nil {
		return n.byKey[key]
	}
	for _, child := range n.Members() {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Members returns the children of an object or array.
func (n *Node) Members() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Text returns the value of a string, and otherwise "".
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.Value
}

// Is reports whether the value is present and of the given kind.
func (n *Node) Is(kind jsontext.Kind) bool { return n != nil && n.Kind == kind }

// IsProperty reports whether n is the schema of a property, or a prompt's argument.
func (n *Node) IsProperty() bool {
	return n.Parent != nil && (n.Parent.Key == "properties" && !n.Parent.IsProperty() || n.Parent.Key == "arguments" && n.Parent.Is('['))
}

// Path returns the keys from the root, joined by dots. A very long path loses its middle.
func (n *Node) Path() string {
	var steps []string
	length := 0
	for ; n != nil && n.Parent != nil; n = n.Parent {
		step := n.Key
		if len(step) > maxStep {
			step = strings.ToValidUTF8(step[:maxStep], "") + "…"
		}
		length += len(step) + len(".")
		if length <= maxPath || n.Parent.Parent == nil {
			steps = append(steps, step)
		} else if steps[len(steps)-1] != "…" {
			steps = append(steps, "…")
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, ".")
}

// Parse returns the nodes of a JSON object in document order, the root first.
// With an error, it returns those that came before the fault.
func Parse(raw jsontext.Value) ([]*Node, error) {
	p := parser{dec: jsontext.NewDecoder(bytes.NewBuffer(raw))}
	if err := p.value(nil, ""); err != nil {
		return p.nodes, err
	}
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) || !p.nodes[0].Is('{') {
		return p.nodes, errors.New("not one JSON object")
	}
	return p.nodes, nil
}

type parser struct {
	dec   *jsontext.Decoder
	nodes []*Node
}

func (p *parser) value(parent *Node, key string) error {
	n := &Node{Parent: parent, Key: key}
	p.nodes = append(p.nodes, n)
	if parent != nil {
		parent.Children = append(parent.Children, n)
	}
	token, err := p.dec.ReadToken()
	if err != nil {
		return err
	}
	n.Kind = token.Kind()
	if n.Kind == '"' {
		n.Value = token.String()
	}
	if n.Kind != '{' && n.Kind != '[' {
		return nil
	}
	if p.dec.StackDepth() > maxDepth {
		return fmt.Errorf("nested more than %d deep", maxDepth)
	}
	for p.dec.PeekKind() != '}' && p.dec.PeekKind() != ']' {
		key := strconv.Itoa(len(n.Children))
		if n.Kind == '{' {
			if token, err = p.dec.ReadToken(); err != nil {
				return err
			}
			key = token.String()
		}
		if err := p.value(n, key); err != nil {
			return err
		}
	}
	if n.Kind == '{' && len(n.Children) > maxScanned {
		n.byKey = make(map[string]*Node, len(n.Children))
		for _, child := range n.Children {
			n.byKey[child.Key] = child
		}
	}
	_, err = p.dec.ReadToken()
	return err
}
