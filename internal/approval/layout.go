package approval

import (
	"strings"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// This file lays out a tool's own question by the rules of an approval's form.

// choiceCells is the width of a choice, or of the description under a field.
const choiceCells = Cells - 8

// Lay returns a sentence of the server's, and under it other people's texts behind
// a bar. It reports whether the room shows all that as it is.
func (r Room) Lay(sentence string, quoted []string) (text string, shown bool) {
	f := &form{wide: r.Wide}
	f.say(sentence)
	for _, q := range quoted {
		f.quote(q)
	}
	text = strings.Join(f.lines, "\n")
	return text, !f.markup && !hasMarkup(text) && !padded(text) && r.Holds(text)
}

// FitsLabel reports whether every client shows text whole, and as it is, as the label of a field.
func FitsLabel(text string) bool { return cells(text) <= labelCells && FitsChoice(text) }

// FitsChoice is FitsLabel for a choice.
func FitsChoice(text string) bool {
	return cells(text) <= choiceCells && sanitize.RevealLine(text) == text && !hasMarkup(text)
}

// QuoteLabel returns other people's text as a label, behind a bar. A cut is marked.
// It reports whether a client would show the label as it is.
func QuoteLabel(text string) (label string, shown bool) {
	label = bar + sanitize.RevealLine(strings.Join(strings.Fields(text), " "))
	used := 0
	for i, r := range label {
		used += cellsOf(r)
		if used >= choiceCells {
			return label[:i] + "…", !hasMarkup(text)
		}
	}
	return label, !hasMarkup(text)
}
