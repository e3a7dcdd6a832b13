package sanitize

import (
	"strings"
	"unicode/utf8"
)

// sampleLen is how much of a value is read to judge it. Only a value that is
// masked is read to its end, which keeps the time linear.
const sampleLen = 64

// A literal is a value as it is written in a text.
type literal struct {
	start, end int    // without the quotes; end is no further than the sample's
	quote      string // what closes it, if it has quotes
}

// literalAt reads the value that starts at s[i], with or without quotes.
func literalAt(s string, i int) literal {
	if i < len(s) && (s[i] == '&' || s[i] >= utf8.RuneSelf) {
		for _, lead := range [...]string{"&nbsp;", "\u00a0", "\u3000", "“", "‘", "„", "«", "「"} {
			i = len(s) - len(strings.TrimPrefix(s[i:], lead))
		}
	}
	if quote.at(s, i+1) && strings.IndexByte("bruNEL@", s[i]) >= 0 { // b"bytes", N'text'
		i++
	}
	l := literal{start: i}
	for _, q := range [...]string{`"""`, `'''`, `\"`, `"`, `'`, "`"} {
		if strings.HasPrefix(s[i:], q) {
			l = literal{start: i + len(q), quote: q}
			break
		}
	}
	l.end = l.endIn(s[:min(len(s), l.start+sampleLen)])
	return l
}

func (l literal) text(s string) string { return s[l.start:l.end] }

// after returns the place behind the value and its quote.
func (l literal) after(s string) int { return min(len(s), l.end+len(l.quote)) }

// whole reports whether the value is all there, rather than a quote that stays open or the start of a call.
func (l literal) whole(s string) bool {
	switch {
	case l.end == len(s), l.end == l.start+sampleLen:
		return true
	case l.quote != "":
		return strings.HasPrefix(s[l.end:], l.quote)
	}
	return strings.IndexByte("([{", s[l.end]) < 0 && (s[l.end] != '<' || !letter.at(s, l.end+1) || strings.HasPrefix(s[l.end:], "<br"))
}

// endIn returns the end of the value, or of s if that comes first.
func (l literal) endIn(s string) int {
	i := l.start
	if l.quote == "" {
		for inValue(s, i) && (!(quote | closer).has(s[i]) || goesOn(s, i) && (i > l.start || s[i] == '&')) {
			i++
		}
		return i
	}
	for ; i < len(s) && !lineBreak.has(s[i]) && !strings.HasPrefix(s[i:], l.quote); i++ {
		if s[i] == '\\' && l.quote == `"` {
			i++
		}
	}
	return min(i, len(s))
}

// inValue reports whether s[i] can be part of a password: visible ASCII, or a
// byte of a Latin, Greek or Cyrillic letter. Scripts without spaces end a value.
func inValue(s string, i int) bool {
	if i >= len(s) || s[i] < utf8.RuneSelf {
		return graphic.at(s, i)
	}
	if i > 0 && !utf8.RuneStart(s[i]) {
		i--
	}
	return 0xc3 <= s[i] && s[i] <= 0xd3 && s[i] != 0xcd // 0xcd starts a hidden character too
}

// goesOn reports whether the separator at s[i] is inside a value without quotes.
// It parts two settings if a name and = follow it; a comma or semicolon also parts words.
func goesOn(s string, i int) bool {
	if s[i] == '&' && i+1 < len(s) && strings.IndexByte("!@#$%^*", s[i+1]) >= 0 {
		return !(equals | closer).at(s, word.skip(s, i+2)) // not &$top=1, &${x} or &#39;
	}
	if !word.at(s, i+1) || s[i] != '&' && s[i] != ',' && s[i] != ';' {
		return false
	}
	end := (base64URL | dot).skip(s, i+1)
	if s[i] == '&' {
		return !equals.at(s, end)
	}
	return !(equals|tildeColon).at(s, end) && profileOf(s[i+1:end]).switches > 1
}

// endsLine reports whether only blanks or a comment follow s[:i] on its line.
func endsLine(s string, i int) bool {
	next := blank.skip(s, i)
	return next == len(s) || lineBreak.has(s[next]) || next > i && s[next] == '#'
}

// startsLine reports whether only blanks, or the dash of a list, come before s[i] on its line.
func startsLine(s string, i int) bool {
	i = (blank | dash).skipBack(s, i)
	return i == 0 || lineBreak.has(s[i-1])
}

// lineBefore returns the part of the line before s[i], up to reach bytes of it.
func lineBefore(s string, i int) string {
	line := s[max(0, i-reach):i]
	return line[strings.LastIndexByte(line, '\n')+1:]
}
