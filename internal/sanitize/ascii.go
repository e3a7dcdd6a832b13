package sanitize

import (
	"iter"
	"strings"
)

// A class is a set of ASCII characters, or a union of such sets.
type class uint16

const (
	digit class = 1 << iota
	upper
	lower
	hexLetter
	underscore
	dash
	dot
	plusSlash
	equals
	tildeColon
	blank      // space and tab
	lineBreak  // as HTML counts them, with form feed
	blockQuote // Markdown may put it between the lines of one HTML tag
	quote
	closer  // ends a value that has no quotes
	graphic // everything that prints, except space

	letter    = upper | lower
	alnum     = letter | digit
	hex       = digit | hexLetter
	word      = alnum | underscore
	base64Std = alnum | plusSlash | equals
	base64URL = word | dash
	tokenChar = base64Std | base64URL | dot | tildeColon
	nameChar  = word | dash | dot | plusSlash
	space     = blank | lineBreak
)

var classes = func() (table [256]class) {
	for set, members := range map[class]string{
		digit: "0123456789", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", lower: "abcdefghijklmnopqrstuvwxyz",
		hexLetter: "abcdefABCDEF", underscore: "_", dash: "-", dot: ".", plusSlash: "+/", equals: "=",
		tildeColon: "~:", blank: " \t", lineBreak: "\n\r\f", blockQuote: ">", quote: "\"'`", closer: ",;&<>()[]{}\\",
	} {
		for _, b := range []byte(members) {
			table[b] |= set
		}
	}
	for b := '!'; b <= '~'; b++ {
		table[b] |= graphic
	}
	return table
}()

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// at reports whether s has a character of the class at i, which may be out of range.
func (c class) at(s string, i int) bool { return uint(i) < uint(len(s)) && c.has(s[i]) }

// all reports whether s has only characters of the class.
func (c class) all(s string) bool { return c.skip(s, 0) == len(s) }

// skip returns the end of the run of the class that starts at i.
func (c class) skip(s string, i int) int {
	for c.at(s, i) {
		i++
	}
	return i
}

// skipBack returns the start of the run of the class that ends at i.
func (c class) skipBack(s string, i int) int {
	for c.at(s, i-1) {
		i--
	}
	return i
}

// nextRun returns the first run of the class at or after from that is at least
// n long, or an empty span at the end of s. The class must hold only graphic
// characters, and n be 16 or more.
func (c class) nextRun(s string, from, n int) (start, end int) {
	for from = skipWords(s, from); from+n <= len(s); from = skipWords(s, from) {
		i := from + n // read from the far end, where one miss rules out the most
		for i > from && c.has(s[i-1]) {
			i--
		}
		if i == from {
			return from, c.skip(s, from+n)
		}
		from = i
	}
	return len(s), len(s)
}

// occurrences yields the start of each sub in s.
func occurrences(s, sub string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(sub) {
			i := strings.Index(s[at:], sub)
			if i < 0 || !yield(at+i) {
				return
			}
			at += i
		}
	}
}

func toLower(b byte) byte {
	if upper.has(b) {
		return b + 'a' - 'A'
	}
	return b
}

// hasPrefixFold reports whether s starts with the lower-case prefix, in any case.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && hasPrefixFold(s[len(s)-len(suffix):], suffix)
}

// trimAnySuffix returns s without the first of the suffixes that it has.
func trimAnySuffix(s string, suffixes ...string) string {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return s[:len(s)-len(suffix)]
		}
	}
	return s
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return len(trimAnySuffix(s, suffixes...)) < len(s)
}

// containsFold reports whether s holds any of the lower-case words, in any case.
func containsFold(s string, words ...string) bool {
	for i := range len(s) {
		b := toLower(s[i])
		for _, w := range words {
			if b == w[0] && hasPrefixFold(s[i:], w) {
				return true
			}
		}
	}
	return false
}
