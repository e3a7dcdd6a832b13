package schema_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/schema"
)

type (
	tree struct {
		Name string  `json:"name" validate:"id" from:"server"`
		Kids []*tree `json:"kids,omitempty" validate:"max=2"`
	}
	chain     struct{ Next *chain }
	lists     []lists
	day       time.Time
	writeOnly struct{ N int }
	wrongHook struct{ N int }
	otherHook struct{ N int }
	vault     struct {
		Next *vault
		Any  any
		Key  secret
	}
)

func (*writeOnly) UnmarshalText([]byte) error { return nil }
func (wrongHook) Validate() bool              { return true }
func (otherHook) Validate() error             { return nil }

type panicky int

func (panicky) Validate() error { panic("made up") }

type problemCase struct {
	typ         reflect.Type
	field, text string
}

func wantProblem(t *testing.T, tc problemCase, problems []schema.Problem) {
	t.Helper()
	if len(problems) != 1 || problems[0].Field != tc.field || !strings.Contains(problems[0].Text, tc.text) || problems[0].Fix == "" {
		t.Errorf("%s\n got %+v\nwant %s: %s", tc.typ, problems, tc.field, tc.text)
	}
}

func TestInputProblems(t *testing.T) {
	for _, tc := range []problemCase{
		{reflect.TypeFor[string](), "", "not a struct"},
		{one[string](``), "v", "string has no bound"},
		{one[[]byte](``), "v", "string has no bound"},
		{one[sku](``), "v", "string has no bound"},
		{one[[]int](``), "v", "items has no bound"},
		{one[[]string](`validate:"max=2"`), "v[]", "string has no bound"},
		{one[map[string]int](`validate:"max=2"`), "v[key]", "string has no bound"},
		{one[map[cursor]int](``), "v", "entries has no bound"},
		{one[map[int]int](`validate:"max=2"`), "v[key]", "cannot be the key"},
		{one[map[string]int](`validate:"max=2,dive,keys,id"`), "v", "no endkeys"},

		{one[chain](``), "v.Next", "contains itself"},
		{one[lists](`validate:"max=2"`), "v[]", "contains itself"},
		{one[any](``), "v", "no schema describes"},
		{one[**int](``), "v", "no schema describes"},
		{one[func()](``), "v", "no JSON form"},
		{one[json.RawMessage](``), "v", "own JSON form"},
		{one[json.Number](``), "v", "own JSON form"},
		{one[time.Duration](``), "v", "nanoseconds"},
		{one[day](``), "v", "would be lost"},
		{one[writeOnly](``), "v", "cannot be shown"},
		{one[wrongHook](``), "v", "never be called"},
		{one[secret](``), "v", "never pass through a model"},
		{one[untrusted[int]](``), "v", "for results"},

		{one[int](`valdiate:"max=2"`), "v", `"valdiate" is unknown`},
		{one[int](`validate: "max=2"`), "v", "malformed"},
		{one[int](`validate:"min=1" validate:"max=2"`), "v", "malformed"},
		{one[cursor](`pattern:"^\d$"`), "v", "malformed"},
		{one[int](`json:"v,string"`), "v", "not supported"},
		{one[int](`json:"a b"`), "a b", "clients refuse"},
		{one[int](`from:"server"`), "v", "for results"},
		{one[int](`json:"v,omitzero" validate:"required"`), "v", "both required and optional"},

		{one[int](`validate:"maks=2"`), "v", "unknown"},
		{one[int](`validate:"email"`), "v", "does not apply"},
		{one[bool](`validate:"max=1"`), "v", "does not apply"},
		{one[int8](`validate:"max=300"`), "v", "no int8"},
		{one[int](`validate:"oneof=1 x"`), "v", "no int"},
		{one[int](`validate:"oneof="`), "v", "empty or repeated"},
		{one[int](`validate:"min=1,gt=2"`), "v", "same side"},
		{one[int](`validate:"min=3,max=2"`), "v", "no value can pass"},
		{one[int](`validate:"min=1,omitempty"`), "v", "whole field"},
		{one[string](`validate:"min=3,max=2"`), "v", "no value can pass"},
		{one[string](`validate:"max=lots"`), "v", "no valid size"},
		{one[string](`validate:"id,email"`), "v", "second shape"},
		{one[string](`validate:"decimal=x"`), "v", "cannot state"},
		{one[string](`validate:"decimal=2,max=100"`), "v", "for a decimal"},
		{one[[]period](`validate:"max=2,unique"`), "v", "list of scalars"},

		{one[int](`pattern:"^a$"`), "v", "does not apply"},
		{one[cursor](`pattern:"^($"`), "v", "does not compile"},
		{one[cursor](`pattern:"^(?i)a$"`), "v", "another way"},
		{one[cursor](`pattern:"a+"`), "v", "merely contains"},
		{one[cursor](`pattern:"^a|b$"`), "v", "merely contains"},
		{one[cursor](`pattern:"^a\\$"`), "v", "merely contains"},

		{one[int](`validate:"max=2" default:"3"`), "v", "is refused"},
		{one[int](`default:"\"3\""`), "v", "is a string"},
		{one[string](`default:"a"`), "v", "no bound"},
		{one[panicky](`default:"1"`), "v", "panic"},

		{reflect.TypeFor[struct {
			A int
			b int `validate:"max=1"`
		}](), "b", "not exported"},
		{reflect.TypeFor[struct {
			period
			Start int `json:"from"`
		}](), "from", "two fields"},
		{reflect.TypeFor[struct{ *period }](), "period", "cannot be embedded"},
		{reflect.TypeFor[struct {
			period `doc:"When."`
		}](), "period", "no effect"},
	} {
		_, problems := schema.NewInput(tc.typ)
		wantProblem(t, tc, problems)
	}
}

func TestEveryProblemIsListed(t *testing.T) {
	_, problems := schema.NewInput(reflect.TypeFor[struct {
		period
		otherHook
		A string
	}]())
	if len(problems) != 3 || !strings.Contains(problems[0].Text, "none would be called") || problems[2].Field != "A" {
		t.Errorf("got %+v", problems)
	}
}

func TestOutputProblems(t *testing.T) {
	const who = "who wrote it"
	for _, tc := range []problemCase{
		{reflect.TypeFor[[]int](), "", "expect an object"},
		{one[string](``), "v", who},
		{one[string](`validate:"id"`), "v", who},
		{one[string](`validate:"email"`), "v", who},
		{one[string](`validate:"url"`), "v", who},
		{one[string](`pattern:"^a+$"`), "v", who},
		{one[sku](``), "v", who},
		{one[[]byte](``), "v", who},
		{one[[]string](``), "v[]", who},
		{one[map[string]untrusted[string]](``), "v[key]", who},
		{one[any](``), "v", "no schema describes"},
		{one[tree](``), "v.kids[]", "contains itself"},
		{one[int](`default:"1"`), "v", "for arguments"},
		{one[int](`from:"customer"`), "v", "not Untrusted"},
		{one[untrusted[string]](`from:"server"`), "v", "cannot be"},
		{one[untrusted[[]untrusted[string]]](``), "v[]", "inside another"},
		{one[*secret](``), "v", "never pass"},
		{one[untrusted[struct{ Key secret }]](``), "v.Key", "never pass"},
	} {
		_, problems := schema.NewOutput(tc.typ)
		wantProblem(t, tc, problems)
	}
	if _, problems := schema.NewOutput(one[untrusted[vault]](``)); len(problems) == 0 {
		t.Error("a secret in a recursive type passed")
	}
}

func TestAnEmbeddedTextTypeHidesNoField(t *testing.T) {
	type customer struct {
		UUID
		Name string `json:"name" validate:"max=9"`
	}
	_, in := schema.NewInput(one[customer](`validate:"max=40"`))
	_, out := schema.NewOutput(one[customer](`from:"server"`))
	for _, problems := range [][]schema.Problem{in, out} {
		if len(problems) != 1 || !strings.Contains(problems[0].Text, "Name would be lost") {
			t.Errorf("got %+v", problems)
		}
	}
	type customerID struct{ UUID }
	input(t, one[customerID](`validate:"uuid"`))
}
