package servercli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/connect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/service"
)

// connect prints one file's worth of config to w, and advice to standard error.
func (c *command) connect(w io.Writer, settings *config.Config, served *catalog.Catalog) error {
	if c.client == "" {
		return connect.List(w)
	}
	output, err := connect.Find(c.client)
	if err != nil {
		return err
	}
	s, err := c.guarded(settings, served)
	if err != nil {
		return err
	}
	note, flags := output.Note, connect.Flags(c.flags, os.Args[1:])
	s.URL = c.resource
	if s.URL != "" {
		note = cmp.Or(output.URLNote, note)
		err = c.checkRemote(flags)
	} else {
		s.Command, err = stdioCommand(flags, s)
	}
	if err != nil {
		return err
	}

	// A client that is told to wait can be held for as long as the request is open.
	hold, expires := settings.Approval.Hold.Duration, settings.Approval.Expires.Duration
	s.Timeout = max(hold, expires) + time.Minute
	chosen := c.options.Hold != 0 || hold != config.Default().Approval.Hold.Duration
	if output.SetsTimeout && s.URL == "" && !chosen {
		s.Command = append(s.Command, "--hold="+expires.String())
	}
	text, err := output.Text(s)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, strings.TrimSpace("Merge this into "+output.File+".\n"+note))
	_, err = io.WriteString(w, text)
	return err
}

// guarded returns the tools that are served, and the files that guard them.
func (c *command) guarded(settings *config.Config, served *catalog.Catalog) (s connect.Server, err error) {
	s.Name = c.server.Name
	for _, e := range served.Served() {
		if e.Kind == catalog.Tool {
			s.Tools = append(s.Tools, connect.Tool{
				Name: e.Name, Effect: e.Effect, Waived: len(e.Waivers) > 0,
				Private: e.Public == "", Untrusted: e.ReturnsUntrusted(),
			})
		}
	}
	secrets := []string{settings.HTTP.TLSKey}
	for _, source := range []string{settings.Store, settings.Key, settings.Page.ClientSecret, settings.Audit.Key} {
		if file, ok := strings.CutPrefix(source, "file:"); ok {
			secrets = append(secrets, file)
		}
	}
	if s.Hidden, err = service.Absolute(secrets...); err != nil {
		return s, err
	}
	if s.Fixed, err = service.Absolute(c.options.Config, c.options.Lock); err != nil {
		return s, err
	}
	if c.resource == "" {
		if s.Program, err = connect.Program(); err != nil {
			return s, err
		}
	}
	s.State, err = c.server.StateDir(c.options.State)
	return s, err
}

// checkRemote refuses a flag that would seem to restrict a server at a URL, and would not.
func (c *command) checkRemote(flags []connect.Flag) error {
	for _, f := range flags {
		if !slices.Contains([]string{"resource", "config", "read-only", "state", "lock"}, f.Name) {
			return fmt.Errorf("--%s does not go with --resource: a client cannot pass flags to a server at a URL", f.Name)
		}
	}
	u, err := url.Parse(c.resource)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(c.resource, "?# ") ||
		u.Scheme != "https" && (u.Scheme != "http" || !identity.Loopback(u.Hostname())) {
		return errors.New("--resource must be https, or http on loopback, with no user, query or fragment\nhint: give the URL that the server is started with, such as https://mcp.example.com/mcp")
	}
	return nil
}

// stdioCommand always names the state folder: a client may not pass on the
// variables that chose it, and the permission rules must deny the right one.
func stdioCommand(flags []connect.Flag, s connect.Server) ([]string, error) {
	if len(s.Program) > 1 {
		fmt.Fprintln(os.Stderr, `note: this entry compiles the source at each start. For one that does not, use "go build" and run that file.`)
	}
	words := append(slices.Clone(s.Program), "stdio", "--state="+s.State)
	for _, f := range flags {
		if f.Name == "state" || f.Name == "resource" {
			continue
		}
		argument, doubtful, err := f.Argument()
		if err != nil {
			return nil, err
		}
		if doubtful {
			fmt.Fprintf(os.Stderr, "note: if --%s is a path, start it with ./ so that it is made absolute.\n", f.Name)
		}
		words = append(words, argument)
	}
	return words, nil
}
