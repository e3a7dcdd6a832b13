package safejson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/safejson"
)

func TestTextShowsWhatIsHiddenAndKeepsTheValue(t *testing.T) {
	for s, want := range map[string]string{
		"東京 <a> & é":               "東京 <a> & é",
		"a\n\"b\"":                 `a\n\"b\"`,
		"\x1b[2J\x7f\u009b":        `\u001b[2J\u007f\u009b`,
		"\u202e\u200b\ufe0f\u3164": `\u202e\u200b\ufe0f\u3164`,
		"\U000E0041⟪\u2800⟫":       `\udb40\udc41\u27ea\u2800\u27eb`,
	} {
		var back string
		got := safejson.Text(s)
		if err := json.Unmarshal([]byte(`"`+got+`"`), &back); err != nil || got != want || back != s {
			t.Errorf("Text(%q) = %s, which reads as %q, %v", s, got, back, err)
		}
	}
}

func TestIndentKeepsOrderRepeatsAndNumbers(t *testing.T) {
	got, err := safejson.Indent([]byte("{\"b\":9007199254740995,\"a\u202e\":\"\xff\",\"b\":1.0}"))
	if want := "{\n  \"b\": 9007199254740995,\n  \"a\\u202e\": \"\uFFFD\",\n  \"b\": 1.0\n}\n"; got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestIndentRefuses(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for raw, ok := range map[string]bool{nested(safejson.MaxDepth): true, nested(safejson.MaxDepth + 1): false, `{"a":`: false, `[1`: false, `{a}`: false} {
		if _, err := safejson.Indent([]byte(raw)); (err == nil) != ok {
			t.Errorf("%.20s: %v", raw, err)
		}
	}
}

func TestMarshalSortsKeys(t *testing.T) {
	if got, err := safejson.Marshal(map[string]string{"b": "\u200b", "a": ""}); got != "{\n  \"a\": \"\",\n  \"b\": \"\\u200b\"\n}\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCounterSkipsStringsAndComments(t *testing.T) {
	for text, want := range map[string]int{
		`[1,{"a":"[,\"{"}]`:     3,
		`["\\",1]`:              2,
		"\"stray\n[1,2]":        2,
		`/*/ ", */ [1,2] // ,,`: 2,
		`["//",1]`:              2,
	} {
		c := safejson.Counter{Comments: true}
		for i := range len(text) {
			c.Add([]byte{text[i]})
		}
		if c.Values != want {
			t.Errorf("%s: %d values, want %d", text, c.Values, want)
		}
	}
}
