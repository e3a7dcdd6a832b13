package sanitize

import "strings"

// This file reads a name and a value that stand apart, as two fields of one
// object or as XML elements.

// siblingRole returns the role of the field at s[start:end], such as "value". The
// nearest label of its object tells it, or else the object's own name.
func siblingRole(s string, start, end int) role {
	before := s[max(0, start-reach):start]
	opening := objectStart(before)
	r, labelled := labelRole(before[opening:], true)
	if labelled {
		return r
	}
	after := s[end:min(len(s), end+reach)]
	r, labelled = labelRole(after[:objectEnd(after)], false)
	if labelled {
		return r
	}
	head := strings.TrimSpace(before[:opening])
	if !hasAnySuffix(head, "{", ":") {
		return ordinary
	}
	return roleOf(strings.TrimRight(head, ` {:="'\`))
}

// objectStart returns where the object that is open at the end of text starts:
// after a bracket, an empty line or a line that is indented less, or at a list's dash.
func objectStart(text string) int {
	bracket := strings.LastIndexAny(text, "{}") + 1
	if tag := strings.LastIndex(text, "/>"); tag >= bracket {
		bracket = tag + len("/>")
	}
	line := strings.LastIndexByte(text, '\n') + 1
	indent := blank.skip(text, line) - line
	for line > bracket && !strings.HasPrefix(text[blank.skip(text, line):], "- ") {
		above := strings.LastIndexByte(text[:line-1], '\n') + 1
		first := blank.skip(text, above)
		if lineBreak.at(text, first) || first-above < indent && text[first] != '-' {
			break
		}
		line = above
	}
	return max(line, bracket)
}

// objectEnd returns where the object that is open at the start of text ends.
func objectEnd(text string) int {
	for i := range len(text) {
		switch text[i] {
		case '{', '}':
			return i
		case '>':
			if strings.HasSuffix(text[:i], "/") {
				return i
			}
		case '\n':
			if (dash | lineBreak).at(text, blank.skip(text, i+1)) {
				return i
			}
		}
	}
	return len(text)
}

// labelRole returns the role of what a label in fields names, as in "name: DB_PASSWORD".
// Another field like "value" starts another pair, so it reads only the last pair or the first.
func labelRole(fields string, last bool) (r role, labelled bool) {
	for i := range len(fields) {
		if fields[i] != ':' && fields[i] != '=' && fields[i] != '>' {
			continue
		}
		field := fields[:nameEnd(fields, i)]
		field = field[nameChar.skipBack(field, len(field)):]
		switch {
		case strings.HasPrefix(field, "/"), field == "": // a closing tag
		case IsHolder(field) || field == "string":
			if !last {
				return r, labelled
			}
			r, labelled = ordinary, false
		case IsLabel(field):
			labelled = true
			name := literalAt(fields, blank.skip(fields, i+1)).text(fields)
			if IsTelling(name) {
				r = roleOf(name)
			}
		}
	}
	return r, labelled
}

// element reads the XML element whose closing tag starts at s[i].
func (g *guesser) element(i int) {
	s := g.s
	end, opening := i, ">"
	if strings.HasSuffix(s[:i], "]]>") {
		end, opening = i-len("]]>"), "[CDATA["
	}
	start := end
	for start > 0 && s[start-1] != '<' && s[start-1] != '>' {
		start--
	}
	if opening != ">" && strings.HasPrefix(s[start:], "![CDATA[") {
		start += len("![CDATA[")
	}
	if end-start < minValue || !strings.HasSuffix(s[:start], opening) {
		return
	}
	name := s[i+len("</") : (base64URL|tildeColon).skip(s, i+len("</"))]
	r := roleOf(name)
	tag := lineBefore(s, start)
	tag = tag[strings.LastIndexByte(tag, '<')+1:]
	if r == ordinary && strings.Contains(tag, "=") && !strings.Contains(tag, "for=") { // <property name="password">
		r, _ = labelRole(tag, true)
		r = r.weaker()
	}
	if r == ordinary && (IsHolder(name) || name == "string") {
		r = siblingRole(s, start-len(tag), i)
	}
	if r != ordinary && wholeIsSecret(s[start:end], r) {
		g.mask(start, end)
	}
}
