package schema_test

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// holding returns a value of one[T](tags).
func holding[T any](v T, tags string) any {
	s := reflect.New(one[T](tags)).Elem()
	s.Field(0).Set(reflect.ValueOf(&v).Elem())
	return s.Interface()
}

// theirs is a struct from someone else's library.
type theirs struct {
	*period
	Title string          `json:"title" validate:"some_other_rule" gorm:"x" mystery:"y"`
	Wait  time.Duration   `json:"wait"`
	Extra json.RawMessage `json:"extra,omitempty"`
	Owner *string         `json:"owner"`
}

type blob []byte

func TestEncode(t *testing.T) {
	wrap := func(value string) string { return `{"source":"v","untrusted":` + value + `}` }
	masked := func(value string) string { return wrap(value + `,"cleaned":["secret"]`) }
	noon := time.Date(2030, 1, 31, 12, 0, 0, 0, time.FixedZone("", 9*3600))
	for _, tc := range []struct {
		v    any
		want string // the value of v; empty if it is left out
	}{
		{holding(int64(9007199254740995), ``), `9007199254740995`},
		{holding(float32(0.1), ``), `0.1`},
		{holding(noon, ``), `"2030-01-31T12:00:00+09:00"`},
		{holding(noon, `validate:"date"`), `"2030-01-31"`},
		{holding(UUID{15: 1}, ``), `"00000000-0000-0000-0000-000000000001"`},
		{holding("19.90", `validate:"decimal=2"`), `"19.90"`},
		{holding("open", `validate:"oneof=open closed"`), `"open"`},
		{holding(sku{"1"}, `from:"server"`), `"SKU-1"`},
		{holding(cursor("abc"), ``), `"abc"`},
		{holding([]int(nil), ``), `[]`},
		{holding(map[int]bool{2: true, 1: false}, ``), `{"1":false,"2":true}`},
		{holding(struct{ period }{period{1, 2}}, ``), `{"from":1,"to":2}`},
		{holding((*int)(nil), ``), ``},
		{holding(time.Time{}, `json:"v,omitzero"`), ``},
		{holding([]int{}, `json:"v,omitempty"`), ``},

		{holding("![a](b) "+madeUp, `from:"server"`), `"![a](b) ⟦no-secret⟧"`},
		{holding(mark("a < b && \"c\"\n"), `from:"customer email"`), `{"source":"customer email","untrusted":"a < b && \"c\"\n"}`},
		{holding(mark("![a](b)\x00"), ``), wrap(`"⟦no-image⟧[a](b)⟦no-hidden⟧","cleaned":["hidden","image"]`)},
		{holding([]untrusted[string]{mark(madeUp), mark("a")}, ``), `[` + masked(`"⟦no-secret⟧"`) + `,` + wrap(`"a"`) + `]`},
		{holding(mark(map[string]int{madeUp: 1, madeUp[:19] + "6": 2}), ``), masked(`{"⟦no-secret⟧":1,"⟦no-secret⟧ (2)":2}`)},
		{holding(mark([]byte(madeUp)), ``), masked(`"4p+mbm8tc2VjcmV04p+n"`)},
		{holding(mark(theirs{Title: "a", Extra: []byte(`[9007199254740995,null,"` + madeUp + `"]`)}), ``), masked(`{"title":"a","wait":0,"extra":[9007199254740995,null,"⟦no-secret⟧"]}`)},
		{holding(mark(tree{"a", []*tree{{Name: madeUp}}}), ``), masked(`{"name":"a","kids":[{"name":"⟦no-secret⟧"}]}`)},
		{holding(mark([]*int{nil, new(1)}), ``), wrap(`[null,1]`)},

		// A name tells on its own value, and on no other.
		{holding(mark(struct{ Password, Ref string }{"Xk29fjq8", "Xk29fjq8"}), ``), masked(`{"Password":"⟦no-secret⟧","Ref":"Xk29fjq8"}`)},
		{holding(mark(map[string][]string{"pwd": {"Xk29fjq8"}, "q8Xk29fj": {}}), ``), masked(`{"pwd":["⟦no-secret⟧"],"q8Xk29fj":[]}`)},
		{holding(mark[any]([]any{map[string]string{"pwd": "Xk29fjq8"}, "Xk29fjq8"}), ``), masked(`[{"pwd":"⟦no-secret⟧"},"Xk29fjq8"]`)},
		{holding(mark(http.Header{"Cookie": {"a=b; id=q8Xk29fjq8Xk29fj"}}), ``), masked(`{"Cookie":["a=b; id=⟦no-secret⟧"]}`)},

		// Bytes are searched before base64 hides them, wherever they stand.
		{holding(mark(map[string]any{"a": []byte(madeUp)}), ``), masked(`{"a":"4p+mbm8tc2VjcmV04p+n"}`)},
		{holding(mark(blob(madeUp)), ``), masked(`"4p+mbm8tc2VjcmV04p+n"`)},
		{holding(mark[any]([]struct{ B blob }{{blob(madeUp)}}), ``), masked(`[{"B":"4p+mbm8tc2VjcmV04p+n"}]`)},
		{holding(mark(struct{ Pwd []byte }{[]byte("hunter2")}), ``), masked(`{"Pwd":"⟦no-secret⟧"}`)},
		{holding(mark([]any{[]byte("\x00![a](b)"), "word"}), ``), wrap(`["ACFbYV0oYik=","word"]`)},
	} {
		want := `{"v":` + tc.want + `}`
		if tc.want == "" {
			want = `{}`
		}
		if got, err := encode(t, tc.v, 1000); got != want {
			t.Errorf("%T\n got %s, %v\nwant %s", tc.v, got, err, want)
		}
	}
}

func TestResultThatBreaksItsRulesIsRefused(t *testing.T) {
	sanitize.Register("4455667788")
	loop := &tree{}
	loop.Kids = []*tree{loop}
	for want, v := range map[string]any{
		`result v must be one of "a", "b"`:                                                      holding("do this", `validate:"oneof=a b"`),
		`result v[0] must be a UUID`:                                                            holding([]string{"do this"}, `validate:"dive,uuid"`),
		`result v[#0] must be under a key that is a UUID`:                                       holding(map[string]int{"do this": 1}, `validate:"dive,keys,uuid,endkeys"`),
		`result v must be at most 5`:                                                            holding(6, `validate:"max=5"`),
		`result v must be at most 1 items long`:                                                 holding([]int{1, 2}, `validate:"max=1"`),
		`result v must be a finite number`:                                                      holding(math.NaN(), ``),
		`result v[0] must be set, not nil`:                                                      holding([]*int{nil}, ``),
		`result v must be free of secrets`:                                                      holding("4455667788", `validate:"number"`),
		`result v must be a time that RFC 3339 can write`:                                       holding(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC), ``),
		`result v.kids[0] must be a value that encoding/json can write, nested at most 64 deep`: holding(mark(*loop), ``),
	} {
		if _, err := encode(t, v, 1000); err == nil || err.Error() != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestCutting(t *testing.T) {
	type result struct{ Long, Short untrusted[string] }
	got, err := encode(t, result{mark(strings.Repeat("東京都", 1000)), mark(strings.Repeat("a", 100))}, 500)
	if err != nil || len(got) < 497 || strings.Count(got, "truncated") != 1 || !strings.Contains(got, `⟦cut-off⟧","truncated":true}`) ||
		!strings.Contains(got, strings.Repeat("a", 100)) || strings.ContainsRune(got, '\uFFFD') {
		t.Errorf("got %d bytes, %v: %s", len(got), err, got)
	}
	for limit := 180; limit < 240; limit++ { // the cut passes over the secret
		if got, err := encode(t, mark(strings.Repeat("a ", 60)+madeUp+strings.Repeat(" b", 60)), limit); err != nil || strings.Contains(got, "AK") {
			t.Errorf("limit %d: %s, %v", limit, got, err)
		}
	}
	for _, v := range []any{holding(strings.Repeat("a", 600), `from:"server"`), holding(mark(make([]string, 600)), ``), holding(mark[any](make([]int, 600)), ``)} {
		if _, err := encode(t, v, 500); !errors.Is(err, schema.ErrTooLarge) {
			t.Errorf("%T: %v", v, err)
		}
	}
}

func TestAppendUntrusted(t *testing.T) {
	if got := schema.AppendUntrusted(nil, "log", []string{madeUp}, sanitize.Cleaner{}, 0); string(got) != `{"source":"log","untrusted":"⟦no-secret⟧","cleaned":["secret"]}` {
		t.Errorf("got %s", got)
	}
	if got := schema.AppendUntrusted(nil, "log", []string{strings.Repeat("\"", 900)}, sanitize.Cleaner{}, 200); len(got) > 200 || !json.Valid(got) || !strings.HasSuffix(string(got), `"truncated":true}`) {
		t.Errorf("got %s", got)
	}
}

func TestAppendString(t *testing.T) {
	for c := range 256 {
		for at := range 18 {
			s := strings.Repeat("a", at) + string([]byte{byte(c)}) + "é and more text"
			var back string
			if err := json.Unmarshal(schema.AppendString(nil, s), &back); err != nil || back != strings.ToValidUTF8(s, "\uFFFD") {
				t.Fatalf("%q came back as %q, %v", s, back, err)
			}
		}
	}
}

func TestOutputSaysWhoWritesIt(t *testing.T) {
	if out := output(t, reflect.TypeFor[report]()); !out.Untrusted() || !slices.Equal(out.ServerFields(), []string{"id"}) {
		t.Errorf("got %v, %v", out.Untrusted(), out.ServerFields())
	}
	if output(t, reflect.TypeFor[*period]()).Untrusted() {
		t.Error("two numbers count as untrusted")
	}
}

func TestWhatIsUnsetIsLeftOut(t *testing.T) {
	type row struct {
		Note   untrusted[*string] `json:"note"`
		Title  untrusted[string]  `json:"title,omitempty"`
		Closed time.Time          `json:"closed,omitempty"`
	}
	for want, v := range map[string]row{
		`{}`: {},
		`{"note":{"source":"note","untrusted":""},"title":{"source":"title","untrusted":"a"},"closed":"1970-01-01T00:00:00Z"}`: {mark(new("")), mark("a"), time.Unix(0, 0).UTC()},
	} {
		if got, err := encode(t, v, 1000); got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
