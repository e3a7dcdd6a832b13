package clientconfig

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/upstream"
	"github.com/masugata-dev/masugata/lint"
)

// minSecret is the length below which a value is taken for a setting.
const minSecret = 6

// Package sanitize knows which names and formats mean a secret. What is here is
// the notation of a config: what it writes in a secret's place, and how it joins
// a name to a value.
var (
	// setting matches names that sound like a secret's, and hold a count or an ID.
	setting = regexp.MustCompile(`(?i)(tokens|space[-_]?key)$`)
	// placeholder matches what stands for a secret: a variable, a prompt, a file, a setting.
	placeholder = regexp.MustCompile(`(?i)^(\$\{[^}]*\}|\$\w+|%\w+%|<.*>|\{\{.*\}\}|\$\(.*\)|op://.*|(~|\.\.?|[a-z]:)[/\\].*|/[\w.-]+/[\w./-]*|your[-_ ].*|[x*.]+|--.*|disabled|enabled|bearer|oauth2?)$`)
	// fileName matches a path below a variable, or a name with a file's extension.
	fileName = regexp.MustCompile(`(?i)^(\$\{[^}]*\}|\$[a-z_]+|%\w+%)(/|\\|\$\{(/|pathSeparator)\})|^[^:=]*\.(json|ya?ml|toml|ini|conf|env|txt|pem|key|crt|p8|p12|pfx|pickle)$`)
	// Under a name such as AZURE_AUTH, words such as these choose a way to sign in.
	methodName = regexp.MustCompile(`(?i)(auth|authorization|credentials?)$`)
	method     = regexp.MustCompile(`(?i)^[a-z_-]*(interactive|browser|device|default|identity|cli|env|auth|token|key|password|cert|account|principal|credential|anonymous|integrated|windows|kerberos|digest|header|session|required|optional|azure|entra)[a-z_-]*$`)
	defaulted  = regexp.MustCompile(`\$\{\w+:-([^}]*)\}`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token)\s+`)
	// assignment matches NAME=value, "Name": "value" and --name value inside a string.
	assignment  = regexp.MustCompile(`(?i)(?:(--[\w-]+)\s+|([\w.-]+)"?\s*[=:]\s*)["']?((?:(?:bearer|basic|token)\s+)?(?:\$\{[^}]*\}|[^\s"'&;?=]+=*))`)
	urlPassword = regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@`)
	variable    = regexp.MustCompile(`\$\{[^}]*\}`)
)

// namesSecret judges a flag, a header or a parameter as it would a variable of
// that name.
func namesSecret(name string) bool {
	asVariable := "MCP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	signedURL := name == "sig"
	return (sanitize.IsTelling(name) || sanitize.IsTelling(asVariable) || signedURL) && !setting.MatchString(name)
}

// A Secret is a credential written out in a config.
type Secret struct{ Field, Value string }

// Secrets returns the credentials in a server's entry: values of a known format,
// passwords in URLs, and whatever is given under a name such as API_KEY.
func (s Server) Secrets() []Secret {
	var secrets []Secret
	previous := ""
	for _, t := range lint.Texts(s.raw) {
		name := t.Field[strings.LastIndex(t.Field, ".")+1:]
		switch {
		case strings.HasPrefix(t.Field, "env_"): // Codex: these name variables
			continue
		case strings.HasPrefix(t.Field, "args.") && strings.HasPrefix(previous, "-"):
			name = previous
		}
		previous = t.Value
		for _, value := range Secrets(name, t.Value) {
			secrets = append(secrets, Secret{s.Field + "." + t.Field, value})
		}
	}
	return secrets
}

// SecretsSent returns the credentials in e, whose references have their values.
func SecretsSent(e upstream.Endpoint) []string {
	found := slices.Concat(Secrets("", e.URL), Secrets("", strings.Join(e.Command, " ")))
	for _, variable := range e.Env {
		name, value, _ := strings.Cut(variable, "=")
		found = append(found, Secrets(name, value)...)
	}
	for name := range e.Header {
		found = append(found, Secrets(name, e.Header.Get(name))...)
	}
	return found
}

// Secrets returns the credentials in a text that is given under name.
func Secrets(name, text string) []string {
	text = defaulted.ReplaceAllString(text, "$1")
	var found []string
	add := func(value string, shortest int) {
		value = authScheme.ReplaceAllString(value, "")
		if len(variable.ReplaceAllString(value, "")) < shortest || placeholder.MatchString(value) || fileName.MatchString(value) {
			return
		}
		found = append(found, value)
		if plain, err := url.QueryUnescape(value); err == nil && plain != value {
			found = append(found, plain)
		}
	}
	named := func(name, value string) {
		if namesSecret(name) && (!methodName.MatchString(name) || !method.MatchString(value)) {
			add(value, minSecret)
		}
	}
	named(name, text)
	// An assignment may be the value of another: --header=Authorization: Bearer x.
	_, rest, _ := strings.Cut(text, "=")
	for _, part := range []string{text, rest} {
		for _, m := range assignment.FindAllStringSubmatch(part, -1) {
			named(m[1]+m[2], m[3])
		}
	}
	for _, m := range urlPassword.FindAllStringSubmatch(text, -1) {
		add(m[1], 1)
	}
	for _, value := range (sanitize.Cleaner{}).Secrets(text) {
		add(value, minSecret)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
