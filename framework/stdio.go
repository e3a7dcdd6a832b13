package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/page"
	"github.com/masugata-dev/masugata/internal/stdout"
)

// A User is a caller whom the operator or a test names, with no issuer behind them.
type User struct {
	Name string
	// Client is the client id. By default it is "stdio", or "dev" over HTTP.
	Client string
	// Scopes, if nil, are all that the server names; or, for a user with the
	// config's roles claim, those of that role.
	Scopes []string
	Claims map[string]string
}

func (s *Service) scopesFor(u User) []string {
	if _, hasRole := u.Claims[s.config.Auth.RolesClaim]; u.Scopes == nil && !hasRole {
		return scopesOf(s.endpoints)
	}
	return u.Scopes
}

// ServeStdio serves one client, as user, until in ends. Cancelling ctx cancels
// that client's calls. Nothing else may write to out: if it is os.Stdout, what the
// rest of the program prints goes to standard error meanwhile.
func (s *Service) ServeStdio(ctx context.Context, user User, in io.Reader, out io.Writer) error {
	auth := s.config.Auth
	who := &identity.Caller{
		Issuer: "local", Subject: user.Name, Client: cmp.Or(user.Client, "stdio"),
		Claims: map[string][]string{},
	}
	for name, value := range user.Claims {
		who.Claims[name] = []string{value}
	}
	who.Scopes = auth.Held(s.scopesFor(user), who.Claims)
	if user.Name == "" {
		return errors.New("the user has no name; give one with --user")
	}
	if auth.TenantClaim != "" {
		if who.Tenant = user.Claims[auth.TenantClaim]; who.Tenant == "" {
			return errNoTenant(auth.TenantClaim)
		}
	}
	if out == io.Writer(os.Stdout) {
		protocol, restore, err := stdout.Claim()
		if err != nil {
			return err
		}
		defer restore()
		out = protocol
	}
	local := page.NewLocal(s.pageOptions(), who)
	defer local.Close()
	g, err := s.newGate(local)
	if err != nil {
		return err
	}
	return g.Stdio(ctx, who, in, out)
}

func errNoTenant(claim string) error {
	return fmt.Errorf("the caller needs a tenant; give one with --claim %s=NAME", claim)
}

func (s *Service) pageOptions() page.Options {
	return page.Options{Server: s.name, Desk: s.desk, Audit: s.audit, Key: s.key, Log: s.log}
}
