package page

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A text is someone else's text with its hidden characters revealed, and a mark for each byte.
type text struct {
	revealed string
	marks    []mark
}

type mark struct {
	Copied  bool // from something that the model read
	Changed bool // within its line of a diff
}

func unmarked(revealed string) text { return text{revealed, make([]mark, len(revealed))} }

func (t text) slice(start, end int) text { return text{t.revealed[start:end], t.marks[start:end]} }

// reveal returns raw with the copied passages marked. It reveals raw in one
// piece, since whether a character is hidden depends on its neighbours.
func reveal(raw string, copied []provenance.Span) text {
	t := unmarked(sanitize.Reveal(raw))
	copied = slices.SortedFunc(slices.Values(copied), func(a, b provenance.Span) int { return cmp.Compare(a.Start, b.Start) })
	for from, to := 0, 0; from < len(raw) && len(copied) > 0; {
		if from >= copied[0].End {
			copied = copied[1:]
			continue
		}
		_, size := utf8.DecodeRuneInString(raw[from:])
		end := to + size
		if strings.HasPrefix(t.revealed[to:], `⟦\`) { // an escape stands for one character
			end = to + strings.Index(t.revealed[to:], "⟧") + len("⟧")
		}
		for ; to < end; to++ {
			t.marks[to].Copied = from >= copied[0].Start
		}
		from += size
	}
	return t
}

// A span is a stretch of a text that looks the same throughout. The spans of a text hold all of it.
type span struct {
	Text string
	mark
	Escaped bool   // Text is the escapes of characters that cannot be shown as they are
	Padding string // if Text is a long run of blanks, how long
}

// A block is some whole lines of a text. Class says what they are in a diff.
type block struct {
	Class string
	Spans []span
}

// notable matches, in revealed text: escapes; more marks than any script stacks
// on one letter; and enough blanks to suggest that the text has ended.
var notable = regexp.MustCompile(`((?:⟦\\[^⟧]*⟧)+)|([\pM\x{200b}-\x{200d}]{6,})|(?:[\pZ\t]*\n){5,}|[\pZ\t\n]{60,}`)

func (t text) spans() (out []span) {
	for {
		m := notable.FindStringSubmatchIndex(t.revealed)
		if m == nil {
			return t.appendPlain(out)
		}
		s := span{Text: t.revealed[m[0]:m[1]]}
		switch breaks := strings.Count(s.Text, "\n"); {
		case m[2] >= 0:
			s.Escaped = true
		case m[4] >= 0:
			s = span{Text: "⟦" + strings.Trim(strconv.QuoteToASCII(s.Text), `"`) + "⟧", Escaped: true}
		case breaks > 1:
			s.Padding = count(breaks, "line break")
		default:
			s.Padding = count(utf8.RuneCountInString(s.Text), "blank")
		}
		out = append(t.slice(0, m[0]).appendPlain(out), s)
		t = t.slice(m[1], len(t.revealed))
	}
}

// appendPlain appends a span for each run of the same mark.
func (t text) appendPlain(out []span) []span {
	start := 0
	for end := 1; end <= len(t.marks); end++ {
		if end == len(t.marks) || t.marks[end] != t.marks[start] {
			out = append(out, span{Text: t.revealed[start:end], mark: t.marks[start]})
			start = end
		}
	}
	return out
}

// line returns the spans of a text that must stay on one line.
func line(raw string) []span { return unmarked(sanitize.RevealLine(raw)).spans() }

func lines(s string) int {
	if s == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1
}

// extent says how much text there is, so that a reader knows when they have seen it all.
func extent(s string) string {
	if n := lines(s); n > 1 {
		return count(n, "line") + ", " + count(len(s), "byte")
	}
	return count(len(s), "byte")
}

func count(n int, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}
