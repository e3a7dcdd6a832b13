package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/report"
	"github.com/masugata-dev/masugata/internal/pin"
)

type pinCmd struct {
	Target string `arg:"" optional:"" help:"A saved tools list, a client config, a URL or a Go package; or -- COMMAND."`
	Lock   string `default:"${lock}" placeholder:"FILE" help:"The lock file (${lock})."`
	Check  bool   `help:"Compare with the lock instead of writing it."`
	reach
}

func (c *pinCmd) Run(command serverCommand) error {
	from, err := c.one(c.Target, command)
	if err != nil {
		return err
	}
	if err := from.incomplete(); err != nil {
		return err
	}
	pinned, readErr := pin.Read(c.Lock)
	if c.Check && readErr != nil {
		return withHint(readErr, `restore the lock, or review the server with "masugata show" and pin it without --check`)
	}
	now, err := c.lock(from)
	if err != nil {
		return err
	}
	var changes []pin.Change
	if readErr == nil {
		if c.Server != "" && from.config != nil {
			var chosen []string
			for _, s := range from.config {
				chosen = append(chosen, s.ID())
			}
			now.KeepOthers(pinned, chosen)
		}
		changes = pin.Compare(pinned, now)
		if err := emit(pin.Describe(changes)); err != nil {
			return err
		}
	}
	if now.ToolsOnly() || c.Check && pinned.ToolsOnly() {
		notice("only tools are covered: a saved list has no instructions, prompts or resources")
	}
	switch {
	case c.Check && len(changes) > 0:
		notice("%s since %s was written; if they are expected, pin again without --check", report.Count(len(changes), "change"), c.Lock)
		return errFound
	case c.Check:
		notice("no change since %s was written", c.Lock)
		return nil
	case readErr != nil && !errors.Is(readErr, fs.ErrNotExist):
		return withHint(readErr, "it was left as it is; delete it to pin afresh, or name another file with --lock")
	case readErr == nil && now.ToolsOnly() && !pinned.ToolsOnly():
		return withHint(fmt.Errorf("%s covers a whole server, and a saved list would cover less", c.Lock), "pin the running server, or name another file with --lock")
	}
	return c.write(now)
}

func (c *pinCmd) lock(from source) (lock *pin.Lock, err error) {
	servers, err := c.servers(from)
	switch {
	case err != nil:
		return nil, err
	case from.saved != nil && from.saved.Tools == nil && len(from.saved.Prompts)+len(from.saved.Resources) > 0:
		return nil, withHint(fmt.Errorf("%s is not a list of tools", c.Target), "pin the running server to cover its prompts and resources")
	case from.saved != nil:
		lock, err = pin.NewTools(from.saved.Tools)
	case from.live != nil:
		lock, err = pin.New(pin.Server(servers[0]))
	default:
		var agent []pin.Server
		for _, s := range servers { // the lock must not depend on how the config's path was typed
			s.Name = strings.TrimPrefix(s.Name, c.Target+"#")
			agent = append(agent, pin.Server(s))
		}
		lock, err = pin.NewAgent(agent)
	}
	if err != nil {
		return nil, withHint(err, `clients may read this definition in different ways; look at it with "masugata show"`)
	}
	return lock, nil
}

func (c *pinCmd) write(lock *pin.Lock) error {
	text, err := lock.Text()
	if err != nil {
		return err
	}
	if secrets.Mask(text) != text {
		return withHint(errors.New("a definition repeats a credential, which the lock would publish"), `"masugata show" marks the place with [secret]`)
	}
	if err := lock.Write(c.Lock); err != nil {
		return withHint(err, "name a file that can be written with --lock")
	}
	notice("pinned %s in %s", report.Count(lock.Len(), "definition"), c.Lock)
	return nil
}
