package sanitize

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	esc         = 0x1b
	csi         = 0x9b // ESC [ as one character
	zwsp        = 0x200b
	zwnj        = 0x200c
	zwj         = 0x200d
	keycap      = 0x20e3
	textStyle   = 0xfe0e
	emojiStyle  = 0xfe0f
	bom         = 0xfeff
	blackFlag   = 0x1f3f4
	tagBlock    = 0xe0000
	graphemeSep = 0x034f // combining grapheme joiner
)

// Hidden returns the byte spans, in order, that [Cleaner.Clean] would take out
// of s as hidden characters, terminal escapes or invalid UTF-8.
func Hidden(s string) [][2]int {
	var spans [][2]int
	found, _ := findHidden(s, wholeEscapes|spareHonest)
	for _, e := range found {
		spans = append(spans, [2]int{e.start, e.end})
	}
	return spans
}

// A scope says what findHidden reports. Zero is each invisible character and no more.
type scope uint8

const (
	wholeEscapes scope = 1 << iota // an escape takes its printable parameters with it
	spareHonest                    // characters that their neighbors need are left out
)

// findHidden returns what a reader of s would not see, and whether it spared any of that.
func findHidden(s string, scope scope) (found edits, spared bool) {
	var line rtlLine
	removedTo := -1
	for i := 0; i < len(s); {
		r, size := rune(s[i]), 1
		switch {
		case r >= utf8.RuneSelf:
			r, size = utf8.DecodeRuneInString(s[i:])
			if size > 1 && !invisible(r) {
				i = skipLetters(s, i+size)
				continue
			}
		case (graphic | space).has(s[i]):
			i = skipPrintable(s, i+1)
			continue
		}
		kind := HiddenText
		switch {
		case r == esc || r == csi:
			kind = Escape
			if scope&wholeEscapes != 0 {
				size = escapeLen(s[i:])
			}
		case scope&spareHonest != 0 && size > 1 && i != removedTo:
			if n := honestLen(s, i, &line); n > 0 {
				i, spared = i+n, true
				continue
			}
		}
		if i == removedTo { // one marker for a run, however its kinds alternate
			last := &found[len(found)-1]
			last.end, last.kind = i+size, last.kind|kind
		} else {
			found = found.add(i, i+size, kind)
		}
		i += size
		removedTo = i
	}
	return found, spared
}

// skipLetters returns the end of the run at s[i] of valid characters whose first
// bytes rule out anything invisible: most alphabets, symbols, Chinese, Japanese and Korean.
// Decoding each character instead was measured to add about half to the time for Japanese.
func skipLetters(s string, i int) int {
	for i+2 < len(s) && !utf8.RuneStart(s[i+1]) {
		switch b := s[i]; {
		case (0xe4 <= b && b <= 0xec || b == 0xe3 && s[i+1] != 0x85 || b == 0xe2 && s[i+1] > 0x81) && !utf8.RuneStart(s[i+2]):
			i += 3
		case 0xc3 <= b && b <= 0xdf && b != 0xcd && b != 0xd8:
			i += 2
		default:
			return i
		}
	}
	return i
}

// invisible reports whether r is a control other than white space, or one of
// the characters that Unicode says to draw as nothing (Default_Ignorable_Code_Point).
func invisible(r rune) bool {
	switch {
	case r < 0x034f:
		return r < ' ' && !space.has(byte(r)) || 0x7f <= r && r <= 0x9f || r == 0xad
	case r < 0x2000:
		return r == graphemeSep || r == 0x061c || r == 0x115f || r == 0x1160 ||
			r == 0x17b4 || r == 0x17b5 || 0x180b <= r && r <= 0x180f
	case r < 0x2070:
		return zwsp <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || r >= 0x2060
	case r < 0xfe00:
		return r == 0x3164
	default:
		return r <= emojiStyle || r == bom || r == 0xffa0 || 0xfff0 <= r && r <= 0xfffb ||
			0x1bca0 <= r && r <= 0x1bca3 || 0x1d173 <= r && r <= 0x1d17a || tagBlock <= r && r <= 0xe0fff
	}
}

// honestLen returns the length of the invisible text at s[i] if the characters
// around it need it, or else 0. Nothing is honest between two ASCII characters
// of one word, or in a run, which is where a message or a split secret would be.
func honestLen(s string, i int, line *rtlLine) int {
	r, size := utf8.DecodeRuneInString(s[i:])
	prev, _ := utf8.DecodeLastRuneInString(s[:i])
	next, _ := utf8.DecodeRuneInString(s[i+size:])
	alone := !invisible(prev) && !invisible(next)

	var honest bool
	switch {
	case r == zwj && emoji(next) && (emoji(prev) || prev == emojiStyle):
		honest = true
	case r == zwj || r == zwnj:
		honest = alone && (joins(prev) || joins(next))
	case r == zwsp:
		honest = alone && unspaced(prev) && unspaced(next)
	case r == textStyle || r == emojiStyle:
		honest = emoji(prev) || next == keycap && strings.ContainsRune("0123456789#*", prev)
	case 0xfe00 <= r && r < textStyle:
		honest = alone && prev >= utf8.RuneSelf && unicode.In(prev, unicode.Han, unicode.Sm, unicode.Myanmar)
	case 0xe0100 <= r && r <= 0xe011f: // the ideographic variants in use; the other 208 only carry bytes
		honest = alone && unicode.Is(unicode.Han, prev)
	case 0x180b <= r && r <= 0x180f:
		honest = unicode.Is(unicode.Mongolian, prev) && !invisible(prev) ||
			r == 0x180e && unicode.Is(unicode.Mongolian, next) && !invisible(next)
	case r == graphemeSep:
		honest = alone && unicode.Is(unicode.Mn, next)
	case r == 0x200e || r == 0x200f || r == 0x061c: // direction marks
		honest = alone && (!graphic.at(s, i-1) || !graphic.at(s, i+size)) && line.holds(s, i)
	case r == bom:
		honest = i == 0
	case prev == blackFlag:
		for _, tags := range flagTags {
			if strings.HasPrefix(s[i:], tags) {
				return len(tags)
			}
		}
	}
	if honest {
		return size
	}
	return 0
}

// flagTags spell England, Scotland and Wales, the only tag sequences that fonts draw.
var flagTags = [...]string{asTags("gbeng\x7f"), asTags("gbsct\x7f"), asTags("gbwls\x7f")}

func asTags(ascii string) string {
	return strings.Map(func(r rune) rune { return tagBlock + r }, ascii)
}

// emoji reports whether r is in one of the ranges that hold emoji.
func emoji(r rune) bool {
	switch r {
	case '©', '®', '‼', '⁉', '™', 'ℹ', 'Ⓜ', '⤴', '⤵', '〰', '〽', '㊗', '㊙':
		return true
	}
	return 0x1f000 <= r && r <= 0x1faff || 0x2194 <= r && r <= 0x21aa || 0x231a <= r && r <= 0x23ff ||
		0x25aa <= r && r <= 0x27bf || 0x2b05 <= r && r <= 0x2b55
}

// joins reports whether r is of a script that spells with joiners: those
// written right to left, those of India, Tibetan, Myanmar, Khmer and Mongolian.
func joins(r rune) bool {
	return rightToLeft(r) || 0x0900 <= r && r <= 0x0dff || 0x0f00 <= r && r <= 0x109f || 0x1780 <= r && r <= 0x18af
}

// unspaced reports whether r is Thai, Lao, Myanmar or Khmer, which part their
// words with a zero-width space.
func unspaced(r rune) bool {
	return 0x0e00 <= r && r <= 0x0eff || 0x1000 <= r && r <= 0x109f || 0x1780 <= r && r <= 0x17ff
}

func rightToLeft(r rune) bool {
	return 0x0590 <= r && r <= 0x08ff && r != 0x061c || 0xfb1d <= r && r <= 0xfdff ||
		0xfe70 <= r && r <= 0xfefc || 0x1e900 <= r && r <= 0x1e95f
}

// rtlLine remembers whether the current line has right-to-left text, so that
// each line is read once however many marks it holds.
type rtlLine struct {
	end int
	rtl bool
}

func (l *rtlLine) holds(s string, i int) bool {
	if i >= l.end {
		start := strings.LastIndexByte(s[:i], '\n') + 1
		text, _, _ := strings.Cut(s[start:], "\n")
		l.end, l.rtl = start+len(text), strings.ContainsFunc(text, rightToLeft)
	}
	return l.rtl
}

// escapeLen returns the length of the ECMA-48 sequence that starts s. One that
// is never finished loses only its first character, and so cannot swallow the text.
func escapeLen(s string) int {
	in := func(i int, lo, hi byte) bool { return i < len(s) && lo <= s[i] && s[i] <= hi }
	_, first := utf8.DecodeRuneInString(s)
	i, lastParameter := 1, byte('/')
	switch {
	case first > 1 || in(1, '[', '['):
		i, lastParameter = 2, '?'
	case len(s) > 1 && strings.IndexByte("]PX^_", s[1]) >= 0: // a string, such as a title or a link
		end := 2
		for end < len(s) && s[end] >= ' ' && !strings.HasPrefix(s[end:], "\u009c") {
			end++
		}
		for _, terminator := range [...]string{"\a", "\x1b\\", "\u009c"} {
			if strings.HasPrefix(s[end:], terminator) {
				return end + len(terminator)
			}
		}
		return first
	}
	for in(i, '!', lastParameter) {
		i++
	}
	if lastParameter == '?' && in(i, ' ', ' ') && in(i+1, 'q', 'q') { // cursor shape
		i++
	}
	if in(i, lastParameter+1, '~') {
		return i + 1
	}
	return first
}
