// Package servercli is the command line of every server: its flags, and the
// commands that serve it or describe it.
package servercli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/service"
)

const usage = `Usage: %[1]s [COMMAND] [FLAGS]

  %[1]s [stdio] [--user NAME] [--scope S]... [--claim NAME=VALUE]...
        Serve one client on standard input and output.
  %[1]s http --listen ADDR --issuer URL --resource URL
        Serve /mcp to callers with a token from that issuer.
  %[1]s http --dev [--listen ADDR] [--user NAME]...
        The same on loopback, with a built-in issuer. Prints a token for each user.
  %[1]s tools
        Print the tools/list result.
  %[1]s definitions
        Serve only the lists on stdio, for "masugata lint" and "pin". Opens no data.
  %[1]s explain
        Print how each tool is guarded.
  %[1]s connect [CLIENT]
        Print the config that connects a client to this server.
  %[1]s approvals
        In a second terminal, print a link to the requests that wait on stdio.

Flags:
`

// Main runs a server as the command line says, and exits. own has the author's
// flags, and define is called once they are read.
func Main(name string, own *flag.FlagSet, define func() *service.Server) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	c := &command{program: name, own: own}
	if err := c.run(ctx, os.Args[1:], define); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
	os.Exit(0)
}

// A command is one run of Main.
type command struct {
	program    string
	server     *service.Server
	own, flags *flag.FlagSet
	name       string
	client     string // for connect

	options                  service.Options
	listen, issuer, resource string
	dev                      bool
	users, scopes            []string
	claims                   map[string]string
}

func (c *command) run(ctx context.Context, args []string, define func() *service.Server) error {
	err := c.parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Printf(usage, c.program)
		c.flags.SetOutput(os.Stdout)
		c.flags.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w\nhint: run with --help", err)
	}
	c.server = define()
	switch c.name {
	case "stdio", "definitions":
		return c.serveStdio(ctx)
	case "http":
		return c.serveHTTP(ctx)
	case "approvals":
		return c.approvals()
	}

	settings, served, err := c.server.Load(c.options)
	if err != nil {
		return err
	}
	switch c.name {
	case "explain":
		return c.explain(os.Stdout, settings, served)
	case "connect":
		return c.connect(os.Stdout, settings, served)
	}
	endpoints := served.Served()
	text, err := safejson.Indent(gate.List(mcp.MethodToolsList, endpoints, catalog.Scopes(endpoints)))
	fmt.Print(text)
	return err
}
