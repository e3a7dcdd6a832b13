// Package account gets each user's own token for a backend: by exchanging the
// caller's token, or from an account that they linked. docs/accounts.md describes both.
package account

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"golang.org/x/oauth2"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/seal"
	"github.com/masugata-dev/masugata/internal/vault"
)

const (
	renewEarly = 30 * time.Second // so that a token does not expire on its way
	saveEvery  = 24 * time.Hour   // so that a token in use does not lapse
)

var (
	errRefused = &permit.Refusal{Rule: "account_refused",
		Reason: "The server cannot get a token for this user at the backend. Other arguments will not help; tell the user."}
	errUnavailable = &permit.Refusal{Rule: "account_unavailable",
		Reason: "The server cannot get this user's token for the backend right now. Try again later."}
)

// A Keeper looks after the accounts of one server. Once they are added, it is safe for concurrent use.
type Keeper struct {
	accounts map[string]*account
	vault    *vault.Vault
	attempts *seal.Box
	now      func() time.Time
}

type account struct {
	config.Account
	name   string
	client *oauth.Client
}

// NewKeeper returns a keeper with no accounts, whose tokens go on shelf.
func NewKeeper(shelf vault.Shelf, serverKey []byte, now func() time.Time) *Keeper {
	return &Keeper{
		accounts: map[string]*account{},
		vault:    vault.New(shelf, serverKey, now),
		attempts: seal.New(serverKey, "link attempt, version 1"),
		now:      now,
	}
}

// Add adds an account of the config's, with the value of its client secret.
func (k *Keeper) Add(name string, settings config.Account, secret string) {
	k.accounts[name] = &account{settings, name, oauth.NewClient(settings, secret)}
}

// slot ties a token to the settings, so that after a change it goes to no other issuer.
func (a *account) slot(person string) vault.Slot {
	terms := fmt.Sprintf("%t %q", a.Exchange, append([]string{a.Issuer, a.TokenURL, a.ClientID, a.Resource, a.Audience}, a.Scopes...))
	return vault.Slot{Caller: person, Account: a.name, Terms: terms}
}

// slotOf is slot for a caller. Each of a person's clients has its own token to exchange.
func (a *account) slotOf(who *identity.Caller) vault.Slot {
	if a.Exchange {
		return a.slot(fmt.Sprintf("%q %q", who.Key(), who.Client))
	}
	return a.slot(who.Key())
}

// Token returns who's access token for the account. The error is
// [vault.ErrNoToken] if they have to link it, and otherwise a [permit.Refusal].
func (k *Keeper) Token(ctx context.Context, who *identity.Caller, name string) (string, error) {
	a := k.accounts[name]
	if a == nil {
		return "", fmt.Errorf("%w (the config has no [accounts.%s])", errRefused, name)
	}
	get := k.linked
	if a.Exchange {
		get = k.exchanged
	}
	t, err := get(ctx, a, who)
	switch {
	case errors.Is(err, oauth.ErrRefused):
		return "", fmt.Errorf("%w (account %s: %w)", errRefused, name, err)
	case err != nil:
		return "", fmt.Errorf("%w (account %s: %w)", errUnavailable, name, err)
	case t.Access == "":
		return "", vault.ErrNoToken
	}
	return t.Access, nil
}

// Reject notes that the backend did not accept a token, so that the next is a new one.
func (k *Keeper) Reject(ctx context.Context, who *identity.Caller, name, token string) error {
	a := k.accounts[name]
	if a == nil {
		return nil
	}
	_, err := k.vault.Update(ctx, a.slotOf(who), func(_ context.Context, t vault.Token) (vault.Token, error) {
		if t.Access == token { // or another call has replaced it already
			t.Access = ""
		}
		return t, nil
	})
	return err
}

// linked returns a linked account's token, refreshed if need be, or none if the link has ended.
func (k *Keeper) linked(ctx context.Context, a *account, who *identity.Caller) (vault.Token, error) {
	ready := func(t vault.Token) bool { return t == vault.Token{} || k.usable(t) && k.now().Sub(t.Saved) < saveEvery }
	return k.once(ctx, a.slotOf(who), ready, func(ctx context.Context, old vault.Token) (vault.Token, error) {
		if k.usable(old) {
			old.Saved = k.now()
			return old, nil
		}
		if old.Refresh == "" {
			return vault.Token{}, nil
		}
		issued, err := a.client.Refresh(ctx, old.Refresh)
		if errors.Is(err, oauth.ErrRefused) {
			return vault.Token{}, nil
		}
		if err != nil {
			return vault.Token{}, err
		}
		return vault.Token{Access: issued.AccessToken, Refresh: issued.RefreshToken, Renew: k.renewal(issued), Linked: old.Linked}, nil
	})
}

// exchanged returns a token that was exchanged for the very token that who presents.
func (k *Keeper) exchanged(ctx context.Context, a *account, who *identity.Caller) (vault.Token, error) {
	if who.Issuer != a.Issuer || who.Token() == "" { // only its own issuer may see the caller's token
		return vault.Token{}, fmt.Errorf("%w: it exchanges only its own tokens, and the caller is from %q", oauth.ErrRefused, who.Issuer)
	}
	source := fmt.Sprintf("%x", sha256.Sum256([]byte(who.Token())))
	ready := func(t vault.Token) bool { return t.Source == source && k.usable(t) }
	return k.once(ctx, a.slotOf(who), ready, func(ctx context.Context, _ vault.Token) (vault.Token, error) {
		issued, err := a.client.Exchange(ctx, who.Token())
		if err != nil {
			return vault.Token{}, err
		}
		return vault.Token{Access: issued.AccessToken, Renew: k.renewal(issued), Source: source}, nil
	})
}

// once returns the token in slot if it is ready. If not, one of all who want it runs renew.
func (k *Keeper) once(ctx context.Context, slot vault.Slot, ready func(vault.Token) bool,
	renew func(context.Context, vault.Token) (vault.Token, error),
) (vault.Token, error) {
	t, err := k.vault.Get(ctx, slot)
	if err != nil || ready(t) {
		return t, err
	}
	return k.vault.Update(ctx, slot, func(ctx context.Context, t vault.Token) (vault.Token, error) {
		if ready(t) {
			return t, nil
		}
		return renew(ctx, t)
	})
}

func (k *Keeper) usable(t vault.Token) bool {
	return t.Access != "" && (t.Renew.IsZero() || k.now().Before(t.Renew))
}

// renewal returns when to replace a token that was issued just now.
func (k *Keeper) renewal(t *oauth2.Token) time.Time {
	if t.Expiry.IsZero() {
		return time.Time{}
	}
	life := time.Until(t.Expiry)
	return k.now().Add(life - min(renewEarly, life/2))
}
