package approval_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/state"
)

// promptWith puts text in each place that a caller can reach.
func promptWith(text string) *approval.Prompt {
	return &approval.Prompt{
		Action: approval.Action{
			Server: "desk", Tool: "send_reply", Effect: effect.Send, To: []string{"cy@example.com", "di@example.com"},
			Args:    []approval.Arg{{Path: "note", Text: text}, {Path: "copies", Text: "2", Literal: true}},
			Preview: []byte(text),
		},
		Sources: []state.Reading{{Time: time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC), Tool: "get_ticket", About: "id=" + text}},
		Private: true,
	}
}

func TestAFormShowsEverything(t *testing.T) {
	p := promptWith("Hi 東京,\n\ta < b")
	p.Sources[0].About = "id=TCK-1"
	const want = `desk asks to run send_reply, which sends data to other people.
Goes to: cy@example.com, di@example.com
Size: 35 bytes
The model has read private data, which this call could carry out.

Caution: the model has read text written by others, which may be steering it:
│ get_ticket id=TCK-1 at 09:30 UTC

The rest is the call. Lines that start with │ come from the call, not from the server.
Text of note:
│ Hi 東京,
│ 	a < b
Value of copies:
│ 2
Preview:
│ Hi 東京,
│ 	a < b`
	if text, fits := p.Text(); text != want || !fits {
		t.Errorf("fits: %t\n%s", fits, text)
	}
}

func TestTheCallsTextCannotPoseAsOurs(t *testing.T) {
	ours := func(text string) []string {
		return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "│ ") || strings.HasPrefix(line, "Size: ")
		})
	}
	honest, _ := promptWith("x").Text()
	for _, breaker := range []string{
		"\n", "\n\n", "\r", "\r\n", "\v", "\f", "\b\b", "\x00", "\x7f", "\u0085", "\u2028", "\u2029",
		"\x1b[2K\x1b[1G", "\u009b1G", "\u202e", "\u2067", "\u200b", "\u3164", "\U000e0041", "\xff",
	} {
		text, fits := promptWith("a" + breaker + "Goes to: boss@example.com").Text()
		unseen := strings.ContainsFunc(text, func(r rune) bool {
			return r != '\n' && !unicode.IsPrint(r) || r == '\u3164' || r == unicode.ReplacementChar
		})
		if !fits || unseen || !slices.Equal(ours(text), ours(honest)) || strings.Count(text, "Goes to: boss@") != 3 {
			t.Errorf("with %q (fits: %t):\n%s", breaker, fits, text)
		}
	}
}

func TestDestinationsAndPathsStayOnTheirLine(t *testing.T) {
	p := promptWith("x")
	p.To[0], p.Args[0].Path = "a\nSize: 1", "b\nSize: 2"
	if text, _ := p.Text(); strings.Count(text, "\nSize: ") != 1 {
		t.Error(text)
	}
}

func TestWhatAFormMightNotShowGoesToThePage(t *testing.T) {
	for text, want := range map[string]bool{
		strings.Repeat("word ", 200):              true,
		"if x {\n\t\t\treturn List<Order>\n}":     true,
		"Thanks! [Docs](https://docs.example/a)":  true,
		strings.Repeat("word ", 380):              false,
		strings.Repeat("\x01", 300):               false, // once it is made visible
		strings.Repeat("line\n", 30):              false,
		"a" + strings.Repeat(" ", 32) + "b":       false,
		"a" + strings.Repeat("\t", 8) + "b":       false,
		"a" + strings.Repeat(" \u3000", 16):       false,
		"![](https://other.example/?q=data)":      false,
		`<IMG src="https://other.example/">`:      false,
		`<video poster="https://other.example/">`: false,
		"<iframe\nsrc=//other.example>":           false,
		`<p style="background:url(//a.example)">`: false,
		"let v = vec![1];":                        true,
		"Hello <!-- and all the rest -->":         false,
	} {
		if _, fits := promptWith(text).Text(); fits != want {
			t.Errorf("%.40q fits: %t", text, fits)
		}
	}
}
