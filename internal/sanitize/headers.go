package sanitize

import "strings"

var schemes = wordsOf(`basic bearer token apikey api-key key bot dpop negotiate ntlm ssws oauth splunk`)

// headerCredential returns the credential in the Authorization value at s[i], or an empty span.
func headerCredential(s string, i int) (start, end int) {
	sample := s[:min(len(s), i+sampleLen)]
	schemeEnd := (letter | dash).skip(sample, i)
	known := schemes.has(s[i:schemeEnd]) && blank.at(s, schemeEnd)
	start = i
	if known {
		start = blank.skip(sample, schemeEnd)
	}
	text := s[start:max(start, token68End(sample, start))]
	p := profileOf(text)
	if known && len(text) >= minValue && (p.digits > 0 || p.humps > 1 || p.has(equals)) && !placeholder(text) ||
		len(text) >= 20 && p.opaque() && !code(text) && !locator(text, p) {
		return start, token68End(s, start)
	}
	return 0, 0
}

// cookies masks the values that look random in the Cookie or Set-Cookie header
// whose value starts at s[i]. It reports whether there were any pairs.
func (g *guesser) cookies(i int) (pairs bool) {
	s := g.s
	for {
		start := i
		i = (base64URL | dot).skip(s, i)
		if equals.at(s, i) {
			pairs = true
			i = g.cookieValue(s[start:i], i+1)
		}
		if !strings.HasPrefix(s[i:], ";") {
			g.masked = max(g.masked, i) // a cookie may be named cookie, and they are not read again
			return pairs
		}
		i = blank.skip(s, i+1)
	}
}

// cookieValue judges the value at s[i] of the cookie with that name, and returns its end.
func (g *guesser) cookieValue(name string, i int) int {
	s := g.s
	l := literalAt(s, i)
	end := l.start
	for graphic.at(s, end) && !(quote | closer).has(s[end]) {
		end++
	}
	analytics := strings.HasPrefix(name, "__utm") || name == "_ga" || name == "_gid"
	if end-l.start >= minToken && opaque(s[l.start:end]) && !analytics {
		g.mask(l.start, end)
	}
	if strings.HasPrefix(s[end:], l.quote) {
		end += len(l.quote)
	}
	return end
}
