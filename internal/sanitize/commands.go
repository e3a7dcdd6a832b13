package sanitize

import "strings"

// passwordOptions holds, for each one-letter option, part of the name of each command in which it takes a password.
var passwordOptions = map[string][]string{
	"-p": {"mysql", "mariadb", "mongo", "sshpass", "login", "7z"},
	"-P": {"sqlcmd", "bcp", "isql", "_pub", "_sub", "zip", "ipmitool"},
	"-N": {"ssh-keygen"},
	"-a": {"redis-cli", "valkey-cli"},
	"-w": {"ldap"},
}

// option reads the command-line option that may start at s[i]: --password VALUE, -pVALUE, -u USER:VALUE.
func (g *guesser) option(i int) {
	s := g.s
	if !(blank|quote).at(s, i-1) || !(letter|dash).at(s, i+1) {
		return
	}
	end := base64URL.skip(s, i)
	name := s[i:end]
	next := argumentAfter(s, end)
	switch {
	case name == "-u" || name == "-U" || name == "--user" || name == "--proxy-user":
		g.userAndPassword(literalAt(s, next))
	case len(name) > len("-p") && name[1] == 'p' && containsFold(commandBefore(s, i), "mysql", "mariadb"):
		g.shortOption(i, literalAt(s, i+len("-p"))) // -pRootPass is no long option
	case next > end && IsTelling(name) && (name[1] == '-' || len(name) > len("-pass")):
		l := literalAt(s, next)
		r := roleOf(name)
		if l.quote == "" && letter.all(l.text(s)) && sentenceWords.has(wordBefore(s, i)) { // the --password option
			return
		}
		if !dash.at(s, l.start) {
			g.judge(l, r, true)
		}
	default:
		if len(name) > len("-p") || next == end { // the value is glued to the option
			next = i + len("-p")
		}
		g.shortOption(i, literalAt(s, next))
	}
}

func commandBefore(s string, i int) string {
	line := lineBefore(s, i)
	return line[strings.LastIndexAny(line, "|;&")+1:]
}

func wordBefore(s string, i int) string {
	end := blank.skipBack(s, i)
	return s[letter.skipBack(s, end):end]
}

// argumentAfter returns the start of the argument after the one that ends at
// s[i], on a command line or in a list. It returns i if there is none.
func argumentAfter(s string, i int) int {
	switch {
	case quote.at(s, i) && strings.HasPrefix(s[i+1:], ","):
		if next := space.skip(s, i+2); quote.at(s, next) {
			return next
		}
	case lineBreak.at(s, i) && strings.HasPrefix(s[space.skip(s, i):], "- "):
		return space.skip(s, i) + len("- ")
	}
	return blank.skip(s, i)
}

// shortOption judges l, the value of the one-letter option at s[i], by the command that it is given to.
func (g *guesser) shortOption(i int, l literal) {
	s, text := g.s, l.text(g.s)
	commands := passwordOptions[s[i:i+2]]
	port := digit.at(text, 0) && strings.Contains(text, ":")
	if commands == nil || port || dash.at(text, 0) {
		return
	}
	line := commandBefore(s, i)
	// After "mysql -p" and a space comes the name of a database.
	switch {
	case blank.at(s, i+2) && containsFold(line, "mysql", "mariadb"):
	case containsFold(line, commands...):
		g.judge(l, password, true)
	case s[i+1] == 'p' && containsFold(line, " -u "):
		g.judge(l, likely, true)
	}
}

// userAndPassword judges what follows the user's name in l.
func (g *guesser) userAndPassword(l literal) {
	text := l.text(g.s)
	sign := strings.IndexAny(text, ":%")
	if sign < 0 || strings.HasPrefix(text, "+") { // not date's -u +%Y
		return
	}
	if !digit.all(text[:sign]) || sign == 0 { // not docker's -u 1000:1000
		l.start += sign + 1
		g.judge(l, password, true)
	}
}
