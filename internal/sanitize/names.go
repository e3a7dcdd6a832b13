package sanitize

import (
	"strings"
)

// A role is what a name says of the value that is given to it.
type role uint8

const (
	ordinary      role = iota
	key                // a secret if a machine made it
	likely             // a secret if a machine made it, or it looks like a password
	password           // a secret unless it looks like something else
	authorization      // an HTTP scheme, then a credential
	cookie             // pairs, of which some hold a session
)

// weaker is the role of a name whose tie to a value is in doubt.
func (r role) weaker() role {
	if r == password {
		return likely
	}
	return r
}

// How much of a name is read, from its end.
const (
	maxName  = 64
	maxWords = 4
)

// A stem is a word that makes a name telling. It also counts at the end of a
// longer word, as in PGPASSWORD and apikey.
type stem struct {
	text string
	role role
}

// stems holds the stems by their last byte.
var stems = func() (table [256][]stem) {
	for r, list := range [...]string{
		password: "password passwords passwd pwd pw pass passphrase passcode psk " +
			"passwort kennwort wachtwoord passe contraseña senha пароль Пароль パスワード 密码 密碼 비밀번호",
		likely:        "secret secrets credential credentials creds auth securestring",
		key:           "key keys token tokens salt pepper pat authtok dockerconfigjson jsessionid phpsessid",
		authorization: "authorization",
		cookie:        "cookie",
	} {
		for text := range strings.FieldsSeq(list) {
			last := text[len(text)-1]
			table[last] = append(table[last], stem{text, role(r)})
		}
	}
	return table
}()

// Words that stand after a stem.
var (
	// variants tell one secret from another: DB_PASSWORD_PROD.
	variants = wordsOf(`prod production prd live dev development stage staging stg test qa uat sandbox local ci v old new current previous
		primary secondary backup admin root ro rw confirm confirmation again plain plaintext raw hex base b str string text bytes data material value`)
	// attributes say something about a secret: password_file.
	attributes = wordsOf(`id ids name names file filename path dir url uri endpoint host server port ref arn type kind format mode method provider
		length len size count limit min max policy pattern regex rule rules version expiry expires expiration ttl timeout age at on date time
		label field header prefix suffix hint prompt message error code status hash digest fingerprint algorithm alias address user username
		email account issuer audience scope domain env var param index usage description title subject ticket link sock socket encryption`)
)

// Words that stand before a stem.
var (
	// remarks make a name the subject of a message or a switch: invalid password.
	remarks = wordsOf(`invalid wrong incorrect bad missing empty expired forgot forgotten reset change show hide enter has is use no ask get check`)
	// positions name a place in a list or a request, which the model has to pass back.
	positions = wordsOf(`page nextpage next prev previous paging pagination skip delta continuation continue cursor scroll sync resume
		start starting forward backward after before batch idempotency request client change`)
	// keyUses make a key a secret. Any other key may be a map's or a table's.
	keyUses = wordsOf(`api secret access secretaccess private account signing sign encryption encrypt crypto master subscription app application auth
		shared preshared license licence hmac jwt aes admin service server client consumer deploy unseal routing integration write webhook storage
		session cookie csrf cipher decryption fernet tls ssl ssh rsa activation`)
	// publicKeys are no secrets even in an environment variable.
	publicKeys = wordsOf(`public pub publishable site gpg idempotency cache partition primary foreign sort object s redis kms issue project row`)
	// passUses make a pass a password. Any other pass may be for parking.
	passUses = wordsOf(`db database sql mysql pg postgres mongo redis smtp mail email imap ftp sftp ssh ldap bind http proxy vpn wifi api auth login
		user admin root key store keystore new old require become sudo default master`)
	otherPasses = wordsOf(`boarding parking season day bus by com sur over under first second last single multi render`)
)

// Fields that keep a name and its value apart.
var (
	labels  = wordsOf(`name key variable var env header setting parameter param property option field label id k`)
	holders = wordsOf(`value values val default v`)
)

// IsLabel reports whether a field of this name may say what another field of its object holds.
func IsLabel(field string) bool {
	last, _ := lastWord(field)
	return labels.has(last)
}

// IsHolder reports whether a field of this name, such as "value", is named by another field of its object.
func IsHolder(field string) bool {
	last, _ := lastWord(field)
	return holders.has(last)
}

// IsTelling reports whether name can make a value a secret in [Cleaner.CleanMember].
func IsTelling(name string) bool { return roleOf(name) != ordinary }

// roleOf judges the name that ends text. It reads the name's words from the
// last to the first, until one is a stem.
func roleOf(text string) role {
	if (graphic|space).at(text, len(text)-1) && !word.at(text, len(text)-1) {
		return ordinary
	}
	text = text[max(0, len(text)-maxName):]
	rest, exact := text, true // exact while only variants follow the word
	for range maxWords {
		last, before := lastWord(rest)
		r := stemRole(last, before, text)
		switch {
		case r == ordinary:
		case len(rest) == len(text), exact && r != cookie:
			return r
		case r != cookie && (r == password || constant(nameIn(text))) && !opaque(nameIn(text)):
			return min(r, likely)
		}
		if last == "" || !nameChar.at(before, len(before)-1) || attributes.has(last) {
			break
		}
		rest, exact = before, exact && variants.has(last)
	}
	return ordinary
}

// nameIn returns the name that ends text.
func nameIn(text string) string { return text[nameChar.skipBack(text, len(text)):] }

// stemRole judges one word of the name that ends text, given what comes before the word.
func stemRole(word, before, text string) role {
	if len(word) < 2 {
		return ordinary
	}
	for _, st := range stems[toLower(word[len(word)-1])] {
		if toLower(word[len(word)-2]) != st.text[len(st.text)-2] || !hasSuffixFold(word, st.text) {
			continue
		}
		modifier := word[:len(word)-len(st.text)]
		glued := modifier != ""
		if !glued {
			modifier, _ = lastWord(before)
		}
		return st.roleAfter(modifier, glued, nameIn(text))
	}
	return ordinary
}

// roleAfter is the role of the stem in name, given the word before it. They are
// glued if neither a separator nor a capital parts them.
func (st stem) roleAfter(modifier string, glued bool, name string) role {
	switch st.text {
	case "key", "keys":
		if strings.HasSuffix(name, "SECRET_KEY") {
			return password
		}
		if keyUses.has(modifier) {
			return likely
		}
		if glued || !constant(name) || publicKeys.has(modifier) {
			return ordinary
		}
	case "token", "tokens":
		if positions.has(modifier) {
			return ordinary
		}
		if constant(name) {
			return likely
		}
	case "pass":
		if otherPasses.has(modifier) || name == "PASS" { // a test's verdict
			return ordinary
		}
		if name != "pass" && !constant(name) && !passUses.has(modifier) {
			return likely
		}
	case "pw":
		if glued && !passUses.has(modifier) {
			return ordinary
		}
	case "passe":
		if modifier != "de" {
			return ordinary
		}
	case "pat", "salt":
		if glued {
			return ordinary
		}
	case "secret":
		if constant(name) || len(name) > len(st.text) && keyUses.has(modifier) {
			return password
		}
	}
	if remarks.has(modifier) {
		return st.role.weaker()
	}
	return st.role
}

// constant reports whether name is written as an environment variable is: DB_PASS.
func constant(name string) bool {
	return (upper | digit | underscore).all(name) && strings.Contains(name, "_")
}
