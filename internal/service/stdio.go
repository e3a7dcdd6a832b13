package service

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

// A User is a caller with no issuer behind them. Package framework documents the fields.
type User struct {
	Name   string
	Client string
	Scopes []string
	Claims map[string]string
}

func (s *Service) scopesFor(u User) []string {
	if _, hasRole := u.Claims[s.Config.Auth.RolesClaim]; u.Scopes == nil && !hasRole {
		return s.firstScopes()
	}
	return u.Scopes
}

// ServeStdio serves one client, as user, until in ends.
func (s *Service) ServeStdio(ctx context.Context, user User, in io.Reader, out io.Writer) error {
	auth := s.Config.Auth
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
	if err := s.CheckTenant(user); err != nil {
		return err
	}
	if auth.TenantClaim != "" {
		who.Tenant = user.Claims[auth.TenantClaim]
	}
	if out == io.Writer(os.Stdout) {
		protocol, restore, err := stdout.Claim()
		if err != nil {
			return err
		}
		defer restore()
		out = protocol
	}
	local := page.NewLocal(s.pageOptions(), who, s.second)
	defer local.Close()
	g, err := s.newGate(local)
	if err != nil {
		return err
	}
	return g.Stdio(ctx, who, in, out)
}

// CheckTenant refuses a user without a tenant, if the server needs one.
func (s *Service) CheckTenant(user User) error {
	claim := s.Config.Auth.TenantClaim
	if claim != "" && user.Claims[claim] == "" && !s.listsOnly {
		return fmt.Errorf("the caller needs a tenant; give one with --claim %s=NAME", claim)
	}
	return nil
}

func (s *Service) pageOptions() page.Options {
	return page.Options{
		Server: s.pipeline.Server, Desk: s.pipeline.Desk, Audit: s.pipeline.Audit,
		Accounts: s.accounts, Downloads: s.downloads, Key: s.key, Log: s.Log,
	}
}
