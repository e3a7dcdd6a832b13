package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The validator compares numbers as exact fractions, so 1e999999999 would cost gigabytes.
const maxDigits, maxExponent = 100, 400

// maxInStrings bounds the JSON that one call may send inside strings, where the
// gate's count of elements cannot see it.
const maxInStrings = 64 << 10

// Raw checks arguments against a ready-made JSON Schema, for a tool that has no
// Go type. It is safe for concurrent use.
type Raw struct {
	schema *jsonschema.Schema
	view   view
}

// NewRaw compiles schema, with formats asserted. A reference to a file or the
// network is an error.
func NewRaw(schema []byte) (*Raw, error) {
	doc, err := parseStrict(schema)
	if err != nil {
		return nil, fmt.Errorf("the input schema %w", err)
	}
	const location = "tool:///schema.json"
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // it has no loader for any scheme, so nothing is fetched
	c.AssertFormat()
	if err := c.AddResource(location, doc); err != nil {
		return nil, fmt.Errorf("the input schema: %w", err)
	}
	compiled, err := c.Compile(location)
	if err != nil {
		return nil, fmt.Errorf("the input schema: %w", err)
	}
	return &Raw{compiled, view(nil).with(compiled)}, nil
}

// parseStrict reads JSON with exact numbers.
func parseStrict(raw []byte) (any, error) {
	if !jsontext.Value(raw).IsValid() {
		return nil, errors.New(ruleSyntax + ", with no key given twice")
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(raw))
}

// Check returns the arguments as the handler should get them: after the same
// lossless step as [Input.Decode], compact, and with sorted keys.
//
// Beyond the schema, it refuses a key that differs from a property only by case,
// which encoding/json would bind to it unchecked; and an object that lists
// properties takes no others unless its schema says so.
func (r *Raw) Check(raw []byte) (args jsontext.Value, errs []FieldError) {
	doc, err := parseStrict(orEmpty(raw))
	if err != nil {
		return nil, []FieldError{{Rule: err.Error()}}
	}
	var w rawWalk
	doc = w.value(r.view, doc)
	if _, ok := doc.(map[string]any); !ok {
		return nil, []FieldError{{Rule: "must be an object"}}
	}
	if w.errs != nil {
		return nil, w.errs
	}
	if err := r.schema.Validate(doc); err != nil {
		return nil, rawErrors(err, r.view, doc)
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(doc); err != nil {
		return nil, []FieldError{{Rule: ruleSyntax}}
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// rawWalk applies what [Raw.Check] adds to the schema.
type rawWalk struct {
	path      []step
	errs      []FieldError
	inStrings int // bytes
}

func (w *rawWalk) fail(rule string) {
	if len(w.errs) < maxErrors {
		w.errs = append(w.errs, FieldError{Path: joinSteps(w.path), Rule: rule})
	}
}

func (w *rawWalk) value(at view, v any) any {
	if len(w.errs) == maxErrors {
		return v
	}
	if len(w.path) > maxDepth {
		w.fail(fmt.Sprintf("must be nested at most %d deep", maxDepth))
		return v
	}
	if s, ok := v.(string); ok && at.excludes("string") {
		v = w.inString(s)
	}
	switch v := v.(type) {
	case json.Number:
		if _, exponent := splitExponent(string(v)); len(v) > maxDigits || max(exponent, -exponent) > maxExponent {
			w.fail(fmt.Sprintf("must have at most %d digits and an exponent within %d", maxDigits, maxExponent))
		} else if digits, ok := wholeNumber(string(v)); ok && at.excludes("number") {
			return json.Number(digits)
		}
	case []any:
		for i := range v {
			w.path = append(w.path, step{index: i, kind: kindList})
			v[i] = w.value(at.item(i), v[i])
			w.path = w.path[:len(w.path)-1]
		}
	case map[string]any:
		w.object(at, v)
	}
	return v
}

// inString returns the number, boolean, list or object that s holds, or else s.
func (w *rawWalk) inString(s string) any {
	raw := jsontext.Value(s)
	if k := raw.Kind(); k != '{' && k != '[' && s != "true" && s != "false" && !isNumber(raw) {
		return s
	}
	w.inStrings += len(s)
	if w.inStrings > maxInStrings {
		w.fail(fmt.Sprintf("must be sent as JSON, not inside a string: the limit for that is %d bytes a call", maxInStrings))
		return s
	}
	if inner, err := parseStrict(raw); err == nil {
		return inner
	}
	return s
}

func (w *rawWalk) object(at view, object map[string]any) {
	names := at.names()
	closed := at.closed(len(w.path) == 0)
	for i, key := range slices.Sorted(maps.Keys(object)) {
		inner, allowed := at.property(key)
		_, declared := slices.BinarySearch(names, key)
		w.path = append(w.path, memberStep(key, i, declared))
		switch {
		case len(w.errs) == maxErrors:
		case !declared && (closed && !allowed || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })):
			w.path[len(w.path)-1] = unknownStep(key, i)
			w.fail(unknownField(names))
		case declared && object[key] == nil && inner.excludes("null"):
			delete(object, key)
		default:
			object[key] = w.value(inner, object[key])
		}
		w.path = w.path[:len(w.path)-1]
	}
}

func memberStep(key string, i int, declared bool) step {
	if declared {
		return step{name: key, kind: kindStruct}
	}
	return step{index: i, kind: kindMap}
}

// Leaves lists the arguments that Check returned, as [Input.Leaves] does. A key
// that the schema does not declare is listed as the entry of a map.
func (r *Raw) Leaves(args jsontext.Value) iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) {
		if doc, err := parseStrict(orEmpty(args)); err == nil {
			rawLeaves(r.view, "", doc, yield)
		} else {
			yield(Leaf{Text: string(args)}) // Check did not return this, so it is listed whole rather than as no arguments
		}
	}
}

func rawLeaves(at view, path string, v any, yield func(Leaf) bool) bool {
	switch v := v.(type) {
	case nil:
		return yield(literal(path, "null"))
	case string:
		return yield(Leaf{Path: path, Text: v, Closed: at.closes(v)})
	case []any:
		for i, item := range v {
			if !rawLeaves(at.item(i), itemPath(path, i), item, yield) {
				return false
			}
		}
		return len(v) > 0 || yield(literal(path, "[]"))
	case map[string]any:
		names := at.names()
		for i, key := range slices.Sorted(maps.Keys(v)) {
			to := fieldPath(path, key)
			if _, declared := slices.BinarySearch(names, key); !declared || !plainName(key) {
				entry := entryPath(path, i)
				to = entry + ".value"
				if !yield(Leaf{Path: entry + ".key", Text: key, Closed: declared}) {
					return false
				}
			}
			if inner, _ := at.property(key); !rawLeaves(inner, to, v[key], yield) {
				return false
			}
		}
		return len(v) > 0 || path == "" || yield(literal(path, "{}"))
	}
	return yield(literal(path, fmt.Sprint(v))) // a boolean or json.Number
}
