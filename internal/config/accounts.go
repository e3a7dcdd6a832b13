package config

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/identity"
)

// An Account says how each user gets a token of their own for a backend.
type Account struct {
	// Exchange trades the caller's token for it. Otherwise the user links their account.
	Exchange     bool     `toml:"exchange"`
	Issuer       string   `toml:"issuer"`
	ClientID     string   `toml:"client_id"`
	ClientSecret string   `toml:"client_secret"`
	Scopes       []string `toml:"scopes"`
	Resource     string   `toml:"resource"`
	Audience     string   `toml:"audience"`

	// These are for an issuer that publishes no metadata.
	AuthorizeURL string `toml:"authorize_url"`
	TokenURL     string `toml:"token_url"`
}

// BadAccountName says what [ValidAccountName] asks for.
const BadAccountName = "an account's name is 1 to 32 lower-case letters, digits, - and _"

// ValidAccountName reports whether a name is fit for a URL's path and a cookie's name.
var ValidAccountName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`).MatchString

// loadAccounts checks the accounts, and resolves the files of their secrets.
func (c *Config) loadAccounts() error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(c.Accounts)) {
		a := c.Accounts[name]
		if file, ok := strings.CutPrefix(a.ClientSecret, "file:"); ok {
			a.ClientSecret = "file:" + c.beside(file)
			c.Accounts[name] = a
		}
		problems = append(problems, c.checkAccount(name, a)...)
	}
	return errors.Join(problems...)
}

func (c *Config) checkAccount(name string, a Account) (problems []error) {
	need := func(ok bool, key, what string) {
		if !ok {
			problems = append(problems, c.Errorf("accounts."+name+key, "%s", what))
		}
	}
	needURL := func(key, value string) {
		if _, err := identity.ParseURL(value); err != nil {
			need(false, key, err.Error())
		}
	}
	need(ValidAccountName(name), "", BadAccountName)
	needURL(".issuer", a.Issuer)
	need(a.ClientID != "", "", "set client_id")
	for _, scope := range a.Scopes {
		need(identity.PlainWord(scope), ".scopes", "each scope is one word")
	}
	if a.TokenURL != "" {
		needURL(".token_url", a.TokenURL)
	}
	if a.AuthorizeURL != "" {
		needURL(".authorize_url", a.AuthorizeURL)
	}
	if a.Exchange {
		need(a.Resource != "" || a.Audience != "", "", "an exchange names the backend that the token is for: set resource or audience")
		need(a.AuthorizeURL == "", ".authorize_url", "an exchange has none")
	} else {
		need((a.AuthorizeURL == "") == (a.TokenURL == ""), "", "set both authorize_url and token_url, or neither")
	}
	return problems
}
