package schema_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

const guessable = "Hunter22x"

// encodeText returns v as a model would read it.
func encodeText[T any](t *testing.T, v T, exact ...string) string {
	t.Helper()
	cleaner := sanitize.Cleaner{Extra: []*sanitize.Secrets{sanitize.NewSecrets(exact...)}}
	text, _, err := output(t, reflect.TypeFor[T]()).Encode(nil, reflect.ValueOf(v), cleaner, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNameAndValueApart(t *testing.T) {
	type nameFirst struct{ Name, Value string }
	type valueFirst struct{ ParameterValue, ParameterKey *string }
	type wrappedApart struct{ Value, Key untrusted[string] }
	for name, masked := range map[string]bool{"DB_PASSWORD": true, "CAMPAIGN": false} {
		foreign := func(text string) string {
			return encodeText(t, mark(json.RawMessage(strings.NewReplacer("NAME", name, "VALUE", guessable).Replace(text))))
		}
		for form, got := range map[string]string{
			"struct":               encodeText(t, mark([]nameFirst{{name, guessable}, {"REGION", "kept1234"}})),
			"pointers":             encodeText(t, mark([]valueFirst{{new(guessable), &name}, {new("kept1234"), nil}})),
			"wrapped fields":       encodeText(t, struct{ Env []wrappedApart }{[]wrappedApart{{mark(guessable), mark(name)}, {mark("kept1234"), mark("")}}}),
			"map":                  encodeText(t, mark(map[string]string{"name": name, "value": guessable, "note": "kept1234"})),
			"map of any":           encodeText(t, mark(map[string]any{"variable": name, "value": []string{guessable}, "note": "kept1234", "id": nil})),
			"under its name":       encodeText(t, mark(map[string]struct{ Value, Type string }{name: {guessable, "kept1234"}})),
			"JSON":                 foreign(`[{"name":"NAME","value":"VALUE"},{"value":"kept1234"}]`),
			"JSON, value first":    foreign(`[{"value":"kept1234"},{"value":"VALUE","about":{"name":"a"},"key":"NAME"}]`),
			"JSON, under its name": foreign(`{"NAME":{"value":"VALUE"},"other":{"value":"kept1234","name":["password"]}}`),
		} {
			if strings.Contains(got, guessable) == masked || !strings.Contains(got, "kept1234") {
				t.Errorf("%s, named %s: %s", form, name, got)
			}
		}
	}
}

func TestUnguessedSparesOnlyGuessesInItsField(t *testing.T) {
	type share struct {
		Password string `json:"password" unguessed:"the room's public code"`
		Pwd      string `json:"pwd"`
	}
	type result struct {
		Shares untrusted[[]share] `json:"shares"`
		Sample untrusted[string]  `json:"sample" unguessed:"the manual's own text"`
		Other  untrusted[string]  `json:"other"`
	}
	got := encodeText(t, result{
		Shares: mark([]share{{guessable, "Masked22x"}}),
		Sample: mark("password=Sample22x " + madeUp + " exact-value \u200b"),
		Other:  mark("password=Masked22x"),
	}, "exact-value")
	for text, kept := range map[string]bool{guessable: true, "Sample22x": true, "Masked22x": false, madeUp: false, "exact-value": false, "\u200b": false} {
		if strings.Contains(got, text) != kept {
			t.Errorf("%q is kept: %v, in %s", text, !kept, got)
		}
	}
	want := []string{"unguessed on shares[].password: the room's public code", "unguessed on sample: the manual's own text"}
	if got := output(t, reflect.TypeFor[result]()).OptOuts(); !slices.Equal(got, want) {
		t.Errorf("OptOuts = %q, want %q", got, want)
	}
}

func TestUnguessedNeedsAReasonAndText(t *testing.T) {
	type tree struct {
		Token    string `unguessed:"why"`
		Children []tree
	}
	type Inner struct{ Token string }
	type embeds struct {
		Inner `unguessed:"why"`
	}
	for name, typ := range map[string]reflect.Type{
		"no reason": one[untrusted[string]](`unguessed:" "`),
		"number":    one[int](`unguessed:"why"`),
		"struct":    one[untrusted[Inner]](`unguessed:"why"`),
		"any":       one[untrusted[any]](`unguessed:"why"`),
		"recursive": one[untrusted[tree]](``),
		"embedded":  one[untrusted[embeds]](``),
	} {
		if _, problems := schema.NewOutput(typ); len(problems) == 0 || !strings.Contains(problems[0].Text, "unguessed") {
			t.Errorf("%s: problems are %+v", name, problems)
		}
	}
	if _, problems := schema.NewInput(one[string](`validate:"max=9" unguessed:"why"`)); len(problems) != 1 {
		t.Errorf("in an input: problems are %+v", problems)
	}
}
