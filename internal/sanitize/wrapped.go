package sanitize

import "strings"

// minWrapped is the shortest line at which encoders wrap base64 or hex.
const minWrapped = 40

// findWrapped adds each place where s spells a value of the set across the lines of a wrapped block.
func (set *Secrets) findWrapped(found edits, s string) edits {
	const encoded = base64Std | base64URL
	if set == nil {
		return found
	}
	for _, lineEnd := range [...]string{"\n", `\n`} {
		for i := range occurrences(s, lineEnd) {
			end := len(strings.TrimSuffix(strings.TrimSuffix(s[:i], "\r"), `\r`))
			start := encoded.skipBack(s, end)
			if end-start >= minWrapped {
				found = set.findFromLine(found, s, start, end)
			}
		}
	}
	return found
}

// findFromLine adds the spellings that start in s[start:end] and go on below it.
func (set *Secrets) findFromLine(found edits, s string, start, end int) edits {
	for _, sp := range set.spellings {
		from := max(start, end-len(sp.text)+1)
		for i := range occurrences(s[from:end], sp.text[:1]) {
			if last := matchWrapped(s, from+i, sp.text); last > 0 {
				first, last := sp.span(s, from+i, last)
				found = found.add(first, last, Secret)
			}
		}
	}
	return found
}

// matchWrapped returns the end of text at s[i], whatever line breaks and indents stand in it, or 0.
func matchWrapped(s string, i int, text string) int {
	for n := 0; n < len(text); {
		switch {
		case i < len(s) && s[i] == text[n]:
			i, n = i+1, n+1
		case lineBreak.at(s, i):
			i = space.skip(s, i)
		case strings.HasPrefix(s[i:], `\n`), strings.HasPrefix(s[i:], `\r`):
			i = blank.skip(s, i+2)
		default:
			return 0
		}
	}
	return i
}
