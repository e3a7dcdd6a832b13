// Package config reads the operator's file. docs/config.md describes it.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/state"
	"github.com/masugata-dev/masugata/internal/textfile"
)

const version = 1

// A Config holds every setting. A secret is given as "env:NAME" or "file:PATH".
type Config struct {
	Version int    `toml:"version"`
	Store   string `toml:"store"` // a Redis URL, or a secret that holds one
	Key     string `toml:"key"`   // the secret that replicas share

	Auth identity.Policy `toml:"auth"`
	Page struct {
		ClientID     string `toml:"client_id"`
		ClientSecret string `toml:"client_secret"`
	} `toml:"page"`
	Audit struct {
		Key          string `toml:"key"`
		MaxFileBytes int64  `toml:"max_file_bytes"`
	} `toml:"audit"`
	HTTP struct {
		Proxies     []Network `toml:"proxies"`
		TLSCert     string    `toml:"tls_cert"`
		TLSKey      string    `toml:"tls_key"`
		Connections int       `toml:"connections"`
	} `toml:"http"`
	Limits struct {
		Rate         Rate     `toml:"rate"`
		CallsAtOnce  int      `toml:"calls_at_once"`
		MessageBytes int      `toml:"message_bytes"`
		Drain        Duration `toml:"drain"`
	} `toml:"limits"`
	Approval struct {
		Expires    Duration `toml:"expires"`
		Hold       Duration `toml:"hold"`
		GrantFor   Duration `toml:"grant_for"`
		GrantCalls int      `toml:"grant_calls"`
		FormLines  *int     `toml:"form_lines"`
	} `toml:"approval"`

	Accounts map[string]Account `toml:"accounts"`

	Tools   map[string]Tool `toml:"tools"`
	Waivers []Waiver        `toml:"waivers"`

	path  string
	lines map[string]int
}

// A Tool overrides what a tool's author declared. What is nil is left as it is.
type Tool struct {
	Enabled      *bool     `toml:"enabled"`
	Rate         *Rate     `toml:"rate"`
	Destinations *[]string `toml:"destinations"`
	Page         *bool     `toml:"page"`
	Grant        *bool     `toml:"grant"`
	Group        *string   `toml:"group"`

	LastingGrant *string            `toml:"lasting_grant"`
	TrustedURLs  *map[string]string `toml:"trusted_urls"`
}

// A Waiver lets one client call one tool without approval.
type Waiver struct {
	Client       string   `toml:"client"`
	Tool         string   `toml:"tool"`
	PerDay       int      `toml:"per_day"`
	Destinations []string `toml:"destinations"`
	Reason       string   `toml:"reason"`
}

// Default returns the settings of a server with no file.
func Default() *Config {
	c := &Config{Version: version}
	c.Audit.MaxFileBytes = 64 << 20
	c.HTTP.Connections = 2048
	c.Limits.Rate = Rate{600, time.Minute}
	c.Limits.CallsAtOnce = 512
	c.Limits.MessageBytes = 4 << 20
	c.Limits.Drain.Duration = 20 * time.Second
	c.Approval.Expires.Duration = 10 * time.Minute
	c.Approval.Hold.Duration = 25 * time.Second
	c.Approval.GrantFor.Duration = time.Hour
	c.Approval.GrantCalls = 50
	return c
}

// FormLines returns how many lines of a form the clients are taken to show whole.
func (c *Config) FormLines() int {
	if c.Approval.FormLines == nil {
		return 4
	}
	return *c.Approval.FormLines
}

// Load lays the file at path over c. Each error starts with the file and line.
func (c *Config) Load(path string) error {
	text, err := textfile.Read(path, textfile.MaxTOMLBytes)
	if err != nil {
		return fmt.Errorf("reading the config: %w", err)
	}
	if err := textfile.CheckTOML[Config](text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c.path = path
	if err := c.findLines(text); err != nil {
		return err
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if c.Version != version {
		return c.Errorf("version", "this release reads version %d only", version)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			all = append(all, fmt.Errorf("%s:%d: unknown key %q; docs/config.md lists the keys", path, line, strings.Join(e.Key(), ".")))
		}
		return errors.Join(all...)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("%s:%d: %s", path, line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	for _, file := range []*string{&c.HTTP.TLSCert, &c.HTTP.TLSKey} {
		*file = c.beside(*file)
	}
	for _, secret := range []*string{&c.Store, &c.Key, &c.Page.ClientSecret, &c.Audit.Key} {
		if file, ok := strings.CutPrefix(*secret, "file:"); ok {
			*secret = "file:" + c.beside(file)
		}
	}
	return errors.Join(c.check(), c.loadAccounts())
}

// beside resolves a relative path from the config's folder, since a client
// starts a server in any folder that it likes.
func (c *Config) beside(file string) string {
	if file == "" || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(filepath.Dir(c.path), file)
}

func (c *Config) check() error {
	var problems []error
	need := func(ok bool, key, what string) {
		if !ok {
			problems = append(problems, c.Errorf(key, "%s", what))
		}
	}
	need(c.Store == "" || c.Key != "", "store", `replicas need a shared key: set key = "env:NAME"`)
	need(c.Audit.MaxFileBytes > 0, "audit.max_file_bytes", "must be above 0")
	need(c.HTTP.Connections > 0, "http.connections", "must be above 0")
	need((c.HTTP.TLSCert == "") == (c.HTTP.TLSKey == ""), "http", "set both tls_cert and tls_key")
	need(c.Limits.CallsAtOnce > 0, "limits.calls_at_once", "must be above 0")
	need(c.Limits.MessageBytes >= 16<<10 && c.Limits.MessageBytes <= 128<<20, "limits.message_bytes", "must be from 16384 to 134217728")
	need(c.Approval.Expires.Duration <= state.Retention, "approval.expires", "must be at most 12h")
	need(c.Approval.GrantFor.Duration <= state.Retention, "approval.grant_for", "must be at most 12h, which is how long exposure is kept")
	need(c.Approval.GrantCalls > 0, "approval.grant_calls", "must be above 0; grant = false under a tool turns its grants off")
	need(c.FormLines() >= 0 && c.FormLines() <= 1000, "approval.form_lines", "must be from 0 to 1000")
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		need(c.Tools[name].Rate == nil || c.Tools[name].Rate.Calls > 0, "tools."+name+".rate", `write it as "30/m"`)
	}
	if err := c.Auth.Check(); err != nil {
		need(false, "auth", err.Error())
	}
	for i, w := range c.Waivers {
		key := WaiverKey(i)
		need(w.Client != "" && w.Tool != "", key, "a waiver names one client and one tool")
		need(w.PerDay > 0, key, "a waiver needs a daily budget: set per_day")
		need(strings.TrimSpace(w.Reason) != "", key, "a waiver needs a reason")
	}
	return errors.Join(problems...)
}
