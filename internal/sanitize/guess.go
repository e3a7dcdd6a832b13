package sanitize

import (
	"iter"
	"strings"
)

// reach is how far a value may stand from what names it.
const reach = 160

// A guesser finds the secrets in a text that are known by their place rather
// than their shape. Each of its searches goes from cue to cue, such as a colon,
// and reads a bounded stretch around each.
type guesser struct {
	s      string
	found  edits
	masked int // the end of what this search masked last; cues before it are passed over
}

// findGuessed adds the secrets in s that a name or a place points to. Named is
// the role of the name that s as a whole is given to.
func findGuessed(found edits, s string, named role) edits {
	g := guesser{s: s, found: found}
	g.member(named)
	if len(s) <= minValue {
		return g.found
	}
	for i := range g.cues(":") {
		g.colon(i)
	}
	for i := range g.cues("=") {
		g.assignment(i)
	}
	for i := range g.cues("：") {
		g.assignment(i)
	}
	for i := range g.cues("(") {
		g.call(i)
	}
	for i := range g.cues("</") {
		g.element(i)
	}
	for i := range g.cues("-") {
		g.option(i)
	}
	for i := range g.cues("@") {
		g.dsn(i)
	}
	for i := range g.cues(`"`) {
		g.quoted(i)
	}
	for i := range g.cues("'") {
		g.quoted(i)
	}
	for i := range g.cues("\n") {
		g.lineEnd(i)
	}
	g.lineEnd(len(s))
	g.wordsWithDigits()
	return g.found
}

// cues starts a search. It yields each place of cue that the search has not masked.
func (g *guesser) cues(cue string) iter.Seq[int] {
	return func(yield func(int) bool) {
		g.masked = 0
		for at := 0; ; {
			i := strings.Index(g.s[at:], cue)
			if i < 0 || !yield(at+i) {
				return
			}
			at = max(at+i+1, g.masked)
		}
	}
}

func (g *guesser) mask(start, end int) {
	g.found = g.found.add(start, end, Secret)
	g.masked = max(g.masked, end)
}

// member judges the whole text as the value of a name with role r.
func (g *guesser) member(r role) {
	switch {
	case r == cookie:
		g.cookies(0)
	case r != ordinary && wholeIsSecret(g.s, r):
		g.mask(0, len(g.s))
	}
}

// wholeIsSecret judges a value whose bounds are known.
func wholeIsSecret(value string, r role) bool {
	value = strings.TrimSpace(value)
	if r == authorization {
		start, end := headerCredential(value, 0)
		return start < end && end == len(value)
	}
	for i := range len(value) {
		if !inValue(value, i) && (value[i] != ' ' || len(value) >= sampleLen) {
			return false
		}
	}
	return r != cookie && isSecret(value[:min(len(value), sampleLen)], r, true)
}

// judge masks l if a name with role r makes it a secret, and reports whether it
// did. In a setting, such as NAME=value, a value without quotes is no variable.
func (g *guesser) judge(l literal, r role, setting bool) bool {
	s, text := g.s, l.text(g.s)
	switch {
	case r == ordinary, l.start < g.masked:
		return false
	case r == cookie:
		return g.cookies(l.start)
	case r == authorization:
		start, end := headerCredential(s, l.start)
		if start < end {
			g.mask(start, end)
		}
		return start < end
	case len(text) < minValue, !l.whole(s), len(text) == sampleLen && strings.Contains(text, " "):
		return false
	}
	name, _, assigns := strings.Cut(text, "=")
	if assigns && nameChar.all(name) && !opaque(name) && IsTelling(name) { // token=access_token=VALUE
		return false
	}
	if !isSecret(text, r, setting || l.quote != "") {
		return false
	}
	end := l.endIn(s)
	if l.quote == "" && !setting {
		end = dot.skipBack(s, end) // it ends the sentence
	}
	g.mask(l.start, end)
	return true
}
