package sanitize

import "strings"

// This file reads a value that only a space parts from its name: PASSWORD 'value',
// requirepass value, my password is value. Most words after such a name are
// honest, so it looks only at those in quotes, with a digit, or last on their line.

// quoted reads the string that may open at s[i].
func (g *guesser) quoted(i int) {
	if blank.at(g.s, i-1) {
		g.spaced(i)
	}
}

// lineEnd reads the last word of the line that ends at s[i].
func (g *guesser) lineEnd(i int) {
	s := g.s
	end := i
	if strings.HasSuffix(s[:end], "\r") {
		end--
	}
	if strings.HasSuffix(s[:end], " |") {
		g.tableRow(lineBefore(s, end), end)
		return
	}
	start := graphic.skipBack(s, end)
	if end-start >= minValue && blank.at(s, start-1) {
		g.spaced(start)
	}
}

// tableRow reads a row that ends at s[end], in which a cell may name the next: | Password | value |.
func (g *guesser) tableRow(row string, end int) {
	for bar := range occurrences(row, "| ") {
		name := strings.TrimRight(row[:bar], " *`")
		l := literalAt(g.s, blank.skip(g.s, end-len(row)+bar+1))
		if strings.HasPrefix(g.s[blank.skip(g.s, l.after(g.s)):], "|") {
			g.judge(l, roleOf(name).weaker(), true)
		}
	}
}

// wordsWithDigits reads each word that holds a digit.
func (g *guesser) wordsWithDigits() {
	s := g.s
	g.masked = 0
	for i := nextDigit(s, 0); i < len(s); i = nextDigit(s, i) {
		start := graphic.skipBack(s, i)
		i = graphic.skip(s, i)
		if i-start <= minValue || !blank.at(s, start-1) || start < g.masked || (digit | dash | dot | tildeColon | closer).all(s[start:i]) {
			continue
		}
		if !g.spaced(start) && !g.sentence(start) {
			g.nearby(start, i)
		}
	}
}

// spaced judges the value at s[i] by the word before it.
func (g *guesser) spaced(i int) bool {
	s := g.s
	end := blank.skipBack(s, i)
	if (digit|dash).at(s, end-1) && blank.at(s, end-2) { // "password - value", or a router's "password 0 value"
		end -= len(" 0")
	}
	if !word.at(s, end-1) {
		return false
	}
	if hasSuffixFold(s[:end], " by") {
		line := lineBefore(s, end)
		return containsFold(line, " identified ") && containsFold(line, "user ", "grant ", "role ") && g.judge(literalAt(s, i), password, true)
	}
	r := roleOf(s[:end])
	if r == ordinary || r == cookie {
		return false
	}
	start := nameChar.skipBack(s, end)
	name, l := s[start:end], literalAt(s, i)
	switch {
	case strings.Contains(name, "/") && !strings.Contains(name, "_"): // a path
		return false
	case strings.EqualFold(name, "pass"): // the verb
		return false
	case isDirective(s, start, name, l):
		return g.judge(l, r, constant(name))
	case r == password:
		return g.judge(l, likely, false)
	case r == likely:
		return g.judge(l, key, false)
	}
	return g.judge(l, r, false)
}

// isDirective reports whether the name at s[start] and l are a statement, rather than two words of a sentence.
func isDirective(s string, start int, name string, l literal) bool {
	next, line := s[l.after(s):], lineBefore(s, start)
	ends := endsLine(s, l.after(s)) || strings.HasPrefix(next, ";")
	switch {
	case l.quote != "":
		return ends || strings.HasPrefix(next, ")") || name != "" && !lower.all(name[1:])
	case name == "password": // in a netrc file
		return containsFold(line, "machine ") && containsFold(line, "login ") ||
			ends && (line != "" && blank.all(line) || strings.HasPrefix(strings.TrimSpace(line), "login "))
	}
	return ends && (constant(name) || blank.all(line) && lower.at(name, 0))
}

// sentence judges the value at s[i] in "the password is VALUE" and "password for the database: VALUE".
func (g *guesser) sentence(i int) bool {
	before := g.s[:blank.skipBack(g.s, i)]
	if !strings.HasSuffix(before, ":") && !strings.HasSuffix(before, " is") && !strings.HasSuffix(before, " was") && !strings.HasSuffix(before, " to") {
		return false
	}
	clause := lineBefore(g.s, len(before))
	clause = clause[max(0, len(clause)-maxName, strings.LastIndexAny(clause, ",;"), strings.LastIndex(clause, ". ")):]
	if strings.HasSuffix(clause, " to") && !containsFold(clause, "set ", "change") {
		return false
	}
	for _, link := range [...]string{" is", " was", " to", " for ", " of "} {
		for end := range occurrences(clause, link) {
			r := roleOf(clause[:end])
			adjacent := end+len(link) == len(clause)
			if (r == password || adjacent && r != cookie) && g.judge(literalAt(g.s, i), r.weaker(), false) {
				return true
			}
		}
	}
	return false
}

// nearby masks the word at s[i:end] if it has all that a password policy asks for,
// and its line speaks of a password or of adding a user.
func (g *guesser) nearby(i, end int) {
	s := g.s
	if !strings.ContainsAny(s[i:end], "!$%*@^") {
		return
	}
	l := literalAt(s, i)
	text := l.text(s)
	p := profileOf(text)
	after, _, _ := strings.Cut(s[l.end:min(len(s), l.end+reach)], "\n")
	speaks := containsFold(lineBefore(s, i), "passw", "add_user", "adduser", "useradd", "net user") || containsFold(after, "passw")
	if speaks && letter.at(text, 0) && p.symbols > 0 && p.has(upper) && p.has(lower) && passwordLike(text, p) {
		g.judge(l, likely, false)
	}
}
