package sanitize

import "strings"

// This file reads the credentials in URLs and in other addresses of databases.

// minInAddress is the length of the shortest password in an address. Shorter ones are examples: a:b@host.
const minInAddress = 4

// samples stand for a password in an address that is only an example.
var samples = wordsOf(`pass passwd mypassword my%20pass x-oauth-basic`)

// url reads the user and password of the URL whose authority starts at s[i].
func (g *guesser) url(i int) {
	s := g.s
	colon, at := userInfo(s, i)
	if at == 0 || strings.HasPrefix(s[at:], "@sha256:") {
		return
	}
	user := s[i:at]
	if colon > 0 {
		user = s[i:colon]
	}
	if len(user) >= minToken && (base64URL | base64Std).all(user) && opaque(user) && (colon == 0 || !realPassword(s[colon+1:at])) {
		g.mask(i, i+len(user))
	}
	if colon > 0 && realPassword(s[colon+1:at]) {
		g.mask(colon+1, at)
	}
}

// realPassword reports whether the password in an address is more than a stand-in.
func realPassword(value string) bool {
	// The word itself, perhaps with a character that shows how to escape: p@ssword, pa%2Fssword.
	theWord := strings.HasPrefix(value, "p") && strings.HasSuffix(value, "rd") && strings.Contains(value, "swo") && len(value) <= len("pa%2Fssword")
	return len(value) >= minInAddress && !theWord && !samples.has(value) && !placeholder(value)
}

// userInfo returns the places of the colon and the @ in the user:password@ at
// s[i], each 0 if there is none. The password need not be escaped.
func userInfo(s string, i int) (colon, at int) {
scan:
	for ; graphic.at(s, i); i++ {
		switch s[i] {
		case ':':
			if colon == 0 {
				colon = i
			}
		case '@':
			at = i
		case '/', '?', '#', ',', ';', '\'', ')', '|', '[': // in a password, unless a host or a port came first
			hostCame := at > colon && s[i] != '#'
			if colon == 0 || hostCame || isPort(s[colon+1:i]) || strings.HasPrefix(s[i-1:], "://") {
				break scan
			}
		case '"', '`', '<', '>', '\\':
			break scan
		}
	}
	if colon > at { // it is the port's
		return 0, at
	}
	return colon, at
}

// isPort reports whether text, which follows a colon, is a port or stands for one.
func isPort(text string) bool {
	return text != "" && len(text) < maxName && ((digit | dot).all(text) || strings.EqualFold(text, "port") || placeholder(text) && len(text) > 1)
}

// dsn reads what comes before the @ at s[i] in MySQL's user:password@tcp(host)
// and Oracle's thin:user/password@host.
func (g *guesser) dsn(i int) {
	s := g.s
	start := i
	for graphic.at(s, start-1) && !quote.has(s[start-1]) && s[start-1] != '(' && i-start < reach {
		start--
	}
	address := s[start:i]
	sign := -1
	switch {
	case strings.HasPrefix(s[i:], "@tcp("), strings.HasPrefix(s[i:], "@unix("):
		sign = strings.LastIndexByte(address, ':')
	case strings.Contains(address, "jdbc:oracle:"), strings.HasSuffix(s[:start], "sqlplus "):
		sign = strings.IndexByte(address, '/')
	}
	if sign >= 0 && realPassword(address[sign+1:]) {
		g.mask(start+sign+1, i)
	}
}

// pgpass reads the line host:port:database:user:password, if its first colon is at s[i].
func (g *guesser) pgpass(i int) {
	s := g.s
	if !digit.at(s, i+1) && !strings.HasPrefix(s[i:], ":*:") {
		return
	}
	start := (base64URL | dot).skipBack(s, i)
	if strings.HasSuffix(s[:i], "*") {
		start = i - 1
	}
	if start == i || start > 0 && !lineBreak.has(s[start-1]) {
		return
	}
	end := graphic.skip(s, i)
	port, rest, _ := strings.Cut(s[i+1:end], ":")
	database, rest, _ := strings.Cut(rest, ":")
	user, secret, _ := strings.Cut(rest, ":")
	isName := func(field string) bool { return field == "*" || letter.at(field, 0) && (base64URL|dot).all(field) }
	hasPort := port == "*" || len(port) >= 4 && digit.all(port)
	isLast := endsLine(s, end) && !strings.Contains(secret, ":")
	if hasPort && isName(database) && isName(user) && isLast && wholeIsSecret(secret, password) {
		g.mask(end-len(secret), end)
	}
}
