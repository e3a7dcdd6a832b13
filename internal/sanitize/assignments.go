package sanitize

import "strings"

// This file reads a name, a sign and a value, in any language: NAME=value,
// "name": "value", name: Type = wrap("value").

// boldEnds is what stands on one side of the sign when a name is in bold.
var boldEnds = [...]string{"**", "*", "</b>", "</strong>"}

// colon reads what stands around the colon at s[i].
func (g *guesser) colon(i int) {
	switch {
	case strings.HasPrefix(g.s[i:], "://"):
		g.url(i + len("://"))
	case digit.at(g.s, i-1) && digit.at(g.s, i+1) && !digit.at(g.s, i+3): // a time
	default:
		g.pgpass(i)
		g.assignment(i)
	}
}

// assignment reads the name before the sign at s[i], and the value after it.
func (g *guesser) assignment(i int) {
	s := g.s
	end := nameEnd(s, i)
	r := roleOf(s[:end])
	if r == ordinary && IsHolder(s[max(0, end-maxName):end]) && !constant(nameIn(s[:end])) {
		r = siblingRole(s, nameChar.skipBack(s, end), i)
	}
	if r == ordinary {
		return
	}
	start, at := nameChar.skipBack(s, end), signEnd(s, i)
	if at == 0 {
		return
	}
	tight := end == i && !blank.at(s, at)
	switch {
	case tight && strings.HasSuffix(s[:start], "${"):
		g.variable(start, r)
	case tight && s[i] == '=':
		g.setting(start, at, r)
	case s[i] == ':' && inSentence(s, start, at):
		g.value(at, r.weaker(), false)
	default:
		g.value(at, r, false)
	}
}

// inSentence reports whether s[start:end], a name and its colon, has a word
// before it and a plain word after it that does not end the line.
func inSentence(s string, start, end int) bool {
	l := literalAt(s, blank.skip(s, end))
	return wordBefore(s, start) != "" && l.quote == "" && (lower | dot).all(l.text(s)) && !endsLine(s, l.end)
}

// nameEnd returns the end of the name that comes before the sign at s[i].
func nameEnd(s string, i int) int {
	name := s[:blank.skipBack(s, i)]
	if name == "" {
		return 0
	}
	switch name[len(name)-1] {
	case 'g', 'e', 's', 'r', '_', '}':
		name = trimAnySuffix(name, " string", " []byte", " is", ", err", ", _", " { get; set; }")
	case '?', '|', ']':
		name = trimAnySuffix(name, " ?", "?", " ||")
		name = trimAnySuffix(name, "[]", "]")
	case '*', '>':
		name = trimAnySuffix(name, boldEnds[:]...)
	}
	if quote.at(name, len(name)-1) {
		name = strings.TrimSuffix(name[:len(name)-1], `\`)
	}
	return len(name)
}

// signEnd returns the end of the sign that starts at s[i], or 0 if it assigns nothing.
func signEnd(s string, i int) int {
	end := i + 1
	switch op := s[i:min(len(s), i+2)]; {
	case op == "==", op == "::":
		return 0
	case op == ":=", op == "=>":
		end++
	case strings.HasPrefix(s[i:], "："):
		end = i + len("：")
	}
	for _, mark := range boldEnds {
		rest, ok := strings.CutPrefix(s[end:], mark)
		if ok && (mark[0] == '<' || blank.at(rest, 0)) {
			return end + len(mark)
		}
	}
	return end
}

// setting reads the value at s[at] in name=value, where the name starts at s[start].
func (g *guesser) setting(start, at int, r role) {
	s := g.s
	before := s[:start]
	switch {
	case r == password && constant(s[start:at-1]) && startsLine(s, len(strings.TrimSuffix(before, "export "))) && g.restOfLine(at):
	case strings.HasSuffix(before, ";") && strings.HasPrefix(s[at:], "{") && g.judge(literalAt(s, at+1), r, true): // ODBC
	case hasAnySuffix(before, "(", ", "), strings.HasPrefix(s[literalAt(s, at).end:], ",\n"): // connect(password=variable)
		g.value(at, r, false)
	default:
		g.value(at, r, true)
	}
}

// restOfLine masks the password at s[i] in an env file, where it may hold brackets and separators.
func (g *guesser) restOfLine(i int) bool {
	end := graphic.skip(g.s[:min(len(g.s), i+sampleLen)], i)
	text := g.s[i:end]
	isCode := strings.ContainsAny(text, "\"'`=\\") || closer.at(g.s, end-1)
	if isCode || !endsLine(g.s, end) || !isSecret(text, password, true) {
		return false
	}
	g.mask(i, end)
	return true
}

// variable reads the default in ${NAME:-default}, where the name starts at s[i].
func (g *guesser) variable(i int, r role) {
	s := g.s
	end := (word | dot).skip(s[:min(len(s), i+maxName)], i)
	for _, sign := range [...]string{":-", ":=", "-", ":"} {
		// A plain word before a bare colon is a source: ${env:NAME}.
		if strings.HasPrefix(s[end:], sign) && (sign != ":" || !lower.all(s[i:end]) && !strings.HasPrefix(s[end:], ":?")) {
			g.judge(literalAt(s, end+len(sign)), r, true)
			return
		}
	}
}

// value reads what follows a sign that ends at s[i].
func (g *guesser) value(i int, r role, setting bool) {
	s := g.s
	i, block := skipYAMLMarks(s, blank.skip(s, i))
	if lineBreak.at(s, i) {
		if !setting {
			g.below(i, r, block)
		}
		return
	}
	l := literalAt(s, i)
	switch {
	case strings.HasPrefix(s[l.start:], "${"):
		g.variable(l.start+len("${"), r)
	case g.judge(l, r, setting), l.quote != "":
	case strings.HasPrefix(s[i:], "[") && strings.HasSuffix(s[:i], ":") && g.judge(literalAt(s, i+1), r.weaker(), true): // as Go prints a list
	case r != cookie || strings.HasPrefix(s[i:], "["):
		g.expression(i, r)
	}
}

// skipYAMLMarks moves i past an anchor, a tag and the header of a block.
func skipYAMLMarks(s string, i int) (next int, block bool) {
	if strings.HasPrefix(s[i:], "&") || strings.HasPrefix(s[i:], "!!") {
		end := base64URL.skip(s[:min(len(s), i+maxName)], min(len(s), i+2))
		if blank.at(s, end) && !endsLine(s, end) {
			i = blank.skip(s, end)
		}
	}
	if strings.HasPrefix(s[i:], "|") || strings.HasPrefix(s[i:], ">") {
		end := (dash | plusSlash | blank).skip(s, i+1)
		if lineBreak.at(s, end) {
			return end, true
		}
	}
	return i, false
}

// below reads the values under the line that ends at s[i]: one alone on its
// line, or the lines of a block or a list.
func (g *guesser) below(i int, r role, block bool) {
	s := g.s
	indent := 0
	for {
		i = space.skip(s, i)
		depth := i - blank.skipBack(s, i)
		item := strings.HasPrefix(s[i:], "- ")
		if item {
			i += len("- ")
		}
		l := literalAt(s, i)
		next := l.after(s)
		if l.quote != "" && (strings.HasPrefix(s[next:], ";") || strings.HasPrefix(s[next:], ",")) {
			next++
		}
		alone := endsLine(s, next) || l.end == l.start+sampleLen
		if !block && l.quote == "" {
			r = r.weaker()
		}
		if depth < indent || !alone || strings.HasSuffix(l.text(s), ":") || !g.judge(l, r, block) || !block && !item {
			return
		}
		i, indent = min(len(s), g.masked+len(l.quote)), depth
	}
}
