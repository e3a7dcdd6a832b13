package config

import (
	"path/filepath"
	"strings"
	"testing"
)

const tracker = "[accounts.tracker]\nissuer = 'https://id.example'\nclient_id = 'desk'\n"

func TestAnAccountsSecretIsBesideTheConfig(t *testing.T) {
	c, err := load(t, tracker+"client_secret = 'file:secret'")
	if got := c.Accounts["tracker"].ClientSecret; err != nil || got != "file:"+filepath.Join(filepath.Dir(c.path), "secret") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAccountsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(tracker, "tracker", `"a/b"`, 1): "lower-case letters",
		strings.Replace(tracker, "https", "http", 1):    ":2: accounts.tracker.issuer",
		strings.Replace(tracker, "desk", "", 1):         "set client_id",
		tracker + "scopes = ['read write']":             "one word",
		tracker + "exchange = true":                     "set resource or audience",
		tracker + "token_url = 'https://id.example/t'":  "set both",
		tracker + "token_url = 'http://id.example/t'":   "must use https",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
