package sanitize

import (
	"strings"
	"unicode/utf8"
)

// findImages returns the edits that stop s from loading anything when it is
// rendered as Markdown or HTML. Each replaces only the character that makes the
// syntax, so the words and the address can still be read.
func findImages(s string) edits { return merge(findMarkdownImages(s), findHTMLLoads(s)) }

// markup holds the characters that findMarkdownImages stops at.
var markup = [256]bool{'`': true, '<': true, '$': true, '\\': true, '!': true, '[': true, ']': true}

// findMarkdownImages returns the ! of each image, which leaves a plain link.
//
// Renderers disagree on where code spans and blocks end, so those protect
// nothing. Every ![ is an image unless it reads as code (vec![1], #![no_std],
// <![CDATA[a]]>, ![] or ![a].includes) and nothing in s can give it an address.
func findMarkdownImages(s string) edits {
	first := nextBang(s, 0)
	if first == len(s) {
		return nil
	}
	var (
		found    edits
		defined  = definitions{text: s}
		lastTail = lastTail(s)
		lastOdd  = -1 // the last character that may change how brackets pair
		depth    int
		stack    [32]int // for each open bracket, where its ! is, or -1
	)
	// unpaired judges a ![ whose closing bracket is in doubt.
	unpaired := func(bang int) {
		if bang >= 0 && (lastTail > bang || defined.any()) {
			found = found.add(bang, bang+1, Image)
		}
	}
	for i := first; i < len(s); i++ {
		if depth == 0 && s[i] != '[' { // nothing is open, so only the next image matters
			i = nextBang(s, i)
			if i == len(s) {
				break
			}
		}
		for i < len(s)-1 && !markup[s[i]] {
			i++
		}
		switch s[i] {
		case '`', '<', '$':
			lastOdd = i
		case '\\':
			if strings.HasPrefix(s[i+1:], "]") || strings.HasPrefix(s[i+1:], "[") {
				lastOdd = i + 1
			}
		case '!':
			bracket := bracketAfter(s, i)
			switch {
			case bracket == 0:
			case bracket > i+1: // the bracket is escaped, but a model that copies it may drop the backslash
				if lastTail > i {
					found = found.add(i, i+1, Image)
				}
			case depth >= len(stack):
				found = found.add(i, i+1, Image)
			}
		case '[':
			if depth < len(stack) {
				stack[depth] = -1
				if s[i-1] == '!' {
					stack[depth] = i - 1
				}
			}
			depth++
		case ']':
			tail := hasTail(s, i)
			if depth > 0 {
				depth--
				if depth < len(stack) && stack[depth] >= 0 {
					bang := stack[depth]
					label := s[bang+2 : i]
					code := word.at(s, bang-1) || bang > 0 && (s[bang-1] == '#' || s[bang-1] == '<') || label == "" || dot.at(s, i+1) && letter.at(s, i+2)
					if !code || tail || defined.has(label) {
						found = found.add(bang, bang+1, Image)
					} else if lastOdd > bang {
						unpaired(bang)
					}
				}
			}
			if tail {
				lastOdd = i // an address may hold brackets of its own
			}
		}
	}
	for _, bang := range stack[:min(depth, len(stack))] {
		unpaired(bang)
	}
	return found.sorted()
}

// nextBang returns the first ! at or after from that has a bracket after it, or len(s).
func nextBang(s string, from int) int {
	for i := range occurrences(s[from:], "!") {
		if bracketAfter(s, from+i) > 0 {
			return from + i
		}
	}
	return len(s)
}

// bracketAfter returns where the [ or \[ after s[bang] has its bracket, or 0.
func bracketAfter(s string, bang int) int {
	switch rest := s[bang+1:]; {
	case strings.HasPrefix(rest, "["):
		return bang + 1
	case strings.HasPrefix(rest, `\[`):
		return bang + 2
	}
	return 0
}

// hasTail reports whether an address or a reference follows the ] at s[i].
// Some renderers allow a space first.
func hasTail(s string, i int) bool {
	rest := strings.TrimPrefix(strings.TrimPrefix(s[i+1:], " "), `\`)
	return rest != "" && (rest[0] == '(' || rest[0] == '[')
}

// lastTail returns the last ] that has a tail, or -1.
func lastTail(s string) int {
	i := strings.LastIndexByte(s, ']')
	for i >= 0 && !hasTail(s, i) {
		i = strings.LastIndexByte(s[:i], ']')
	}
	return i
}

// definitions knows, roughly and erring toward yes, which labels a text
// defines with [label]: address. It reads the text on first use.
type definitions struct {
	text   string
	read   bool
	labels [64]uint64 // one bit for each label's hash
	count  int
	exotic bool // some label is not ASCII, and case folding may match it to any
}

func (d *definitions) any() bool {
	if !d.read {
		d.read = true
		for i := range occurrences(d.text, "]:") {
			hash, ascii := labelHash(d.text[strings.LastIndexAny(d.text[:i], "[]")+1 : i])
			d.labels[hash/64%64] |= 1 << (hash % 64)
			d.count, d.exotic = d.count+1, d.exotic || !ascii
		}
	}
	return d.count > 0
}

func (d *definitions) has(label string) bool {
	if !d.any() || strings.ContainsAny(label, "[]") {
		return false // a label holds no bracket, unless escaped, which is judged as unpaired
	}
	hash, ascii := labelHash(label)
	return d.exotic || !ascii || d.labels[hash/64%64]&(1<<(hash%64)) != 0
}

// labelHash hashes the letters and digits of a label, ignoring case.
func labelHash(label string) (hash uint32, ascii bool) {
	for _, b := range []byte(label) {
		if b >= utf8.RuneSelf {
			return 0, false
		}
		if alnum.has(b) {
			hash = hash*31 + uint32(toLower(b))
		}
	}
	return hash, true
}
