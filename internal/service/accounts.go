package service

import (
	"context"
	"maps"
	"slices"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/vault"
)

func (s *Service) accountNames() []string { return slices.Sorted(maps.Keys(s.Config.Accounts)) }

// openAccounts keeps tokens in the store if replicas share it, and otherwise in the state folder.
func (s *Service) openAccounts(ctx context.Context, o Options) error {
	shelf, shared := s.pipeline.Store.(vault.Shelf)
	if !shared {
		shelf = vault.NewFolder(o.State)
	}
	s.accounts = account.NewKeeper(shelf, s.key, o.Now)
	s.pipeline.Accounts = s.accounts
	if given, ok := ctx.Value(givenKey{}).(GivenToken); ok {
		s.pipeline.Accounts = givenFirst{s.accounts, given}
	}
	if o.ListsOnly {
		return nil
	}
	for _, name := range s.accountNames() {
		settings := s.Config.Accounts[name]
		secret, err := s.secret("accounts."+name+".client_secret", settings.ClientSecret)
		if err != nil {
			return err
		}
		s.accounts.Add(name, settings, secret)
	}
	return nil
}

// checkAccounts refuses an account for which no caller from issuer could get a token.
func (s *Service) checkAccounts(issuer string) error {
	for _, name := range s.accountNames() {
		a := s.Config.Accounts[name]
		if a.Exchange && a.Issuer != issuer {
			return s.Config.Errorf("accounts."+name+".issuer", "only the server's own issuer, %s, may be sent a caller's token to exchange", issuer)
		}
		if !a.Exchange && s.Config.Page.ClientID == "" {
			return s.Config.Errorf("accounts."+name, "an account is linked on the page, which needs a sign-in of its own: set client_id under [page]")
		}
	}
	return nil
}

// A GivenToken returns the token that a test gave a user for an account, or "".
type GivenToken func(subject, account string) string

type givenKey struct{}

// WithGivenTokens is for the test kit. A server that is started with the
// returned context uses the given tokens before any of its own.
func WithGivenTokens(ctx context.Context, given GivenToken) context.Context {
	return context.WithValue(ctx, givenKey{}, given)
}

type givenFirst struct {
	pipeline.Accounts
	given GivenToken
}

func (g givenFirst) Token(ctx context.Context, who *identity.Caller, name string) (string, error) {
	if token := g.given(who.Subject, name); token != "" {
		return token, nil
	}
	return g.Accounts.Token(ctx, who, name)
}
