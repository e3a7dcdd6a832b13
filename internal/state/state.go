// Package state keeps what must outlive one call: limits, exposure, approvals
// and grants. Exposure outlives the process too. Losing the rest only makes the
// server ask a person again.
package state

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A Store holds the state of one server, or of all its replicas. Any error
// means that it could not answer, and the call is refused as retryable.
//
// A store may lose things, within two rules. A caller's ledger never outlives
// their exposure, or a grant would outlive the record of what ended it. And a
// ledger never goes back to an earlier state, or a used approval would return.
type Store interface {
	// Take charges one call to each of the caller's limits in turn. It stops
	// at the first that is used up, and returns its name and the wait.
	Take(ctx context.Context, caller string, limits ...Limit) (name string, wait time.Duration, err error)

	// Expose adds r to the caller's exposure, which survives a restart of the server.
	Expose(ctx context.Context, caller string, r Reading) error

	// Remember adds an entry, which has no line break, to the caller's history. That
	// is kept as exposure is, but its oldest entries make room for new ones.
	Remember(ctx context.Context, caller string, entry []byte) error
	// Recall returns the history, oldest first, and whether entries have made room
	// within Retention. It may hold entries that are older, repeated or cut short.
	Recall(ctx context.Context, caller string) (entries [][]byte, dropped bool, err error)

	// Update replaces the caller's ledger with what change returns, unless
	// that is nil, as one atomic step with the reading of exposure and ledger.
	// It may call change more than once, and change must not use the store.
	// After an error the ledger may or may not have been replaced.
	Update(ctx context.Context, caller string, change func(e Exposure, ledger []byte) ([]byte, error)) error

	// Put keeps value for ttl; an empty value or no ttl deletes. Get returns nil for a missing key.
	Put(ctx context.Context, key string, value []byte, ttl time.Duration) error
	Get(ctx context.Context, key string) ([]byte, error)

	// Spend uses one of today's (UTC) perDay calls under key, and reports
	// whether there was one. The count survives a restart of the server.
	Spend(ctx context.Context, key string, perDay int) (bool, error)

	// Ping reports whether the store can answer.
	Ping(ctx context.Context) error
	Close() error
}

// ErrFull is returned by a store that has no room for one more caller or value.
var ErrFull = errors.New("the state store is full")

// A Limit allows Calls at once, and refills evenly over Per.
type Limit struct {
	Name  string
	Calls int
	Per   time.Duration
}

const (
	// Retention is how long a reading counts as exposure.
	Retention = 12 * time.Hour
	// MaxReadings is how many readings of each kind are kept for a caller.
	MaxReadings = 8
	// MaxHistoryBytes is about the most that is kept of a caller's history. At least half as much is.
	MaxHistoryBytes = 2 << 20
)

// A Reading is one reply that handed a caller untrusted text or private data.
type Reading struct {
	Time      time.Time `json:"time"`
	Call      string    `json:"call"`
	Tool      string    `json:"tool"`
	Untrusted bool      `json:"untrusted,omitzero"`
	Private   bool      `json:"private,omitzero"`
}

// Exposure holds a caller's latest readings of each kind, oldest first.
type Exposure struct{ Untrusted, Private []Reading }

// At returns a copy of e without the readings that have expired at now.
func (e Exposure) At(now time.Time) Exposure {
	expired := func(r Reading) bool { return now.Sub(r.Time) >= Retention }
	return Exposure{
		slices.DeleteFunc(slices.Clone(e.Untrusted), expired),
		slices.DeleteFunc(slices.Clone(e.Private), expired),
	}
}

// Options are what every store is opened with.
type Options struct {
	Server string // the server's name; servers that share a store share no state
	Now    func() time.Time
}

// OpenRedis opens the store at a redis:// or rediss:// URL. It is nil unless
// the program imports framework/redisstore, which sets it.
var OpenRedis func(url string, o Options) (Store, error)

// A Source is a store that a program chose, not yet opened.
type Source struct {
	address string
	open    func(url string, o Options) (Store, error)
}

// NewSource returns the store that open finds at address.
func NewSource(address string, open func(url string, o Options) (Store, error)) Source {
	return Source{address, open}
}

// Address returns the URL of the store, or the secret that holds it.
func (s Source) Address() string { return s.address }

// Open opens the store at url. The zero Source opens it with [OpenRedis].
func (s Source) Open(url string, o Options) (Store, error) {
	switch {
	case s.open != nil:
		return s.open(url, o)
	case OpenRedis != nil:
		return OpenRedis(url, o)
	}
	return nil, errors.New(`this program has no Redis support; import _ "github.com/masugata-dev/masugata/framework/redisstore"`)
}
