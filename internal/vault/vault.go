// Package vault keeps users' tokens for backends, encrypted. It has no cache:
// a token is read from its [Shelf] each time that it is used.
package vault

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/seal"
)

const (
	// Life is how long a token is kept after it was last saved.
	Life = 90 * 24 * time.Hour

	// format starts each stored value. Format 1 goes on with a sealed Token, as JSON.
	format = "1."

	// A change ends well within its lease, so that it never writes without the lock.
	changeTimeout = 15 * time.Second
	lease         = 2 * changeTimeout
	lockPoll      = 25 * time.Millisecond
)

// ErrNoToken says that a person has no token, and has to link their account.
var ErrNoToken = errors.New("the account is not linked")

// A Shelf holds values for all the processes of one server.
type Shelf interface {
	// Put keeps value for at least ttl; an empty value deletes. Get returns nil for a missing key.
	Put(ctx context.Context, key string, value []byte, ttl time.Duration) error
	Get(ctx context.Context, key string) ([]byte, error)
	// TryLock returns a nil unlock if someone else has the key's lock. The
	// lock of a process that has died is free again within lease.
	TryLock(ctx context.Context, key string, lease time.Duration) (unlock func(), err error)
}

// A Token is one person's credential for one account. The zero Token is none.
type Token struct {
	Access  string    `json:"access,omitzero"`
	Refresh string    `json:"refresh,omitzero"`
	Renew   time.Time `json:"renew,omitzero"`  // when to stop using Access; zero for never
	Source  string    `json:"source,omitzero"` // the hash of the token that Access was exchanged for
	Linked  time.Time `json:"linked,omitzero"`
	Saved   time.Time `json:"saved,omitzero"` // set by Update
}

// A Slot is the place of one token, which opens in no other.
type Slot struct {
	Caller, Account string
	// Terms stand for what the token was issued under. With other terms, the slot reads as empty.
	Terms string
}

func (s Slot) key() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "token %q %q", s.Caller, s.Account)))
}

// A Vault is safe for concurrent use, also by several processes.
type Vault struct {
	shelf Shelf
	box   *seal.Box
	now   func() time.Time
}

// New returns a vault whose own key derives from the server's.
func New(shelf Shelf, serverKey []byte, now func() time.Time) *Vault {
	return &Vault{shelf, seal.New(serverKey, "account tokens"), now}
}

// Get returns the token in slot. One that has lapsed, or does not open, counts as none.
func (v *Vault) Get(ctx context.Context, slot Slot) (Token, error) {
	stored, err := v.shelf.Get(ctx, slot.key())
	if err != nil || len(stored) == 0 {
		return Token{}, err
	}
	sealed, known := strings.CutPrefix(string(stored), format)
	if !known {
		return Token{}, errors.New("a stored token is in a format that this release does not read")
	}
	plain, err := v.box.Open(sealed, format, slot.Caller, slot.Account, slot.Terms)
	if errors.Is(err, seal.ErrInvalid) {
		return Token{}, nil
	}
	var t Token
	if err := json.Unmarshal(plain, &t); err != nil {
		return Token{}, errors.New("a stored token does not decode") // err may quote it
	}
	if v.now().Sub(t.Saved) >= Life {
		return Token{}, nil
	}
	return t, nil
}

// Update replaces the token in slot with what change returns, while no other
// Update of that slot runs in any process. Once change has begun, the end of ctx
// does not stop it: a refresh token that was used up must have its successor saved.
func (v *Vault) Update(ctx context.Context, slot Slot, change func(context.Context, Token) (Token, error)) (Token, error) {
	unlock, err := v.lock(ctx, slot)
	if err != nil {
		return Token{}, err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), changeTimeout)
	defer cancel()

	old, err := v.Get(ctx, slot)
	if err != nil {
		return Token{}, err
	}
	next, err := change(ctx, old)
	switch {
	case err != nil:
		return Token{}, err
	case next == Token{}:
		return next, v.shelf.Put(ctx, slot.key(), nil, 0)
	case next == old:
		return next, nil
	}
	next.Saved = v.now()
	return next, v.put(ctx, slot, next)
}

func (v *Vault) put(ctx context.Context, slot Slot, t Token) error {
	plain, err := json.Marshal(t)
	if err != nil {
		return errors.New("the token does not encode") // err may quote it
	}
	sealed := v.box.Seal(plain, format, slot.Caller, slot.Account, slot.Terms)
	return v.shelf.Put(ctx, slot.key(), []byte(format+sealed), Life)
}

func (v *Vault) lock(ctx context.Context, slot Slot) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lease+time.Second)
	defer cancel()
	for {
		unlock, err := v.shelf.TryLock(ctx, slot.key(), lease)
		if err != nil || unlock != nil {
			return unlock, err
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for a token's lock: %w", ctx.Err())
		}
	}
}
