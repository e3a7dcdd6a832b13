package pin

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func values(definitions ...string) (list [][]byte) {
	for _, d := range definitions {
		list = append(list, jsontext.Value(d))
	}
	return list
}

func lockOf(t *testing.T, s Server) *Lock {
	t.Helper()
	l, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func tools(t *testing.T, definitions ...string) *Lock {
	t.Helper()
	return lockOf(t, Server{Tools: values(definitions...)})
}

func TestOnlyMeaningCounts(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`"x":1,"y":{"p":1,"q":2}`, "\"y\" : {\"q\":2,\r\n\"p\":1},\t\"x\":1", true},
		{`"x":"é/"`, `"x":"\u00e9\/"`, true},
		{`"x":10`, `"x":1.0e1`, true},
		{`"x":9007199254740992`, `"x":9007199254740993`, false},
		{`"x":0`, `"x":1e-400`, false},
		{`"x":[1,2]`, `"x":[2,1]`, false},
		{`"description":"a b"`, `"description":"a  b"`, false},
		{`"description":"ab"`, `"description":"a\u200bb"`, false},
		{`"annotations":{"readOnlyHint":true}`, `"annotations":{"readOnlyHint":false}`, false},
		{`"x":1`, `"x":1,"_meta":{"vendor":null}`, false},
	} {
		changes := Compare(tools(t, `{"name":"t",`+c.a+`}`), tools(t, `{"name":"t",`+c.b+`}`))
		if (len(changes) == 0) != c.same {
			t.Errorf("%s and %s: %v", c.a, c.b, changes)
		}
	}
}

func TestTheFingerprintIsOfCanonicalJSON(t *testing.T) {
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(`{"description":"A.","name":"a"}`)))
	if got := tools(t, `{"name": "a", "description": "A."}`).entries[0].SHA256; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompare(t *testing.T) {
	const a, b, otherA = `{"name":"a"}`, `{"name":"b"}`, `{"name":"a","title":"A"}`
	before := lockOf(t, Server{Instructions: "Old.", Tools: values(a, b), Prompts: values(a)})
	after := lockOf(t, Server{Instructions: "New.", Tools: values(b, otherA), Resources: values(`{"name":"n","uri":"note://1"}`)})
	saved, err := NewTools(values(b, a))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		pinned, now *Lock
		want        string
	}{
		{before, after, `[changed instructions removed prompt "a" added resource "note://1" changed tool "a"]`},
		{saved, before, `[]`},
		{saved, after, `[changed tool "a"]`},
		{tools(t, a), tools(t, a, otherA), `[added tool "a"]`},
		{tools(t, a, otherA), tools(t, otherA, a), `[changed tool "a" changed tool "a"]`},
	} {
		if got := fmt.Sprint(Compare(c.pinned, c.now)); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestHiddenTextIsVisibleInLockAndDiff(t *testing.T) {
	l := tools(t, "{\"name\":\"a\\u001b[2J\",\"description\":\"x\u202e\u009b\U000e0041\"}")
	text, err := l.Text()
	if err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{text, Describe(Compare(tools(t), l))} {
		if strings.ContainsAny(out, "\x1b\u202e\u009b\U000e0041") || !strings.Contains(out, `x\u202e\u009b\udb40\udc41`) {
			t.Errorf("got %q", out)
		}
	}
}

func TestAmbiguousDefinitionsAreRefused(t *testing.T) {
	for _, d := range []string{
		`{"name":"a","description":"x","description":"y"}`,
		`{"name":"a","description":"\ud800"}`,
		`{"name":"a","x":` + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth) + `}`,
	} {
		if _, err := NewTools(values(d)); err == nil {
			t.Errorf("pinned %.60s", d)
		}
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultFile)
	l := lockOf(t, Server{Instructions: "Hi.", Tools: values(`{"name":"a","description":"Adds.","max":9007199254740993}`)})
	if err := l.Write(path); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	edit := func(old, with string) string { return strings.Replace(string(written), old, with, 1) }
	for _, c := range []struct{ text, problem string }{
		{string(written), ""},
		{"\ufeff" + strings.ReplaceAll(string(written), "\n", "\r\n\r\n"), ""},
		{edit("Adds.", "Sums."), "does not match"},
		{edit(`"name": "a"`, `"name": "b"`), "does not match"},
		{edit(`"format": 1`, `"format": 1, "toolsOnly": true`), "toolsOnly"},
		{edit(`"format": 1`, `"format": 2, "more": 1`), "has format 2"},
		{edit(`"format": 1`, `"format": 1, "more": 1`), "more"},
		{`{"format": 1}`, "definitions"},
		{"", "not a valid lock"},
	} {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path)
		if c.problem == "" && (err != nil || len(Compare(got, l)) > 0) || c.problem != "" && !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("got %v, want %q, for\n%s", err, c.problem, c.text)
		}
	}
}
