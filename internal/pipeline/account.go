package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/vault"
)

// AccountPage and an account's name make the id under which a [Page] offers to link it.
const AccountPage = "account-"

// CodeNotLinked refuses a call that needs an account which its caller has yet to link.
const CodeNotLinked = "account_not_linked"

// Accounts has each user's own tokens for backends. Package account documents the methods.
type Accounts interface {
	Token(ctx context.Context, who *identity.Caller, name string) (string, error)
	Reject(ctx context.Context, who *identity.Caller, name, token string) error
}

// AccountToken returns the running call's caller's token for an account. If they
// have yet to link it, the error tells the model where they can.
func AccountToken(ctx context.Context, name string) (string, error) {
	c, err := callFrom(ctx)
	if err != nil {
		return "", err
	}
	token, err := c.pipeline.Accounts.Token(ctx, c.Caller, name)
	if errors.Is(err, vault.ErrNoToken) {
		return "", c.notLinked(name)
	}
	return token, err
}

// RejectAccountToken notes that the backend did not accept a token from [AccountToken].
func RejectAccountToken(ctx context.Context, name, token string) error {
	c, err := callFrom(ctx)
	if err != nil {
		return err
	}
	return c.pipeline.Accounts.Reject(ctx, c.Caller, name, token)
}

func (c *call) notLinked(name string) error {
	missing := fmt.Sprintf("The user has not linked their %s account", name)
	noPage := &permit.Refusal{Rule: CodeNotLinked, Reason: missing + ", and the server cannot show them the page for that. Tell them so."}
	if c.Page == nil {
		return noPage
	}
	url, err := c.Page.Offer(AccountPage + name)
	if err != nil {
		return fmt.Errorf("%w (%w)", noPage, err)
	}
	return &permit.Refusal{Rule: CodeNotLinked, Reason: fmt.Sprintf("%s. They can link it at %s . Tell them so. Once they have, repeat the call.", missing, url)}
}
