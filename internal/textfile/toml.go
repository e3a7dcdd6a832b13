package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// MaxTOMLBytes bounds a TOML file.
const MaxTOMLBytes = 1 << 20

const (
	maxTOMLKeys     = 20_000
	maxTOMLKeyBytes = 1024 // with the names of the tables that hold it
	maxTOMLDepth    = 100
	maxTOMLBrackets = 50_000
	maxUnknownKeys  = 50
)

// CheckTOML refuses a text that would be costly to decode into a T. The decoder's
// time grows with the square of the keys, and it reads the whole text again for
// each key that T lacks. Other faults are left for the decoder to report.
func CheckTOML[T any](text []byte) error {
	if len(text) > MaxTOMLBytes {
		return fmt.Errorf("larger than the limit of %d bytes for TOML", MaxTOMLBytes)
	}
	// The parser recurses, so its depth needs a rough bound before it runs.
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxTOMLBrackets {
		return fmt.Errorf("more than the limit of %d opening brackets", maxTOMLBrackets)
	}
	var parser unstable.Parser
	var keys keyCount
	root := tomlPath{into: reflect.TypeFor[T]()}
	table := root
	parser.Reset(text)
	for parser.NextExpression() {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			_, err = keys.add(node, table)
		} else {
			table, err = keys.add(node, root)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A tomlPath is the way from the root to a value.
type tomlPath struct {
	depth, bytes int
	into         reflect.Type // nil under an unknown key
}

// A keyCount counts each part of a dotted key, and each inline table.
type keyCount struct {
	all, unknown int
	firstUnknown string
}

// add counts the keys of node, which is under path, and returns node's own path.
func (k *keyCount) add(node *unstable.Node, path tomlPath) (tomlPath, error) {
	switch node.Kind {
	case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
		for parts := node.Key(); parts.Next(); {
			key := string(parts.Node().Data)
			k.all++
			path.depth++
			path.bytes += len(key)
			if path.into == nil {
				continue
			}
			if path.into = memberType(path.into, key); path.into == nil {
				k.unknown++
				k.firstUnknown = cmp.Or(k.firstUnknown, key)
			}
		}
	case unstable.InlineTable:
		k.all++
	case unstable.Array:
		path.depth++
	}
	switch {
	case k.unknown > maxUnknownKeys:
		return path, fmt.Errorf("more than the limit of %d unknown keys, such as %.60q", maxUnknownKeys, k.firstUnknown)
	case k.all > maxTOMLKeys:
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

// memberType returns the type that holds key's value in t, or nil if t has no such key.
func memberType(t reflect.Type, key string) reflect.Type {
	switch t.Kind() {
	case reflect.Interface:
		return t
	case reflect.Map:
		return t.Elem()
	case reflect.Pointer, reflect.Slice:
		return memberType(t.Elem(), key)
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if field.IsExported() && name != "-" && strings.EqualFold(key, cmp.Or(name, field.Name)) {
				return field.Type
			}
		}
	}
	return nil
}
