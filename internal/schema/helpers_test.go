package schema_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// These three stand in for the types of package framework.
type (
	untrusted[T any] struct {
		_     schema.Mark
		Value T
	}
	secret struct{ _ schema.Forbidden }
	cursor string
)

func init() { schema.Declare[cursor](schema.Rules{Validate: "max=8", From: "server"}) }

func mark[T any](v T) untrusted[T] { return untrusted[T]{Value: v} }

// UUID is known by its name, as those of the UUID libraries are.
type UUID [16]byte

func (u UUID) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:]), nil
}

func (u *UUID) UnmarshalText(b []byte) error {
	_, err := hex.Decode(u[:], bytes.ReplaceAll(b, []byte("-"), nil))
	return err
}

// sku is a domain type whose errors quote their input.
type sku struct{ code string }

func (s sku) MarshalText() ([]byte, error) { return []byte("SKU-" + s.code), nil }

func (s *sku) UnmarshalText(b []byte) error {
	code, ok := strings.CutPrefix(strings.ToUpper(string(b)), "SKU-")
	if s.code = code; !ok {
		return fmt.Errorf("bad SKU %q", b)
	}
	return nil
}

type period struct {
	From int `json:"from"`
	To   int `json:"to"`
}

var errBackwards = errors.New("from is after to")

func (p period) Validate() error {
	if p.From > p.To {
		return errBackwards
	}
	return nil
}

const (
	someUUID = "550e8400-e29b-41d4-a716-446655440000"
	madeUp   = "AK" + "IAMADEUPMADEUP2345" // has the format of a secret
)

// one returns a struct whose only field is a T with the JSON name v and further tags.
func one[T any](tags string) reflect.Type {
	if !strings.Contains(tags, "json:") {
		tags = `json:"v" ` + tags
	}
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tags)}})
}

func input(t testing.TB, typ reflect.Type) *schema.Input {
	t.Helper()
	in, problems := schema.NewInput(typ)
	if problems != nil {
		t.Fatalf("%s: %+v", typ, problems)
	}
	return in
}

func output(t testing.TB, typ reflect.Type) *schema.Output {
	t.Helper()
	out, problems := schema.NewOutput(typ)
	if problems != nil {
		t.Fatalf("%s: %+v", typ, problems)
	}
	return out
}

func decode[T any](t testing.TB, raw string) (v T, errs []schema.FieldError) {
	t.Helper()
	errs = input(t, reflect.TypeFor[T]()).Decode([]byte(raw), reflect.ValueOf(&v).Elem())
	return v, errs
}

// encode also holds the result to its schema and its limit.
func encode(t testing.TB, v any, limit int) (string, error) {
	t.Helper()
	out := output(t, reflect.TypeOf(v))
	const before = "kept"
	got, wrapped, err := out.Encode([]byte(before), reflect.ValueOf(v), sanitize.Cleaner{}, limit)
	text, kept := strings.CutPrefix(string(got), before)
	if !kept || len(text) > limit || err != nil && text != "" || wrapped != strings.Contains(text, `"untrusted":`) || wrapped && !out.Untrusted() {
		t.Fatalf("limit %d: got %s, %v, %v", limit, got, wrapped, err)
	}
	if err == nil {
		if err := judge(t, out.Schema())(text); err != nil {
			t.Fatalf("%s breaks its schema: %v", text, err)
		}
	}
	return text, err
}

// judge returns an independent validator for a schema.
func judge(t testing.TB, published []byte) func(string) error {
	t.Helper()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(published))
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	c.AssertContent()
	if err = errors.Join(err, c.AddResource("test:///schema", doc)); err != nil {
		t.Fatalf("%s: %v", published, err)
	}
	compiled, err := c.Compile("test:///schema")
	if err != nil {
		t.Fatalf("%s: %v", published, err)
	}
	return func(raw string) error {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(raw))
		if err != nil {
			return err
		}
		return compiled.Validate(doc)
	}
}

func faults(errs []schema.FieldError) string {
	var list []string
	for _, e := range errs {
		list = append(list, strings.TrimSpace(e.Path+" "+e.Rule))
	}
	return strings.Join(list, "; ")
}

// listing writes leaves as path=text, with strings quoted and a ? after free text.
func listing(leaves func(func(schema.Leaf) bool)) string {
	var list []string
	for leaf := range leaves {
		if leaf.Kind == schema.String {
			leaf.Text = `"` + leaf.Text + `"`
		}
		if !leaf.Closed {
			leaf.Text += "?"
		}
		list = append(list, leaf.Path+"="+leaf.Text)
	}
	return strings.Join(list, " ")
}
