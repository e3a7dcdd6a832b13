package servercli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os/user"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/service"
)

func (c *command) parse(args []string) error {
	f := flag.NewFlagSet(c.program, flag.ContinueOnError)
	f.SetOutput(io.Discard)
	c.flags, c.claims = f, map[string]string{}
	f.StringVar(&c.options.Config, "config", "", "the operator's config `file`")
	f.StringVar(&c.options.State, "state", "", "`folder` for the audit log and keys (default: in the user's state folder)")
	f.StringVar(&c.options.Lock, "lock", "", "refuse to serve unless the definitions match this lock `file`")
	f.BoolVar(&c.options.ReadOnly, "read-only", false, "serve only Read tools")
	f.DurationVar(&c.options.Hold, "hold", 0, "how long a call waits for the approval page, in place of approval.hold")
	f.StringVar(&c.listen, "listen", "127.0.0.1:8080", "http: the `address` to listen on")
	f.StringVar(&c.issuer, "issuer", "", "http: the token issuer's `URL`")
	f.StringVar(&c.resource, "resource", "", "http, connect: the server's public `URL`, such as https://mcp.example.com/mcp")
	f.BoolVar(&c.dev, "dev", false, "http: use a built-in issuer, on loopback only")
	f.Func("user", "stdio, --dev: the caller's `name` (default: the OS user)", func(v string) error {
		c.users = append(c.users, v)
		return nil
	})
	f.Func("scope", "stdio, --dev: a `scope` that the caller holds; repeat it for more (default: all)", func(v string) error {
		c.scopes = append(c.scopes, v)
		return nil
	})
	f.Func("claim", "stdio, --dev: a claim of the caller's, as `name=value`; repeat it for more", func(v string) error {
		name, value, ok := strings.Cut(v, "=")
		if !ok {
			return errors.New("write it as name=value")
		}
		c.claims[name] = value
		return nil
	})
	var err error
	c.own.VisitAll(func(own *flag.Flag) {
		if f.Lookup(own.Name) != nil {
			err = fmt.Errorf("the server defines --%s, which is the framework's; rename it", own.Name)
			return
		}
		f.Var(own.Value, own.Name, own.Usage)
	})

	var words []string // flags may come before, between and after them
	for err == nil {
		err = f.Parse(args)
		if f.NArg() == 0 {
			break
		}
		words, args = append(words, f.Arg(0)), f.Args()[1:]
	}
	if err != nil {
		return err
	}
	return c.check(words)
}

// check refuses what would otherwise be ignored: an operator who passes
// --scope must not get a server that admits more.
func (c *command) check(words []string) (err error) {
	c.name = "stdio"
	if len(words) > 0 {
		c.name, words = words[0], words[1:]
	}
	if c.name == "connect" && len(words) > 0 {
		c.client, words = words[0], words[1:]
	}
	mode := c.name
	if c.name == "http" && c.dev {
		mode = "http --dev"
	}
	unused, known := map[string][]string{
		"stdio":       {"listen", "issuer", "resource", "dev"},
		"http":        {"user", "scope", "claim"},
		"http --dev":  {"issuer", "resource"},
		"connect":     {"listen", "issuer", "dev"},
		"tools":       {"user", "scope", "claim"},
		"definitions": {"listen", "issuer", "resource", "dev"},
		"explain":     nil,
		"approvals":   {"listen", "issuer", "resource", "dev"},
	}[mode]
	switch {
	case c.name == "help":
		return flag.ErrHelp
	case !known:
		return fmt.Errorf("unknown command %q", c.name)
	case len(words) > 0:
		return fmt.Errorf("unexpected argument %q", words[0])
	case c.options.Hold < 0:
		return errors.New("--hold must be above 0")
	case len(c.users) > 1 && !c.dev:
		return errors.New("stdio has one caller, so give --user once")
	}
	c.flags.Visit(func(f *flag.Flag) {
		if slices.Contains(unused, f.Name) {
			err = fmt.Errorf("--%s does not go with %q", f.Name, mode)
		}
	})
	return err
}

// callers returns those whom the flags name, or else the OS user.
func (c *command) callers() ([]service.User, error) {
	names := c.users
	if len(names) == 0 {
		current, err := user.Current()
		if err != nil {
			return nil, fmt.Errorf("%w; name the caller with --user", err)
		}
		names = []string{current.Username}
	}
	var users []service.User
	for _, name := range names {
		users = append(users, service.User{Name: name, Scopes: c.scopes, Claims: c.claims})
	}
	return users, nil
}
