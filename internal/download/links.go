// Package download has the parts of a file that goes to a person and not to the
// model: the link that stands for a call, and the writer that the call fills.
// The pipeline runs the call, and the page serves it. See docs/downloads.md.
package download

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/seal"
	"github.com/masugata-dev/masugata/internal/state"
)

// Life is how long a link opens.
const Life = 15 * time.Minute

// MaxArguments is the most bytes of arguments that a link can stand for.
const MaxArguments = 8 << 10

// Limit keeps one caller's links from filling the store. No tool can have its name.
var Limit = state.Limit{Name: "download links", Calls: 60, Per: Life}

// IsID reports whether the last part of a page's path names a link.
var IsID = regexp.MustCompile(`^file-[0-9a-f]{32}$`).MatchString

// ErrGone stands for a link that is unknown, expired or someone else's.
var ErrGone = errors.New("there is no such link")

// A Link is what the model is told.
type Link struct {
	URL     string    `json:"url" from:"server" doc:"Give this to the user. Only they can open it."`
	Expires time.Time `json:"expires"`
}

// A Request is the call that a link stands for.
type Request struct {
	Caller    *identity.Caller `json:"caller"`
	Call      string           `json:"call"` // the id of the call that made the link
	Tool      string           `json:"tool"`
	Arguments []byte           `json:"arguments"`
	Expires   time.Time        `json:"expires"`
	// Token is the caller's, and is set only where Run may have to exchange it.
	Token string `json:"token,omitzero"`
}

// Links keeps requests in the store, so that any replica can open them. Each is
// sealed to its caller: whoever can write to the store cannot make one.
type Links struct {
	store state.Store
	box   *seal.Box
	now   func() time.Time
}

// NewLinks returns the links in store. Replicas must share key.
func NewLinks(store state.Store, key []byte, now func() time.Time) *Links {
	return &Links{store, seal.New(key, "download link, version 1"), now}
}

// Keep stores r and returns its id, which unlocks nothing. The id is in hex, so
// that cleaning cannot take it for a secret.
func (l *Links) Keep(ctx context.Context, r Request) (id string, err error) {
	plain, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	random := make([]byte, 16)
	rand.Read(random)
	id = "file-" + hex.EncodeToString(random)
	sealed := l.box.Seal(plain, id, r.Caller.Key())
	return id, l.store.Put(ctx, id, []byte(sealed), Life)
}

// Find returns the request with this id, if it is the visitor's, or else [ErrGone].
func (l *Links) Find(ctx context.Context, who identity.Visitor, id string) (Request, error) {
	sealed, err := l.store.Get(ctx, id)
	if err != nil {
		return Request{}, err
	}
	plain, err := l.box.Open(string(sealed), id, who.Key())
	if err != nil {
		return Request{}, ErrGone
	}
	var r Request
	if err := json.Unmarshal(plain, &r); err != nil {
		return Request{}, err
	}
	otherTenant := who.Tenant != "" && who.Tenant != r.Caller.Tenant
	if otherTenant || !l.now().Before(r.Expires) {
		return Request{}, ErrGone
	}
	if r.Token != "" {
		r.Caller.Hide(r.Token)
		r.Token = ""
	}
	return r, nil
}
