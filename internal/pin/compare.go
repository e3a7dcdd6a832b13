package pin

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// A Change is one definition that was added, removed or changed.
type Change struct {
	pinned, now *entry // nil where there is none
}

// Compare returns the differences between two locks. If either records only
// tools, only tools are compared. Definitions that share a name are paired in
// order, since some clients use the first and others the last.
func Compare(pinned, now *Lock) []Change {
	a, b := pinned.entries, now.entries
	if pinned.toolsOnly || now.toolsOnly {
		notTool := func(e entry) bool { return e.Kind != kindTool }
		a, b = slices.DeleteFunc(slices.Clone(a), notTool), slices.DeleteFunc(slices.Clone(b), notTool)
	}
	var changes []Change
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && compareKeys(a[0], b[0]) < 0:
			changes, a = append(changes, Change{pinned: &a[0]}), a[1:]
		case len(a) == 0 || compareKeys(a[0], b[0]) > 0:
			changes, b = append(changes, Change{now: &b[0]}), b[1:]
		default:
			if a[0].SHA256 != b[0].SHA256 {
				changes = append(changes, Change{pinned: &a[0], now: &b[0]})
			}
			a, b = a[1:], b[1:]
		}
	}
	return changes
}

// String returns one line, such as `changed tool "add"`, safe for a terminal.
func (c Change) String() string {
	switch {
	case c.pinned == nil:
		return "added " + c.now.label()
	case c.now == nil:
		return "removed " + c.pinned.label()
	}
	return "changed " + c.now.label()
}

// What is past these limits is named as a change, but has no diff.
const (
	maxDiffBytes = 16 << 20 // of all the definitions that are compared
	maxDiffLines = 500_000  // of one definition, before and after
)

// Describe returns each change with its diff, safe for a terminal.
func Describe(changes []Change) string {
	var b strings.Builder
	room := maxDiffBytes
	for _, c := range changes {
		b.WriteString(c.String() + "\n")
		size := c.pinned.size() + c.now.size()
		if size > room {
			b.WriteString(noDiff)
			continue
		}
		pinned, now := c.pinned.lines(), c.now.lines()
		room -= max(size, len(pinned)+len(now))
		if strings.Count(pinned, "\n")+strings.Count(now, "\n") > maxDiffLines {
			b.WriteString(noDiff)
			continue
		}
		b.WriteString(udiff.Unified("pinned", "now", pinned, now))
	}
	return b.String()
}

const noDiff = "(past the limit for diffs; \"masugata show\" prints the definition)\n"

func (e *entry) size() int {
	if e == nil {
		return 0
	}
	return safejson.Size(e.Definition)
}

// breakLines ends a line after each \n in a string, so that one line added to a
// long description is one line of the diff.
var breakLines = strings.NewReplacer(`\\`, `\\`, `\n`, `\n`+"\n    ")

func (e *entry) lines() string {
	if e == nil {
		return ""
	}
	text, _ := safejson.Indent(e.Definition) // canonical has checked its syntax and depth
	return breakLines.Replace(text)
}
