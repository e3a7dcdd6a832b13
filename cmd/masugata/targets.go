package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/cmd/masugata/internal/saved"
	"github.com/masugata-dev/masugata/internal/textfile"
	"github.com/masugata-dev/masugata/internal/upstream"
)

const (
	tokenVariable = "MASUGATA_TOKEN"
	maxTokenBytes = 64 << 10
	targetHint    = `a target is a saved tools list, a client's config, a URL, a Go package pattern, or "-- COMMAND"`
)

// reach holds the flags that say how live servers are reached.
type reach struct {
	TokenFile string        `placeholder:"FILE" help:"Read a URL's bearer token from this file, not from MASUGATA_TOKEN."`
	Timeout   time.Duration `default:"60s" help:"Time that one server may take."`
	Connect   bool          `help:"Start or contact the servers in a client's config, or run a Go package. This runs their code."`
	Server    string        `placeholder:"NAME" help:"Use only this server of a client's config."`
	Env       []string      `placeholder:"NAME" help:"Let a client's config refer to this environment variable."`

	configs     []clientconfig.Config // all that were read
	tokenHost   string                // where the token has been sent
	interrupted error
}

// A source is what a TARGET turned out to be. One field is set.
type source struct {
	saved    *saved.List
	live     *upstream.Endpoint
	config   []clientconfig.Server
	packages string
}

// incomplete returns an error if s is a saved list that lacks a page.
func (s source) incomplete() error {
	if s.saved == nil || !s.saved.Partial {
		return nil
	}
	return withHint(fmt.Errorf("%s names a next page, which it does not hold", s.saved.Name),
		`save the other pages after it in the same file, or give the running server; to judge this page alone, delete "nextCursor"`)
}

// one resolves the target of a command that takes exactly one, and needs its
// definitions as served. Go code is run to get them.
func (r *reach) one(arg string, command serverCommand) (source, error) {
	switch {
	case (arg == "") == (command == nil):
		return source{}, withHint(errors.New("exactly one target is needed"), targetHint)
	case command != nil:
		return r.command(command)
	}
	s, err := r.resolve(arg)
	switch {
	case s.packages != "" && !r.Connect:
		return source{}, withHint(fmt.Errorf("%s is Go code, and was not run", arg), "add --connect to run it, or give the whole command: -- go run "+arg)
	case s.packages != "":
		return r.command(serverCommand{"go", "run", s.packages})
	case s.config != nil && !r.Connect:
		return source{}, withHint(fmt.Errorf("%s is a client's config, and its servers were not started", arg), `read it with "masugata lint" first, then add --connect`)
	}
	return s, err
}

// command is the user's own, so it gets the user's environment, less our token.
func (r *reach) command(words serverCommand) (source, error) {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, tokenVariable+"=") })
	return source{live: &upstream.Endpoint{Name: words[0], Command: words, Env: env, Timeout: r.Timeout}}, r.checkTimeout()
}

func (r *reach) checkTimeout() error {
	if r.Timeout <= 0 {
		return withHint(errors.New("--timeout must be above zero"), "try --timeout 2m")
	}
	return nil
}

var (
	webAddress = regexp.MustCompile(`(?i)^https?://`)
	importPath = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+(/[\w.-]+)*/[\w-]+$`)
)

func (r *reach) resolve(arg string) (source, error) {
	if err := r.checkTimeout(); err != nil {
		return source{}, err
	}
	if webAddress.MatchString(arg) {
		return r.url(arg)
	}
	info, err := os.Stat(arg)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil && (info.IsDir() || strings.HasSuffix(arg, ".go")):
		if filepath.IsLocal(arg) && !strings.HasPrefix(arg, ".") {
			arg = "./" + arg // else go takes it for an import path
		}
		return source{packages: arg}, nil
	case missing && (strings.Contains(arg, "...") || importPath.MatchString(arg)):
		return source{packages: arg}, nil
	}
	text, err := textfile.Read(arg, upstream.MaxBytes)
	if err != nil {
		return source{}, withHint(err, targetHint)
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) {
		return source{}, withHint(fmt.Errorf("%s is in a Markdown fence", arg), "delete the lines that begin with ```")
	}
	list, err := saved.Parse(text)
	if err == nil {
		list.Name = arg
		if list.MaybePartial {
			notice("%s names a next page with an empty cursor, which may also mean the end; only the running server can tell", arg)
		}
		return source{saved: &list}, nil
	}
	if errors.Is(err, saved.ErrNotList) {
		config, configErr := clientconfig.Parse(arg, text)
		if configErr == nil {
			r.configs = append(r.configs, config)
			return r.config(arg, config.Servers)
		}
		if !errors.Is(configErr, clientconfig.ErrNotConfig) {
			err = configErr
		}
	}
	return source{}, withHint(fmt.Errorf("%s: %w", arg, err), targetHint)
}

func (r *reach) url(address string) (source, error) {
	secrets.Add("", clientconfig.Secrets("", address)...)
	e := upstream.Endpoint{Name: upstream.Public(address), URL: address, Timeout: r.Timeout}
	token := os.Getenv(tokenVariable)
	if r.TokenFile != "" {
		text, err := textfile.Read(r.TokenFile, maxTokenBytes)
		if err != nil {
			return source{}, withHint(err, "--token-file names a file that holds a bearer token")
		}
		token = string(text)
	}
	words := strings.Fields(token)
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	if len(words) == 0 && r.TokenFile == "" {
		return source{live: &e}, nil
	}
	if len(words) != 1 {
		return source{}, withHint(errors.New("the token is not one word"), "give the bearer token and nothing else")
	}
	_, rest, _ := strings.Cut(e.Name, "://")
	host, _, _ := strings.Cut(rest, "/")
	if r.tokenHost != "" && r.tokenHost != host {
		return source{}, withHint(fmt.Errorf("%s: the token for %s is not sent to a second host", e.Name, r.tokenHost), "run the command once for each host")
	}
	r.tokenHost, e.Header = host, http.Header{"Authorization": {"Bearer " + words[0]}}
	secrets.Add("", words[0])
	return source{live: &e}, nil
}

func (r *reach) config(file string, servers []clientconfig.Server) (source, error) {
	chosen := []clientconfig.Server{}
	for _, s := range servers {
		for _, secret := range s.Secrets() {
			secrets.Add(s.Name, secret.Value)
		}
		if r.Server == "" || r.Server == s.Name || r.Server == s.ID() {
			chosen = append(chosen, s)
		}
	}
	if r.Server != "" && len(chosen) == 0 {
		return source{}, withHint(fmt.Errorf("%s has no server %q", file, r.Server), serversHint(servers))
	}
	return source{config: chosen}, nil
}

func serversHint(servers []clientconfig.Server) string {
	var names []string
	for _, s := range servers {
		names = append(names, s.ID())
	}
	return "--server takes one of: " + strings.Join(names, ", ")
}

// endpoint returns how to reach a config's server.
func (r *reach) endpoint(s clientconfig.Server) (upstream.Endpoint, error) {
	given := map[string]string{}
	for _, name := range r.Env {
		if value, ok := os.LookupEnv(name); ok {
			given[name] = value
			secrets.Add(s.Name, clientconfig.Secrets(name, value)...)
		}
	}
	e, err := s.Endpoint(given)
	secrets.Add(s.Name, clientconfig.SecretsSent(e)...)
	e.Timeout = r.Timeout
	return e, err
}

// starts reports whether s is enabled, in its own entry and in all configs read.
func (r *reach) starts(s clientconfig.Server) bool {
	if s.Disabled || r.Server != "" {
		return !s.Disabled
	}
	for _, c := range r.configs {
		if where := c.Disables(s); where != "" {
			notice("%s is disabled in %s, and was not started; --server starts it", s.Name, where)
			return false
		}
	}
	return true
}
