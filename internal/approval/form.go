package approval

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A Room is how much of a form a client shows whole. Clients cut the rest
// without telling the server. The zero Room is that of a client with no forms.
type Room struct {
	Lines int
	Wide  bool // its lines can be of any length
}

// Cells is the width of a line, in the columns of a terminal.
const Cells = 72

// OwnRoom is that of our own clients, which show a form whole.
var OwnRoom = Room{Lines: 60, Wide: true}

const maxWideBytes = 4000

// bar starts each line of the call's own text, so that none can pose as the server's.
const bar = "│ "

// Form returns the question as a form's text. If the client might not show that
// whole, it returns the obstacle instead, worded for the model.
func (p *Prompt) Form(room Room) (text, obstacle string) {
	tooLong := fmt.Sprintf("this client's form shows only %d lines of %d characters, which the call does not fit. "+
		"A call with less text, or with fewer items, may fit", room.Lines, Cells)
	switch {
	case room.Lines == 0:
		return "", "this client shows no forms"
	case p.Secret:
		return "", "it holds a secret, which no form may show. A call without the secret may fit"
	case p.Size() > max(maxWideBytes, 4*Cells*room.Lines) || len(p.Args) > Cells*room.Lines:
		return "", tooLong
	}

	for _, brief := range []bool{false, true} {
		f := &form{wide: room.Wide}
		f.write(p, brief)
		text = strings.Join(f.lines, "\n")
		switch {
		case f.markup || hasMarkup(text):
			return "", "it holds an image or an HTML comment, which a form would not show as it is. A call without that may fit"
		case padded(text):
			return "", "it holds a long run of blanks, which could push text out of a form. A call without that may fit"
		case room.Holds(text):
			return text, ""
		}
	}
	return "", tooLong
}

// Holds reports whether a text that is wrapped for r fits in it.
func (r Room) Holds(text string) bool {
	return strings.Count(text, "\n") < r.Lines && (!r.Wide || len(text) <= maxWideBytes)
}

// labelCells is how much of the label of a box Claude Code shows in 80 columns.
const labelCells = 48

// holdsLabel reports whether the label of a box is shown whole.
func (r Room) holdsLabel(label string) bool { return r.Wide || cells(label) <= labelCells }

type form struct {
	wide   bool
	lines  []string
	markup bool
}

// write puts all that the server has to say first. With brief, it leaves out
// the remarks that decide nothing.
func (f *form) write(p *Prompt, brief bool) {
	if warning := p.Warning(); warning != "" {
		f.say("Warning: " + warning)
	}
	short, long := splitArgs(p.Args)
	headline := p.Tool + " " + p.Meaning()
	if len(short) > 0 {
		headline += ":"
	}
	f.flow(append(strings.Fields(headline), short...))
	if len(p.To) > 0 {
		f.say("Goes to: " + strings.Join(p.To, ", "))
	}
	for _, fact := range p.Findings.Facts {
		routine := (fact.Kind == provenance.Named || fact.Kind == provenance.Unseen) && !slices.Contains(p.To, fact.What)
		if !brief || !routine {
			f.say("- " + fact.String())
		}
	}
	if p.Findings.Dropped {
		f.say("- Older readings were dropped, and could not be checked.")
	}
	for _, note := range p.Notes {
		if !brief {
			f.say("- " + note)
		}
	}

	if len(p.Summary) > 0 {
		f.quote(string(p.Summary))
	}
	for _, arg := range long {
		label := "Text of " + arg.Path
		if arg.File != nil {
			label += " (" + arg.File.String() + ")"
		}
		f.say(label + ":")
		f.quote(arg.Text)
	}
	if len(p.Preview) > 0 {
		f.say("Preview:")
		f.quote(string(p.Preview))
	}
}

var (
	isWord   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.@-]*$`).MatchString
	listItem = regexp.MustCompile(`^(.*)\[\d+\]$`)
)

// splitArgs words the arguments that fit in the headline, and returns the others.
// The items of a list share their name: "ids A-1 A-2, status closed".
func splitArgs(args []Arg) (short []string, long []Arg) {
	lastList := ""
	for _, arg := range args {
		name, list := arg.Path, ""
		if m := listItem.FindStringSubmatch(name); m != nil {
			name, list = m[1], m[1]
		}
		value := inline(arg)
		phrase := sanitize.RevealLine(name) + " " + value
		switch {
		case value == "" || cells(phrase) > Cells-len("  ,"):
			long, list = append(long, arg), ""
		case list != "" && list == lastList:
			short = append(short, value)
		default:
			if len(short) > 0 {
				short[len(short)-1] += ","
			}
			short = append(short, phrase)
		}
		lastList = list
	}
	return short, long
}

// inline returns arg as one word or in quotes, or "" if it needs lines of its own.
func inline(arg Arg) string {
	switch {
	case arg.File != nil && arg.Text == "":
		return "(" + arg.File.String() + ")"
	case arg.File != nil, strings.ContainsAny(arg.Text, "\n\t\"“”„″＂"):
		return ""
	case arg.Literal, isWord(arg.Text) && !slices.Contains([]string{"true", "false", "null"}, arg.Text):
		return arg.Text
	}
	return `"` + sanitize.RevealLine(arg.Text) + `"`
}

func (f *form) say(sentence string) { f.flow(strings.Fields(sanitize.RevealLine(sentence))) }

// flow writes words on as few lines as it can. Each but the first is indented.
func (f *form) flow(words []string) {
	line := words[0]
	for _, word := range words[1:] {
		if f.wide || cells(line)+1+cells(word) <= Cells {
			line += " " + word
			continue
		}
		f.cut("", line, "  ")
		line = "  " + word
	}
	f.cut("", line, "  ")
}

func (f *form) quote(text string) {
	f.markup = f.markup || hasMarkup(text) // bars and wrapping could hide it from a check of the whole
	// Codex drops a tab, and so joins what it kept apart.
	if !f.wide {
		text = strings.ReplaceAll(text, "\t", "    ")
	}
	for line := range strings.SplitSeq(sanitize.Reveal(text), "\n") {
		f.cut(bar, line, bar)
	}
}

// cut writes text after start, and goes on after indent wherever a line is full.
func (f *form) cut(start, text, indent string) {
	from, used := 0, cells(start)
	for i, r := range text {
		if !f.wide && used+cellsOf(r) > Cells {
			f.lines = append(f.lines, start+text[from:i])
			start, from, used = indent, i, cells(indent)
		}
		used += cellsOf(r)
	}
	f.lines = append(f.lines, start+text[from:])
}

func cells(text string) (n int) {
	for _, r := range text {
		n += cellsOf(r)
	}
	return n
}

// cellsOf returns the most columns that r takes.
func cellsOf(r rune) int {
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// hasMarkup reports whether a client that renders text would load an image, which
// carries data out before anyone has approved, or would hide a comment.
func hasMarkup(text string) bool { return sanitize.HasImage(text) || strings.Contains(text, "<!--") }

// padded reports whether text has a gap wide enough to push what follows out
// of sight, or onto a line without its bar.
func padded(text string) bool {
	gap := 0
	for _, r := range text {
		switch {
		case r == '\t':
			gap += 4
		case unicode.Is(unicode.Zs, r):
			gap++
		default:
			gap = 0
		}
		if gap >= 32 {
			return true
		}
	}
	return false
}
