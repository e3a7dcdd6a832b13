package sanitize

import "strings"

const (
	minValue = 6  // the shortest value that a name makes a secret
	minKey   = 12 // the shortest that can be taken for a machine's
)

var (
	// states are said of a password where the password itself could stand.
	states = wordsOf(`credential credentials password passwd passphrase passwort kennwort wachtwoord string boolean number integer object varchar secret hidden unknown optional mandatory invalid incorrect wrong missing
		undefined nullable default example present absent correct prompt include inherit external internal disable enable success failure
		sensitive case-sensitive same-origin write-only read-only plaintext`)
	// sentenceWords tell a message from a passphrase.
	sentenceWords = wordsOf(`a an the is are was be not no must should can cannot can't may to of for in at or and with too your you please
		enter required invalid characters de la le el es est ist zu nicht`)
	// technicalWords have digits and are no passwords.
	technicalWords = wordsOf(`base sha md aes rsa ecdsa ed x p utf argon pbkdf hs rs es oauth http tls ipv int uint float pkcs rfc iso win v`)
)

// isSecret judges a value by how strongly its name speaks. A literal stands
// where it cannot be a variable: in quotes, or in NAME=value.
func isSecret(value string, r role, literal bool) bool {
	value = strings.TrimRight(value, ".:")
	if len(value) < minValue || placeholder(value) {
		return false
	}
	if strings.Contains(value, " ") {
		return r == password && passphrase(value)
	}
	p := profileOf(value)
	switch {
	case !p.has(alnum) && !p.accents, locator(value, p), concatenation(value, p), !literal && expression(value, p):
		return false
	case r == password:
		return (literal || !code(value)) && !describes(value, p, literal)
	case code(value):
		return false
	}
	if machineMade(value, p, literal) {
		return true
	}
	user, rest, isLogin := strings.Cut(value, ":")
	if isLogin && word.all(user) {
		value, p = rest, profileOf(rest)
	}
	return r == likely && passwordLike(value, p)
}

// machineMade reports whether value looks like a generated key.
func machineMade(value string, p profile, literal bool) bool {
	mixed := len(value) >= 20 && p.has(lower) && (p.switches > 0 && p.longest >= 16 || p.symbols > 2)
	return len(value) >= minKey && (p.opaque() || literal && mixed) && !strings.Contains(value, `\`)
}

// passwordLike reports whether value has what people add to a word to make it a
// password, and is unlike the words around one: base64, 12-character, ann@example.com.
func passwordLike(value string, p profile) bool {
	email := strings.Contains(value, "@") && letter.at(value, strings.LastIndexByte(value, '.')+1) && p.has(dot)
	switch {
	case len(value) <= minValue, !p.has(letter), email, p.has(closer | quote | equals), technicalWords.has(value[:letter.skip(value, 0)]):
		return false
	case p.symbols > 0:
		return p.digits > 0
	case lower.has(value[0]) && p.humps > 0 && mentionsSecret(value):
		return false
	}
	return !p.has(dash|underscore|tildeColon|plusSlash) && (p.digits > 1 || p.digits == 1 && digit.at(value, len(value)-1)) &&
		!digit.has(value[0]) && (!p.has(dot) || upper.has(value[0]))
}

// describes reports whether what is given to a password's name only speaks of
// the password, as a type, a state or a label does.
func describes(value string, p profile, literal bool) bool {
	switch {
	case !p.has(letter) && !p.accents:
		return p.digits < len(value)
	case p.digits > 0:
		return technicalWords.has(strings.TrimRight(value, "0123456789"))
	case p.scrambled():
		return false
	case p.accents, states.has(value):
		return true
	case p.symbols > 0:
		return false
	case inflected(value), constant(value), containsFold(value, "passw", "pwd") && !lower.all(value):
		return true
	}
	// Without quotes, a capital or an underscore is the mark of a type or a variable.
	return !literal && (p.has(upper|underscore) || len(value) < 8)
}

// inflected reports whether value ends as the words of a message do: required, rotation.
func inflected(value string) bool {
	for _, ending := range [...]string{"ed", "ing", "tion", "ment", "ments", "able", "ly"} {
		if hasSuffixFold(value, ending) && letter.all(value) {
			return true
		}
	}
	return false
}

func mentionsSecret(value string) bool {
	return containsFold(value, "passw", "passphrase", "pwd", "secret", "token", "credential") || strings.Contains(value, "Key") ||
		hasSuffixFold(strings.TrimRight(value, "0123456789"), "pass") || IsTelling(value)
}

// passphrase reports whether words in quotes are a password rather than a message about one.
func passphrase(value string) bool {
	p := profileOf(value)
	if !alnum.has(value[0]) || blank.at(value, len(value)-1) || p.accents || p.has(closer|tildeColon|equals) || !p.has(letter) {
		return false
	}
	for w := range strings.FieldsSeq(value) {
		if sentenceWords.has(w) || states.has(w) || mentionsSecret(w) || placeholder(w) && len(w) > 1 {
			return false
		}
	}
	return lower.has(value[0]) || p.digits > 0 || p.symbols > 0 || strings.Count(value, " ") >= 3
}

// locator reports whether value says where or when: a path, a URL, a cloud
// resource, a memory address, a version, a date or a time.
func locator(value string, p profile) bool {
	if strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "projects/") {
		return true
	}
	if strings.HasPrefix(value, "0x") && len(value) <= len("0x")+16 && (hex | underscore).all(value[2:]) {
		return true
	}
	number := strings.TrimPrefix(value, "v")
	first := digit.skip(number, 0)
	if 0 < first && first <= 4 && (dash|dot|plusSlash|tildeColon).at(number, first) {
		second := digit.skip(number, first+1)
		if second > first+1 && second <= first+3 && !letter.at(number, second) {
			return true
		}
	}
	if value[0] == '/' && lower.at(value, 3) && strings.HasPrefix(value[lower.skip(value, 1):], "/") { // /tmp/…
		return true
	}
	return strings.IndexByte("/~.", value[0]) >= 0 && p.switches < 6 && p.humps < 6 && !p.scrambled() &&
		(p.symbols == 0 || strings.Contains(value[1:], "/"))
}

// code reports whether value is an error's code or a document's number: ERR_4012, E4012, PA-2030-000123.
func code(value string) bool {
	letters := (upper | underscore | dash).skip(value, 0)
	if letters == 0 || letters == len(value) || !(digit | dash).all(value[letters:]) {
		return false
	}
	return letters <= 3 || !upper.has(value[letters-1])
}

// concatenation reports whether value is the code between two strings: "a="+value+"&b".
func concatenation(value string, p profile) bool {
	return strings.IndexByte("+,)`\"", value[0]) >= 0 && strings.IndexByte("+,(`\"", value[len(value)-1]) >= 0 && p.switches < 4
}

// expression reports whether a value without quotes reads as code.
func expression(value string, p profile) bool {
	operator := value[0] == '=' || value[0] == ':'
	prefixed := strings.IndexByte("*&!@", value[0]) >= 0 && p.symbols <= 1 && !p.scrambled()
	selector := p.has(dot) && !digit.has(value[0]) && !digit.at(value, strings.IndexByte(value, '.')+1) && p.switches < 4 && p.symbols == 0 && !p.scrambled()
	return operator || prefixed || selector || variable(value, p)
}

// variable reports whether value reads as the name of one: it is in camel case, or speaks of a secret.
func variable(value string, p profile) bool {
	switch {
	case !word.all(value), p.switches >= 4:
		return false
	case mentionsSecret(value):
		return p.has(upper) && p.has(lower) || p.digits < 3 && (p.has(underscore) || containsFold(value, "pass", "pwd") && len(value) < 14)
	}
	return lower.has(value[0]) && p.humps > 0 && p.switches < 3 && p.spelled*2 > len(value)-p.digits && !p.scrambled()
}

// placeholder reports whether value stands in for a secret: a variable, a
// template, a formatting verb, or a row of stars. The first character alone
// does not tell, as a random password can start with any.
func placeholder(value string) bool {
	if len(value) < 2 {
		return true
	}
	last := value[len(value)-1]
	switch value[:2] {
	case "${", "#{", "{{", "%{", "<%", `{"`, `\u`, `\U`, `\x`:
		return true
	case "$(", "%(", "%[":
		return last == ')' || !opaque(value)
	}
	switch value[0] {
	case '{', '<', '[':
		closing := "}>]"[strings.IndexByte("{<[", value[0])]
		name := (base64URL | dot).skip(value, 1)
		return last == closing || name == len(value) && !opaque(value) || name < len(value) && value[name] == closing
	case '$':
		p := profileOf(value)
		return (word | dot | tildeColon).all(value[1:]) && (len(value) == 2 || !p.has(digit) || !p.has(lower)) && !p.scrambled()
	case '%':
		verb := (digit | dash | dot | plusSlash).skip(value, 1)
		escaped := hex.at(value, 1) && hex.at(value, 2)
		return (last == '%' || !escaped && lower.at(value, verb) && !alnum.at(value, verb+1)) && !opaque(value)
	case '*', 'x', 'X', '.':
		return strings.Trim(value, "*xX.") == "" || strings.HasPrefix(value, "***")
	}
	return hasPrefixFold(value, "your") && (dash|underscore).at(value, len("your")) || strings.HasPrefix(value, markerOpen)
}
