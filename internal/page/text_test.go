package page

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
)

const diff = "--- a/refunds.md\n+++ b/refunds.md\n@@ -1,4 +1,5 @@\n # Refunds\n \n-Refunds take ten days.\n+Refunds take five days.\n+They go to the card that paid.\n Ask billing if in doubt.\n"

func TestSpans(t *testing.T) {
	blanks, breaks := strings.Repeat(" \u00a0", 40), strings.Repeat("\n ", 5)+"\n"
	for text, want := range map[string][]span{
		"a\u200bb":                        {{Text: "a"}, {Text: `⟦\u200b⟧`, Escaped: true}, {Text: "b"}},
		`⟦\u200b⟧`:                        {{Text: `⟦\u27e6⟧`, Escaped: true}, {Text: `\u200b⟧`}},
		"a" + strings.Repeat("\u0301", 6): {{Text: "a"}, {Text: "⟦" + strings.Repeat(`\u0301`, 6) + "⟧", Escaped: true}},
		"a" + blanks + "b":                {{Text: "a"}, {Text: blanks, Padding: "80 blanks"}, {Text: "b"}},
		"a" + breaks + "b":                {{Text: "a"}, {Text: breaks, Padding: "6 line breaks"}, {Text: "b"}},
		"Vie\u0323\u0302t שָׁלוֹם\n\n\n\t日本語": {{Text: "Vie\u0323\u0302t שָׁלוֹם\n\n\n\t日本語"}},
	} {
		if got := reveal(text, nil).spans(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestOnlyChangesAreColouredAsDiffs(t *testing.T) {
	for _, c := range []struct {
		effect     effect.Effect
		text, want string
	}{
		{effect.Write, diff, "heading,hunk,,removed,added,"},
		{effect.Write, "- milk\n+ eggs\n", "prose"},
		{effect.Send, diff, "prose"},
	} {
		var classes []string
		for _, b := range previewOf(c.effect, c.text) {
			classes = append(classes, b.Class)
		}
		if got := strings.Join(classes, ","); got != c.want {
			t.Errorf("%s %q: got %q", c.effect, c.text, got)
		}
	}
}

func TestAPreviewCanBeReadBackExactly(t *testing.T) {
	parts := []string{"a", " ", "\n", "\r\n", "\t", "+", "-", "\n@@ -1 +1 @@", "\u0301", "\u200d", "\u202e", "\x00", "\xff", "⟦", "⟧", `\`, "ب"}
	escape := regexp.MustCompile(`⟦(\\[^⟧]*)⟧`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text, got string
		for range random.IntN(12) {
			text += strings.Repeat(parts[random.IntN(len(parts))], []int{1, 1, 7, 70}[random.IntN(4)])
		}
		copied := provenance.Span{Start: random.IntN(40), End: random.IntN(400)}
		for _, b := range previewOf(effect.Write, text, copied) {
			for _, s := range b.Spans {
				if s.Escaped {
					var err error
					s.Text, err = strconv.Unquote(`"` + escape.ReplaceAllString(s.Text, "$1") + `"`)
					check(t, err)
				}
				got += s.Text
			}
		}
		if got != text {
			t.Fatalf("%q reads back as %q", text, got)
		}
	}
}

func previewOf(e effect.Effect, text string, copied ...provenance.Span) []block {
	return newCallView(&approval.Prompt{
		Action:   approval.Action{Effect: e, Preview: []byte(text)},
		Findings: provenance.Findings{Copied: map[string][]provenance.Span{approval.PreviewPath: copied}},
	}).Blocks
}

// bracketed returns the text of blocks, with each marked span in braces.
func bracketed(blocks []block) (text string) {
	for _, b := range blocks {
		for _, s := range b.Spans {
			if s.mark != (mark{}) {
				s.Text = "{" + s.Text + "}"
			}
			text += s.Text
		}
	}
	return text
}

func TestCopiedPassagesAreMarked(t *testing.T) {
	for _, c := range []struct {
		text   string
		copied []provenance.Span
		want   string
	}{
		{"one two three", []provenance.Span{{Start: 6, End: 9}, {Start: 4, End: 7}, {Start: 5, End: 6}}, "one {two t}hree"},
		{"\u202e\xff é two", []provenance.Span{{Start: 8, End: 99}}, `⟦\u202e⟧⟦\xff⟧ é {two}`},
		{`a⟦\u200b⟧`, []provenance.Span{{Start: 0, End: 4}}, `{a}⟦\u27e6⟧\u200b⟧`}, // a mark's edge hides no imitation
	} {
		if got := bracketed(previewOf(effect.Send, c.text, c.copied...)); got != c.want {
			t.Errorf("%q: got %q", c.text, got)
		}
	}
}

func TestChangesAreMarkedWithinTheLine(t *testing.T) {
	const head = "@@ -1 +1 @@\n"
	filler := strings.Repeat("same ", maxCompared)
	for _, want := range []string{
		"-Pay {10 }to Ann by {May}.\n+Pay {100 }to Ann by {June}.\n",
		"-{a }b\n-c {d}\n+{x }b\n+c {y}\n",
		"-Take {ten }days.\n+Take {five }days.\n+{Or less.\n}",
		" kept\n+new\n kept\n-gone\n",
		"-x {a " + filler + "b }y\n+x {c " + filler + "d }y\n",
	} {
		plain := strings.NewReplacer("{", "", "}", "").Replace(want)
		if got := bracketed(previewOf(effect.Write, head+plain)); got != head+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
