// Package provenance says where the text in a call came from.
//
// For each result that a caller is handed, a [Keeper] stores keyed fingerprints,
// never the text: of each address, host and id, and of enough windows to find any
// copied passage of 40 characters. [History.Trace] looks a proposed call up in them.
// A paraphrase defeats this, so what it finds only ever tightens.
package provenance

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/state"
)

const version = 1

// An entry is what is kept of one call.
type entry struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Call    string    `json:"call"`
	Tool    string    `json:"tool"`
	// Approval is the id of the approval or grant that the call was under.
	Approval string `json:"approval,omitzero"`
	Private  bool   `json:"private,omitzero"`
	// Cut says that there was more than an entry holds.
	Cut bool `json:"cut,omitzero"`

	// Own has the passages of the call's arguments, and Stored the names in those
	// of a call that changed something. Either may come back as an echo.
	Own     prints   `json:"own,omitempty"`
	Stored  prints   `json:"stored,omitempty"`
	Records []record `json:"records,omitempty"`
}

// A record is a result, or one item of a list in it.
type record struct {
	// Key is the same each time that the same thing is read.
	Key   fingerprint `json:"key"`
	ID    fingerprint `json:"id,omitzero"`    // of its id as a name
	Label string      `json:"label,omitzero"` // its id, if that is safe to show
	// Within is the key of the record in whose list it is.
	Within fingerprint `json:"within,omitzero"`
	Fields []field     `json:"fields"`
}

// A field is one value in a record.
type field struct {
	Path      string      `json:"path,omitzero"`
	Untrusted fingerprint `json:"untrusted,omitzero"` // of the whole value, if a stranger wrote it
	// A name is in Names if it is the value, in Mentions if it stands in prose,
	// and in Echoes if the call's own arguments had it.
	Names    prints `json:"names,omitempty"`
	Mentions prints `json:"mentions,omitempty"`
	Echoes   prints `json:"echoes,omitempty"`
	Passages prints `json:"passages,omitempty"`
}

// A Keeper keeps the fingerprints of one server's callers. It is safe for concurrent use.
type Keeper struct {
	store state.Store
	now   func() time.Time
	key   cipher.Block
}

// NewKeeper returns a keeper whose fingerprints match only under the same key.
func NewKeeper(store state.Store, key []byte, now func() time.Time) (*Keeper, error) {
	derived, err := hkdf.Key(sha256.New, key, nil, "provenance", 16)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	return &Keeper{store, now, block}, err
}

// Remember keeps what the caller is about to be handed.
func (k *Keeper) Remember(ctx context.Context, caller string, r Reading) error {
	e := k.newEntry(r)
	e.Version, e.ID, e.Time = version, rand.Text()[:12], k.now()
	encoded, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return k.store.Remember(ctx, caller, encoded)
}

// A History is what one caller was handed, oldest first.
type History struct {
	// Dropped says that some of it was not kept, for lack of room.
	Dropped bool

	keeper    *Keeper
	entries   []entry
	recordIDs map[fingerprint]bool // made when first needed
}

// Recall returns the caller's history.
func (k *Keeper) Recall(ctx context.Context, caller string) (*History, error) {
	lines, dropped, err := k.store.Recall(ctx, caller)
	if err != nil {
		return nil, err
	}
	h := &History{Dropped: dropped, keeper: k}
	now, known := k.now(), map[string]bool{}
	for _, line := range lines {
		var e entry
		if json.Unmarshal(line, &e) != nil {
			continue // its write failed, so the reply that it was for did not leave
		}
		if e.Version != version {
			return nil, fmt.Errorf("provenance is stored in format %d, which takes a later release", e.Version)
		}
		if now.Sub(e.Time) < state.Retention && !known[e.ID] {
			known[e.ID] = true
			h.entries = append(h.entries, e)
			h.Dropped = h.Dropped || e.Cut
		}
	}
	return h, nil
}

// Mark names this point in the history, for [History.NewTextSince].
func (h *History) Mark() string {
	if len(h.entries) == 0 {
		return ""
	}
	return h.entries[len(h.entries)-1].ID
}

// NewTextSince reports whether the caller has been handed an untrusted value since
// mark that they had not been handed before, other than by the calls under
// approval. If too little was kept to tell, it reports true with no source.
func (h *History) NewTextSince(mark, approval string) (source Source, found bool) {
	first := 1 + slices.IndexFunc(h.entries, func(e entry) bool { return e.ID == mark })
	if first == 0 && (mark != "" || h.Dropped) {
		return Source{}, true
	}
	known := map[fingerprint]bool{}
	for i := range h.entries {
		e := &h.entries[i]
		counts := i >= first && e.Approval != approval
		if counts && e.Cut {
			return Source{Call: e.Call, Tool: e.Tool}, true
		}
		for _, r := range e.Records {
			for _, f := range r.Fields {
				if counts && f.Untrusted != 0 && !known[f.Untrusted] {
					return Source{e.Call, e.Tool, r.Label, f.Path}, true
				}
				known[f.Untrusted] = true
			}
		}
	}
	return Source{}, false
}
