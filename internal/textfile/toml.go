package textfile

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// MaxTOMLBytes bounds a TOML file.
const MaxTOMLBytes = 1 << 20

const (
	maxTOMLKeys     = 20_000
	maxTOMLKeyBytes = 1024 // with the names of the tables that hold it
	maxTOMLDepth    = 100
	maxTOMLBrackets = 50_000
)

// CheckTOML refuses a text that would be costly to decode: the decoder's time
// grows with the square of the keys. Faults of syntax are left for the decoder.
func CheckTOML(text []byte) error {
	if len(text) > MaxTOMLBytes {
		return fmt.Errorf("larger than the limit of %d bytes for TOML", MaxTOMLBytes)
	}
	// The parser recurses, so its depth needs a rough bound before it runs.
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxTOMLBrackets {
		return fmt.Errorf("more than the limit of %d opening brackets", maxTOMLBrackets)
	}
	var (
		parser unstable.Parser
		keys   keyCount
		table  tomlPath
	)
	parser.Reset(text)
	for parser.NextExpression() {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			_, err = keys.add(node, table)
		} else {
			table, err = keys.add(node, tomlPath{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A tomlPath is the size of the way from the root to a value.
type tomlPath struct{ depth, bytes int }

// A keyCount counts each part of a dotted key, and each inline table.
type keyCount int

// add counts the keys of node, which is under path, and returns node's own path.
func (k *keyCount) add(node *unstable.Node, path tomlPath) (tomlPath, error) {
	switch node.Kind {
	case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
		for parts := node.Key(); parts.Next(); {
			*k++
			path.depth++
			path.bytes += len(parts.Node().Data)
		}
	case unstable.InlineTable:
		*k++
	case unstable.Array:
		path.depth++
	}
	switch {
	case *k > maxTOMLKeys:
		return path, fmt.Errorf("more than the limit of %d keys", maxTOMLKeys)
	case path.depth > maxTOMLDepth:
		return path, fmt.Errorf("nested deeper than the limit of %d levels", maxTOMLDepth)
	case path.bytes > maxTOMLKeyBytes:
		return path, fmt.Errorf("a key is longer than the limit of %d bytes", maxTOMLKeyBytes)
	}
	for children := node.Children(); children.Next(); {
		if _, err := k.add(children.Node(), path); err != nil {
			return path, err
		}
	}
	return path, nil
}
