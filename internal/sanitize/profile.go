package sanitize

import (
	"strings"
	"unicode/utf8"
)

// opaque reports whether the start of value looks made by a machine rather than of words.
func opaque(value string) bool { return profileOf(value[:min(len(value), sampleLen)]).opaque() }

func (p profile) opaque() bool {
	return p.switches >= 4 || p.switches >= 2 && p.digits >= 5 || p.humps >= 4 && p.humps*5 >= p.length || p.scrambled()
}

// A profile counts what a value is made of.
type profile struct {
	seen     class
	length   int
	digits   int
	switches int  // between letters and digits
	humps    int  // from lower to upper case
	longest  int  // run of letters and digits
	spelled  int  // lower-case letters in runs that could be words
	symbols  int  // punctuation that names and paths do not have
	accents  bool // anything but ASCII
}

func (p profile) has(c class) bool { return p.seen&c != 0 }

// scrambled reports whether the value mixes its cases as no name made of words does.
func (p profile) scrambled() bool {
	changes := p.humps + p.switches + p.symbols
	return p.length >= 12 && p.humps > 0 && changes >= 3 && (p.spelled*3 < p.length || changes >= 4 && p.spelled*2 < p.length)
}

func profileOf(value string) profile {
	p := profile{length: len(value)}
	var prev class
	run := 0
	for i, b := range []byte(value) {
		c := classes[b]
		switch {
		case c&digit != 0:
			p.digits++
			if prev&letter != 0 {
				p.switches++
			}
		case c&letter != 0 && prev&digit != 0:
			p.switches++
		case c&upper != 0 && prev&lower != 0:
			p.humps++
		case b >= utf8.RuneSelf:
			p.accents = true
		case c&(tokenChar|closer) == 0:
			p.symbols++
		}
		if c&lower != 0 && prev&lower == 0 {
			if letters := value[i:lower.skip(value, i)]; len(letters) >= 2 && strings.ContainsAny(letters, "aeiou") {
				p.spelled += len(letters)
			}
		}
		run++
		if c&alnum == 0 {
			run = 0
		}
		p.longest = max(p.longest, run)
		p.seen, prev = p.seen|c, c
	}
	return p
}
