package page

import (
	"regexp"
	"slices"
	"strings"
)

var (
	hunk        = regexp.MustCompile(`(?m)^@@ -\d+(,\d+)? \+\d+(,\d+)? @@`)
	diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
)

// A run is the neighbouring lines of a diff that are of one class.
type run struct {
	class      string
	start, end int
	lines      []text
}

// diffBlocks returns the blocks of t, or nil if it is not a unified diff.
func diffBlocks(t text) (blocks []block) {
	first := hunk.FindStringIndex(t.revealed)
	if first == nil {
		return nil
	}
	runs := []run{{class: "heading", end: first[0]}}
	for row := range strings.Lines(t.revealed[first[0]:]) {
		last := &runs[len(runs)-1]
		if class := diffClasses[row[0]]; class != last.class {
			runs = append(runs, run{class: class, start: last.end, end: last.end})
			last = &runs[len(runs)-1]
		}
		last.lines = append(last.lines, t.slice(last.end+1, last.end+len(row))) // without its sign
		last.end += len(row)
	}
	for i, r := range runs {
		if r.class == "removed" && i+1 < len(runs) && runs[i+1].class == "added" {
			markChanges(r.lines, runs[i+1].lines)
		}
		blocks = append(blocks, block{r.class, t.slice(r.start, r.end).spans()})
	}
	return blocks
}

// markChanges compares line with line if there are as many of each, and otherwise all with all.
func markChanges(removed, added []text) {
	if len(removed) != len(added) {
		markWords(wordsOf(removed...), wordsOf(added...))
		return
	}
	for i := range removed {
		markWords(wordsOf(removed[i]), wordsOf(added[i]))
	}
}

// word matches a word or a sign with the spaces after it, so that spaces alone never count as kept.
var word = regexp.MustCompile(`(?s)(?:[\pL\pN\pM]+|.) *`)

func wordsOf(lines ...text) (words []text) {
	for _, l := range lines {
		for _, at := range word.FindAllStringIndex(l.revealed, -1) {
			words = append(words, l.slice(at[0], at[1]))
		}
	}
	return words
}

// maxCompared keeps the cost linear. Past it, all from the first change to the last is marked.
const maxCompared = 256 // words

// markWords marks the words of a and b that are not in their longest common subsequence.
func markWords(a, b []text) {
	for len(a) > 0 && len(b) > 0 && a[0].revealed == b[0].revealed {
		a, b = a[1:], b[1:]
	}
	tooMany := func() bool { return max(len(a), len(b)) > maxCompared }
	for tooMany() && len(a) > 0 && len(b) > 0 && a[len(a)-1].revealed == b[len(b)-1].revealed {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for _, w := range slices.Concat(a, b) {
		w.setChanged(true)
	}
	if tooMany() {
		return
	}

	common := commonLengths(a, b)
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i].revealed == b[j].revealed:
			a[i].setChanged(false)
			b[j].setChanged(false)
			i, j = i+1, j+1
		case common[i+1][j] >= common[i][j+1]:
			i++
		default:
			j++
		}
	}
}

// commonLengths returns, at [i][j], the length of the longest common subsequence of a[i:] and b[j:].
func commonLengths(a, b []text) [][]int16 {
	common := make([][]int16, len(a)+1)
	common[len(a)] = make([]int16, len(b)+1)
	for i := range slices.Backward(a) {
		common[i] = make([]int16, len(b)+1)
		for j := range slices.Backward(b) {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if a[i].revealed == b[j].revealed {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	return common
}

func (t text) setChanged(changed bool) {
	for i := range t.marks {
		t.marks[i].Changed = changed
	}
}
