package schema_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

type (
	state     string
	rank      int
	level     int // written as a word
	noValues  int
	generated int
	ownJSON   int
)

var levels = []string{"low", "high"}

func (state) Enum() []state          { return []state{"open", "closed"} }
func (*rank) Enum() []rank           { return []rank{1, 2} }
func (level) Enum() []level          { return []level{0, 1} }
func (noValues) Enum() []noValues    { return nil }
func (g generated) Enum() *generated { return &g }

func (ownJSON) Enum() []ownJSON              { return []ownJSON{1} }
func (ownJSON) MarshalJSON() ([]byte, error) { return []byte("[]"), nil }

func (l level) MarshalText() ([]byte, error) { return []byte(levels[l]), nil }

func (l *level) UnmarshalText(text []byte) error {
	*l = level(slices.Index(levels, string(text)))
	return nil
}

// A size lists its values as plain numbers.
type size int

func (size) Enum() []int { return []int{1, 2} }

func TestATypeDeclaresItsEnum(t *testing.T) {
	for _, c := range []struct {
		typ             reflect.Type
		good, bad, enum string
	}{
		{one[state](``), `"open"`, `"new"`, `["open","closed"]`},
		{one[state](`validate:"oneof=closed"`), `"closed"`, `"open"`, `["closed"]`},
		{one[[]rank](`validate:"max=2"`), `[2]`, `[3]`, `[1,2]`},
		{one[size](``), `2`, `3`, `[1,2]`},
		{one[*level](``), `"high"`, `"1"`, `["low","high"]`},
		{one[map[state]int](`validate:"max=2"`), `{"open":1}`, `{"new":1}`, `["open","closed"]`},
	} {
		good, bad := faultsOf(t, c.typ, `{"v":`+c.good+`}`), faultsOf(t, c.typ, `{"v":`+c.bad+`}`)
		if published := string(input(t, c.typ).Schema()); good != "" || !strings.Contains(bad, "one of") || !strings.Contains(published, `"enum":`+c.enum) {
			t.Errorf("%s: %q, %q", published, good, bad)
		}
	}
	if got := faultsOf(t, one[generated](``), `{"v":7}`); got != "" {
		t.Errorf("another kind of Enum method: %s", got)
	}
}

func TestAnUnknownValuePassesOnlyMarked(t *testing.T) {
	type row struct {
		Ours   state            `json:"ours"`
		Theirs untrusted[state] `json:"theirs"`
	}
	got, err := encode(t, row{"open", mark[state]("triaged")}, 1000)
	if got != `{"ours":"open","theirs":{"source":"theirs","untrusted":"triaged"}}` {
		t.Error(got, err)
	}
	if _, err := encode(t, row{Ours: "triaged"}, 1000); err == nil {
		t.Error("an unknown value passed unmarked")
	}
	output(t, one[untrusted[ownJSON]](``))
	if published := string(output(t, reflect.TypeFor[row]()).Schema()); !strings.Contains(published, `Usually one of \"open\", \"closed\".`) {
		t.Error(published)
	}
}
