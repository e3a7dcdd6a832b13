package approval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	. "github.com/masugata-dev/masugata/internal/approval" //nolint:revive // the rules read better bare
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
)

var narrow = Room{Lines: 4}

// promptWith puts text in each place that a caller can reach.
func promptWith(text string) *Prompt {
	return &Prompt{Action: Action{
		Server: "desk", Tool: "send_reply", Effect: effect.Send, To: []string{"cy@example.com", "di@example.com"},
		Args:    []Arg{{Path: "note", Text: text}, {Path: "copies", Text: "2", Literal: true}},
		Summary: []byte(text), Preview: []byte(text),
	}}
}

func TestAFormShowsEverything(t *testing.T) {
	p := promptWith("Hi 東京,\n\ta < b")
	p.Summary = []byte("Mails two copies.")
	p.Args = append(p.Args, Arg{Path: "ids[0]", Text: "A-1"}, Arg{Path: "ids[1]", Text: "7"},
		Arg{Path: "logo", File: &File{Size: 9, Type: "image/png"}}, Arg{Path: "list", Text: "a,b", File: &File{Size: 3, Type: "text/csv"}})
	p.Findings = provenance.Findings{Warning: "text was copied.", Dropped: true, Facts: []provenance.Fact{
		{What: "cy@example.com", Kind: provenance.Named, Source: provenance.Source{Tool: "get_ticket", Label: "TCK-1", Field: "sender"}},
	}}
	const want = `Warning: text was copied.
send_reply sends data to other people: copies 2, ids A-1 "7", logo (image/png, 9 bytes)
Goes to: cy@example.com, di@example.com
- cy@example.com: from get_ticket TCK-1 (sender)
- Older readings were dropped, and could not be checked.
│ Mails two copies.
Text of note:
│ Hi 東京,
│ 	a < b
Text of list (text/csv, 3 bytes):
│ a,b
Preview:
│ Hi 東京,
│ 	a < b`
	if text, obstacle := p.Form(OwnRoom); text != want {
		t.Errorf("%s\n%s", obstacle, text)
	}
}

func TestAnOrdinaryChangeFitsAnyClient(t *testing.T) {
	p := &Prompt{Action: Action{Tool: "set_ticket_status", Effect: effect.Write, Args: []Arg{{Path: "id", Text: "TCK-1002"}, {Path: "status", Text: "closed"}}}}
	p.Notes = slices.Repeat([]string{"A remark, for which there is no room."}, 4)
	if text, _ := p.Form(narrow); text != "set_ticket_status changes data: id TCK-1002, status closed" {
		t.Errorf("%q", text)
	}
	p.Findings.Facts = slices.Repeat([]provenance.Fact{{What: "id", Kind: provenance.InProse}}, 4)
	if text, obstacle := p.Form(narrow); text != "" || !strings.Contains(obstacle, "4 lines of 72") {
		t.Errorf("with facts that matter: %q, %q", text, obstacle)
	}
}

func TestANarrowFormIsWholeAndWithinItsRoom(t *testing.T) {
	random, fitted := rand.New(rand.NewPCG(1, 2)), 0
	pieces := []string{"word", " ", "\n", "\t", "東京", "😀", `"`, "Warning: ", strings.Repeat("x", 50)}
	squeeze := strings.NewReplacer("\n│ ", "", "\n", "", " ", "", "\t", "").Replace
	for range 3000 {
		var b strings.Builder
		for range random.IntN(14) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		room := Room{Lines: 1 + random.IntN(8)}
		text, obstacle := (&Prompt{Action: Action{Tool: "save", Effect: effect.Write, Args: []Arg{{Path: "Warning", Text: b.String()}}}}).Form(room)
		if obstacle != "" {
			continue
		}
		fitted++
		lines := strings.Split(text, "\n")
		for _, line := range lines {
			columns := len([]rune(line)) + 2*strings.Count(line, "東京") + strings.Count(line, "😀")
			if columns > Cells || strings.Contains(line, "\t") || strings.HasPrefix(line, "Warning:") || len(lines) > room.Lines || !strings.Contains(squeeze(text), squeeze(b.String())) {
				t.Fatalf("%q in %d lines:\n%s", b.String(), room.Lines, text)
			}
		}
	}
	if fitted < 1000 {
		t.Errorf("only %d fitted", fitted)
	}
}

func TestTheCallsTextCannotPoseAsOurs(t *testing.T) {
	for _, breaker := range []string{
		"\n", "\n\n", "\r", "\r\n", "\v", "\f", "\b\b", "\x00", "\x7f", "\u0085", "\u2028", "\u2029", `", copies 1, to "`,
		"\x1b[2K\x1b[1G", "\u009b1G", "\u202e", "\u2067", "\u200b", "\u3164", "\U000e0041", "\xff",
	} {
		text, obstacle := promptWith("a" + breaker + "Goes to: boss@example.com").Form(OwnRoom)
		unseen := strings.ContainsFunc(text, func(r rune) bool {
			return r != '\n' && !unicode.IsPrint(r) || r == '\u3164' || r == unicode.ReplacementChar
		})
		headline, _, _ := strings.Cut(text, "\n")
		if unseen || strings.Count(headline, `"`) > 2 || strings.Count(text, "\nGoes to:") != 1 || strings.Count(text, "Goes to: boss@") != 3 {
			t.Errorf("with %q: %s\n%s", breaker, obstacle, text)
		}
	}
}

func TestDestinationsAndPathsStayOnTheirLine(t *testing.T) {
	p := promptWith("x")
	p.To[0], p.Args[0].Path = "a\nWarning: 1", "b\nWarning: 2"
	if text, _ := p.Form(OwnRoom); text == "" || strings.Contains(text, "\nWarning") {
		t.Error(text)
	}
}

func TestWhatAFormMightNotShowGoesToThePage(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("word ", 200):              "",
		"if x {\n\t\t\treturn List<Order>\n}":     "",
		"Thanks! [Docs](https://docs.example/a)":  "",
		"let v = vec![1]; // a comment":           "",
		strings.Repeat("word ", 380):              "does not fit",
		strings.Repeat("\x01", 300):               "does not fit", // once it is made visible
		strings.Repeat("line\n", 30):              "does not fit",
		"a" + strings.Repeat(" ", 32) + "b":       "blanks",
		"a" + strings.Repeat("\t", 8) + "b":       "blanks",
		"a" + strings.Repeat(" \u3000", 16):       "blanks",
		"![](https://other.example/?q=data)":      "image",
		`<IMG src="https://other.example/">`:      "image",
		`<video poster="https://other.example/">`: "image",
		"<iframe\nsrc=//other.example>":           "image",
		`<p style="background:url(//a.example)">`: "image",
		"Hello <!-- and all the rest -->":         "comment",
	} {
		_, obstacle := promptWith(text).Form(OwnRoom)
		if !strings.Contains(obstacle, want) || (obstacle == "") != (want == "") {
			t.Error(fmt.Sprintf("%.40q:", text), obstacle)
		}
	}
}

func TestAGrantIsNotOfferedInWordsThatWouldBeCut(t *testing.T) {
	b, r := newBench(t), request(effect.Write)
	r.Room, r.Grantable, r.Action.Preview = narrow, strings.Repeat("x", 40), nil
	if offer := b.grant(r).Prompt.Offer; offer != "" {
		t.Errorf("offered %q", offer)
	}
	b.want(RuleForm, r)
}
