// Command masugata writes, lints, shows, pins and calls MCP servers, and reads
// their audit logs.
//
// It exits with 0 when all is clean, 1 when it found something, and 2 when it
// could not run.
package main

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/masugata-dev/masugata/internal/pin"
)

// cli lists the commands. Each has a method Run that returns an error.
type cli struct {
	New   newCmd   `cmd:"" help:"Write a new server, with its tests, lock, config, CI workflow and Dockerfile."`
	Add   addCmd   `cmd:"" help:"Add to the server in this folder."`
	Lint  lintCmd  `cmd:"" help:"Find definitions that try to steer a model, and unsafe client configs."`
	Show  showCmd  `cmd:"" help:"Print each definition whole, with its findings in place."`
	Pin   pinCmd   `cmd:"" help:"Write a server's definitions to a lock file, or check them against it."`
	Call  callCmd  `cmd:"" help:"Call a tool, and answer what the server asks in the terminal."`
	Audit auditCmd `cmd:"" help:"Verify, show or trace a server's audit log."`
}

// serverCommand is the words after "--": a program to start as a stdio server.
// A Run method receives it by taking a parameter of this type.
type serverCommand []string

// errFound says that a command ran and found what it looks for: a warning, a
// drift, a broken chain. The command has already printed what it found.
var errFound = errors.New("found a problem")

// hinter is an error that knows what the user can do next.
type hinter interface{ Hint() string }

type hintedError struct {
	error
	hint string
}

func (e hintedError) Hint() string  { return e.hint }
func (e hintedError) Unwrap() error { return e.error }

// withHint adds to err the advice that is printed after "hint:".
func withHint(err error, hint string) error { return hintedError{err, hint} }

// softMemoryLimit makes the collector work harder near the limits of input, where
// it would otherwise let the heap grow to twice what is in use.
const softMemoryLimit = 400 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	switch err := run(os.Args[1:]); {
	case errors.Is(err, errFound):
		os.Exit(1)
	case err != nil:
		printError(err)
		os.Exit(2)
	}
}

func run(args []string) error {
	var command serverCommand
	if i := slices.Index(args, "--"); i >= 0 {
		args, command = args[:i], args[i+1:]
		if len(command) == 0 {
			return withHint(errors.New(`nothing follows "--"`), "give the server's command, as in: -- npx some-server@1.2.3")
		}
	}
	parser, err := kong.New(new(cli),
		kong.Name("masugata"),
		kong.Description("Write, lint, show, pin and call MCP servers, and read their audit logs. To start: masugata new DIR"),
		kong.Vars{"lock": pin.DefaultFile},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if err != nil {
		return err
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		return withHint(err, `run "masugata --help", or "masugata COMMAND --help"`)
	}
	return chosen.Run(command)
}
