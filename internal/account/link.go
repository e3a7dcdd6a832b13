package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/vault"
)

// AttemptLife is how long a person has between Begin and Finish.
const AttemptLife = 10 * time.Minute

var (
	// ErrUnknown says that no account of that name can be linked.
	ErrUnknown = errors.New("there is no such account to link")
	// ErrNotBegun refuses an answer unless this person began it, lately, in this browser, for this account.
	ErrNotBegun = errors.New("the link has expired, or was begun by someone else or in another browser")
	// ErrNotRevoked says that a token is removed here, but may still be good at its issuer.
	ErrNotRevoked = errors.New("the issuer did not revoke the token")
)

// A Standing is an account as one person sees it.
type Standing struct {
	config.Account
	Name   string
	Linked time.Time // zero if it is not
}

// List returns every account, by name. person is a caller's key, here and below.
func (k *Keeper) List(ctx context.Context, person string) ([]Standing, error) {
	var all []Standing
	for _, name := range slices.Sorted(maps.Keys(k.accounts)) {
		a := k.accounts[name]
		t, err := k.vault.Get(ctx, a.slot(person))
		if err != nil {
			return nil, err
		}
		all = append(all, Standing{a.Account, name, t.Linked})
	}
	return all, nil
}

func (k *Keeper) linkable(name string) (*account, error) {
	a := k.accounts[name]
	if a == nil || a.Exchange {
		return nil, ErrUnknown
	}
	return a, nil
}

// An attempt is a link between Begin and Finish. It lives only in the person's
// browser, sealed, so any replica can finish it.
type attempt struct {
	Flow    oauth.Flow `json:"flow"`
	Person  string     `json:"person"`
	Home    string     `json:"home"`
	Expires time.Time  `json:"expires"`
}

// Begin returns the issuer's URL to send person to, and a value for their browser to keep.
// Each account needs a redirectURL of its own, so that one issuer cannot answer for
// another. home is for [Keeper.Home].
func (k *Keeper) Begin(ctx context.Context, person, name, redirectURL, home string) (authorizeURL, sealed string, err error) {
	a, err := k.linkable(name)
	if err != nil {
		return "", "", err
	}
	flow := oauth.Flow{State: rand.Text(), Verifier: oauth2.GenerateVerifier(), RedirectURL: redirectURL}
	plain, err := json.Marshal(attempt{flow, person, home, k.now().Add(AttemptLife)})
	if err != nil {
		return "", "", err
	}
	authorizeURL, err = a.client.AuthorizeURL(ctx, flow)
	return authorizeURL, k.attempts.Seal(plain, name, flow.State), err
}

// resume opens an attempt, which works only with the account and the state that it was begun with.
func (k *Keeper) resume(name, sealed string, answer url.Values) (attempt, error) {
	var begun attempt
	plain, err := k.attempts.Open(sealed, name, answer.Get("state"))
	if err != nil || json.Unmarshal(plain, &begun) != nil || !k.now().Before(begun.Expires) {
		return attempt{}, ErrNotBegun
	}
	return begun, nil
}

// Home returns the home that Begin was given, for a page that cannot yet tell who has come back.
func (k *Keeper) Home(name, sealed string, answer url.Values) (string, error) {
	begun, err := k.resume(name, sealed, answer)
	return begun.Home, err
}

// Finish links the account, given Begin's sealed value and the query with which the
// issuer sent person back. The token is kept only if record returns nil.
func (k *Keeper) Finish(ctx context.Context, person, name, sealed string, answer url.Values, record func() error) error {
	a, err := k.linkable(name)
	if err != nil {
		return err
	}
	begun, err := k.resume(name, sealed, answer)
	if err != nil || begun.Person != person {
		return ErrNotBegun
	}
	issued, err := a.client.Redeem(ctx, begun.Flow, answer)
	if err != nil {
		return err
	}
	_, err = k.vault.Update(ctx, a.slot(person), func(context.Context, vault.Token) (vault.Token, error) {
		return vault.Token{Access: issued.AccessToken, Refresh: issued.RefreshToken, Renew: k.renewal(issued), Linked: k.now()}, record()
	})
	return err
}

// Unlink removes person's token, and then asks its issuer to revoke it.
func (k *Keeper) Unlink(ctx context.Context, person, name string) error {
	a, err := k.linkable(name)
	if err != nil {
		return err
	}
	var removed string
	_, err = k.vault.Update(ctx, a.slot(person), func(_ context.Context, t vault.Token) (vault.Token, error) {
		removed = cmp.Or(t.Refresh, t.Access)
		return vault.Token{}, nil
	})
	if err != nil || removed == "" {
		return err
	}
	if err := a.client.Revoke(context.WithoutCancel(ctx), removed); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRevoked, err)
	}
	return nil
}
