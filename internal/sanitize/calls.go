package sanitize

import "strings"

// This file reads the strings in code: in expressions, and in the arguments of calls.

// signIns are the last words of functions that take a password after another argument.
var signIns = wordsOf(`login signin authenticate auth credential credentials connection bind sign`)

// call reads the arguments in the bracket that opens at s[i], where the function
// or an argument names a secret: setPassword("value"), get("DB_PASSWORD", "value").
func (g *guesser) call(i int) {
	s := g.s
	if word.at(s, i-1) {
		function := s[max(i-maxName, word.skipBack(s, i)):i]
		last, _ := lastWord(function)
		r := roleOf(function)
		switch {
		case signIns.has(last):
			g.laterArguments(i)
		case r == ordinary, !quote.at(s, i+1):
		case strings.HasPrefix(s[literalAt(s, i+1).after(s):], ","):
			g.laterArguments(i)
		case hasPrefixFold(function, "set"), hasPrefixFold(function, "with"), strings.EqualFold(function, "password"):
			g.judge(literalAt(s, i+1), r, true)
		default:
			g.judge(literalAt(s, i+1), r.weaker(), true)
		}
	}
	at := space.skip(s, i+1)
	if strings.HasPrefix(s[at:], "&") { // flag.StringVar(&p, "password", "value")
		at = blank.skip(s, min(len(s), (word|dot).skip(s, at+1)+1))
	}
	if quote.at(s, at) {
		g.namedArgument(literalAt(s, at))
	}
}

// namedArgument reads the argument after name, if that is a telling name.
func (g *guesser) namedArgument(name literal) {
	s, text := g.s, name.text(g.s)
	comma := name.after(s)
	if !strings.HasPrefix(s[comma:], ",") || strings.Contains(text, " ") {
		return
	}
	r := roleOf(text)
	if letter.all(text) { // it may be one in a list of fields
		r = r.weaker()
	}
	at := space.skip(s, comma+1)
	if strings.HasPrefix(s[at:], "default=") {
		at += len("default=")
	}
	l := literalAt(s, at)
	if l.quote != "" && (r != password || !strings.Contains(l.text(s), " ") || constant(text)) {
		g.judge(l, r, true)
	}
}

// laterArguments judges the strings after the first argument in the bracket at s[i].
func (g *guesser) laterArguments(i int) {
	arguments := g.s[i:min(len(g.s), i+reach)]
	arguments, _, _ = strings.Cut(arguments, "\n")
	for comma := range occurrences(arguments, ",") {
		l := literalAt(g.s, blank.skip(g.s, i+comma+1))
		next := g.s[l.after(g.s):]
		if l.quote != "" && (strings.HasPrefix(next, ")") || strings.HasPrefix(next, ",") && !quote.at(next, blank.skip(next, 1))) {
			g.judge(l, likely, true)
			return
		}
	}
}

// expression judges the strings in the expression at s[i], past its types, calls and brackets.
func (g *guesser) expression(i int, r role) {
	s := g.s[:min(len(g.s), i+reach)]
	for depth := 0; depth >= 0 && i < len(s); i++ {
		switch s[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ',', ';', '\n', '#', '&':
			if depth == 0 {
				return
			}
		case '=':
			if depth == 0 && !blank.at(s, i-1) { // the next setting
				return
			}
		case '"', '\'', '`':
			l := literalAt(g.s, i)
			before, after := s[:space.skipBack(s, i)], g.s[l.after(g.s):]
			switch {
			case isResult(before, depth):
				g.judge(l, r, true)
			case depth == 0:
				return
			case hasAnySuffix(before, ":", "=", "=>"), strings.HasPrefix(after, ":"):
				// It belongs to another assignment.
			default:
				g.judge(l, r.weaker(), true)
			}
			i = max(l.after(g.s), g.masked+len(l.quote)) - 1
		}
	}
}

// isResult reports whether the string that follows code is what the expression
// comes to, as a default or through a conversion. Any other may be a key to look up.
func isResult(code string, depth int) bool {
	if hasAnySuffix(code, `",`, "',") { // get("DB_PASSWORD", "default")
		end := len(code) - len(`",`)
		return constant(code[word.skipBack(code, end):end])
	}
	return depth == 0 && hasAnySuffix(code, " =", "||", "??", "?:", " or") ||
		hasAnySuffix(code, "default=", "unwrap_or(", "orElse(", "byte(", "::from(", "aws.String(", "SecretStr(")
}
