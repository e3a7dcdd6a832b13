package sanitize

import "strings"

const (
	minToken  = 16 // no token that is known by its shape is shorter
	maxPrefix = 32
	jwtPrefix = "eyJ" // {" in base64
)

type prefix struct {
	text   string
	format *format // nil for a JWT
}

// prefixGroups holds the prefixes that share their first two bytes, and
// prefixIndex the group for each pair. Group 0 is empty.
var prefixIndex, prefixGroups = func() (*[1 << 14]uint8, [][]prefix) {
	index, groups := new([1 << 14]uint8), make([][]prefix, 1)
	add := func(p prefix) {
		slot := &index[pair(p.text, 0)]
		if *slot == 0 {
			*slot, groups = uint8(len(groups)), append(groups, nil)
		}
		groups[*slot] = append(groups[*slot], p)
	}
	add(prefix{text: jwtPrefix})
	for i := range formats {
		for text := range strings.FieldsSeq(formats[i].prefixes) {
			add(prefix{text, &formats[i]})
		}
	}
	return index, groups
}()

func pair(s string, i int) int { return int(s[i]&0x7f)<<7 | int(s[i+1]&0x7f) }

// findTokens adds the tokens in s that have a known format or are JWTs, and if bearer
// is set, those after the word Bearer. All of them lie in long runs without a space, which are rare.
// It also returns the length of the longest such run.
func findTokens(found edits, s string, bearer bool) (_ edits, longest int) {
	for start, end := tokenChar.nextRun(s, 0, minToken); start < end; start, end = tokenChar.nextRun(s, end, minToken) {
		if bearer && hasSuffixFold(s[:start], "bearer ") {
			if token := s[start:token68End(s, start)]; len(token) >= minToken && opaque(token) {
				found = found.add(start, start+len(token), Secret)
			}
		}
		longest = max(longest, end-start)
		noJWTBefore := 0
		for i := start; i+minToken <= end; i++ {
			group := prefixIndex[pair(s, i)]
			if group == 0 {
				continue
			}
			tokenEnd := 0
			for _, p := range prefixGroups[group] {
				switch {
				case len(p.text) > 2 && s[i+2] != p.text[2], !strings.HasPrefix(s[i:], p.text):
				case p.format != nil:
					tokenEnd = max(tokenEnd, p.end(s, i))
				case i >= noJWTBefore:
					noJWTBefore = base64URL.skip(s, i) // any later start has the same dots after it
					tokenEnd = jwtEnd(s, i, noJWTBefore)
				}
			}
			if tokenEnd > 0 {
				found = found.add(i, tokenEnd, Secret)
				// Read the token once, but for its tail: that may be the next one's prefix.
				i = max(i, tokenEnd-maxPrefix)
			}
		}
	}
	return found, longest
}

// end returns the end of the token whose prefix is at s[i], or 0 if there is none.
func (p prefix) end(s string, i int) int {
	f, body := p.format, i+len(p.text)
	end := body + f.length
	// In the middle of a word, a prefix may be chance. It counts there only if it
	// is long, or ends in an underscore and the body has just the usual length.
	glued := alnum.has(s[i]) && !startsWord(s, i) && len(p.text) < 7
	if glued && (len(p.text) < 4 || !underscore.has(s[body-1])) {
		return 0
	}
	if end > len(s) || !f.body.has(s[end-1]) || f.body.skip(s[:end], body) < end {
		return 0
	}
	if f.fit == exactly || glued {
		if alnum.at(s, end) {
			return 0
		}
		return end
	}
	return dot.skipBack(s, f.body.skip(s, end)) // a last dot ends the sentence
}

// startsWord reports whether a word can start at s[i], as it does after \n or %20.
func startsWord(s string, i int) bool {
	return !alnum.at(s, i-1) ||
		i >= 2 && s[i-2] == '\\' ||
		i >= 3 && s[i-3] == '%' && hex.has(s[i-2]) && hex.has(s[i-1]) ||
		i >= 6 && s[i-6:i-2] == `\u00`
}

// jwtEnd returns the end of the signed or encrypted JWT that has its header at
// s[start:headerEnd], or 0 if there is none.
func jwtEnd(s string, start, headerEnd int) int {
	if headerEnd-start < len("eyJhbGciOiIifQ") || !dot.at(s, headerEnd) { // {"alg":""}
		return 0
	}
	claims := strings.HasPrefix(s[headerEnd+1:], jwtPrefix)
	if !claims && !startsWord(s, start) {
		return 0
	}
	var ends [5]int
	parts := 1
	for ends[0] = headerEnd; parts < len(ends) && dot.at(s, ends[parts-1]); parts++ {
		ends[parts] = base64URL.skip(s, ends[parts-1]+1)
	}
	switch {
	case parts == 5 && !claims:
		return dot.skipBack(s, ends[4])
	case parts >= 3 || claims:
		return dot.skipBack(s, ends[min(parts, 3)-1])
	}
	return 0
}

// token68End returns the end of the HTTP credential that starts at s[i].
func token68End(s string, i int) int { return (dot | tildeColon).skipBack(s, tokenChar.skip(s, i)) }

// findPrivateKeys adds the PEM, OpenSSH and PGP private key blocks in s, however
// their lines are quoted, indented or escaped. A header without a key is only code.
func findPrivateKeys(found edits, s string) edits {
	const (
		fence   = "----"
		keyLine = 32  // a run of base64 this long is key material
		maxGap  = 200 // between two such runs: header lines, quotes, indentation
	)
	for i := range occurrences(s, "BEGIN ") {
		label := s[i:(upper|digit|blank).skip(s[:min(len(s), i+48)], i)]
		if !dash.at(s, i-2) || !strings.Contains(label, "PRIVATE KEY") || !strings.HasPrefix(s[i+len(label):], fence) {
			continue
		}
		start, from := dash.skipBack(s, i-1), dash.skip(s, i+len(label))
		body, rest, _ := strings.Cut(s[from:], fence) // stops at the next header too
		keyEnd := 0
		for {
			runStart, runEnd := base64Std.nextRun(body, keyEnd, keyLine)
			if runStart == runEnd || runStart-keyEnd > maxGap {
				break
			}
			keyEnd = runEnd
		}
		footer := strings.TrimLeft(rest, "- ")
		onlyBase64 := (base64Std|space).skip(body, 0) == len(body) && space.skip(body, 0) < len(body)
		switch {
		case strings.HasPrefix(footer, "END ") && (keyEnd > 0 || onlyBase64 && lineBreak.at(body, 0)):
			end := (upper | digit | blank).skip(s, len(s)-len(footer))
			found = found.add(start, dash.skip(s, end), Secret)
		case keyEnd > 0: // cut short: the last line may be too
			last := base64Std.skip(body, space.skip(body, keyEnd))
			if base64Std.at(body, last-1) && (last == len(body) || lineBreak.at(body, last)) {
				keyEnd = last
			}
			found = found.add(start, from+keyEnd, Secret)
		}
	}
	return found
}
