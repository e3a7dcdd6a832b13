package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/cmd/masugata/internal/person"
	"github.com/masugata-dev/masugata/cmd/masugata/internal/report"
	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/upstream"
)

const callHint = `use: masugata call TARGET TOOL '{"name": "value"}', or: masugata call TOOL '{"name": "value"}' -- COMMAND`

type callCmd struct {
	Words []string `arg:"" optional:"" name:"target tool args" help:"A URL, a client config or a Go package, then the tool's name, and a JSON object. With -- COMMAND, leave out the target."`
	JSON  bool     `name:"json" help:"Print the whole result as JSON."`
	Wait  bool     `help:"Keep a stdio server running until Enter, so that a link in the result can be opened."`
	reach
}

func (c *callCmd) Run(command serverCommand) error {
	arg, words := "", c.Words
	switch {
	case command == nil && len(words) > 0:
		arg, words = words[0], words[1:]
	case len(command) > 1 && len(words) == 0: // -- COMMAND TOOL [ARGS]
		end := len(command) - 1
		if end > 1 && strings.HasPrefix(strings.TrimSpace(command[end]), "{") {
			end--
		}
		command, words = command[:end], command[end:]
	}
	if len(words) == 0 || len(words) > 2 {
		return withHint(errors.New("a target, a tool and at most one object of arguments are needed"), callHint)
	}
	arguments := jsontext.Value("{}")
	if len(words) == 2 {
		arguments = jsontext.Value(words[1])
	}
	if arguments.Kind() != jsontext.KindBeginObject || !arguments.IsValid() {
		return withHint(errors.New("the arguments are not a valid JSON object"), callHint)
	}
	if safejson.Count(arguments).Deepest > safejson.MaxDepth {
		return fmt.Errorf("the arguments: %w", safejson.ErrTooDeep)
	}
	e, err := c.callee(arg, command)
	if err != nil {
		return err
	}
	var log strings.Builder
	e.Log = &log
	ctx, stop := interruptible()
	defer stop()
	user := person.New(os.Stdin, maskedWriter{os.Stderr})
	server, err := upstream.Connect(ctx, e, user.Answer)
	if err != nil {
		return liveHint(err)
	}
	result, err := server.Call(ctx, words[0], arguments)
	if errors.Is(err, mcp.ErrInvalidParams) {
		return withHint(server.Close(err), `"masugata show" lists the server's tools and their arguments`)
	} else if err != nil {
		return liveHint(server.Close(err))
	}
	isError, err := c.print(result)
	if c.Wait && err == nil {
		user.Pause(ctx, "Press Enter when you have finished with the server.")
	}
	if err := cmp.Or(server.Close(nil), err); err != nil || !isError {
		return err
	}
	for line := range strings.Lines(log.String()) {
		if !strings.Contains(line, " INFO ") {
			notice("server: %s", strings.TrimSpace(line))
		}
	}
	notice("the tool's result is an error")
	return errFound
}

func (c *callCmd) print(result jsontext.Value) (isError bool, err error) {
	text, isError, err := report.Result(result)
	if c.JSON && err == nil {
		text, err = safejson.Indent(result)
		text = quoteSecretNumbers(text)
	}
	if err != nil {
		return false, liveHint(err)
	}
	return isError, emit(text)
}

func (c *callCmd) callee(arg string, command serverCommand) (upstream.Endpoint, error) {
	from, err := c.one(arg, command)
	switch {
	case err != nil:
		return upstream.Endpoint{}, err
	case from.live != nil:
		return *from.live, nil
	case from.saved != nil:
		return upstream.Endpoint{}, withHint(fmt.Errorf("%s is a saved list, which cannot be called", arg), callHint)
	}
	enabled := slices.DeleteFunc(slices.Clone(from.config), func(s clientconfig.Server) bool { return !c.starts(s) })
	if len(enabled) != 1 {
		return upstream.Endpoint{}, withHint(fmt.Errorf("%s has %s to choose from", arg, report.Count(len(enabled), "enabled server")), serversHint(from.config))
	}
	e, err := c.endpoint(enabled[0])
	return e, liveHint(err)
}
