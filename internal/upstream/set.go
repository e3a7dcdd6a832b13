package upstream

import (
	"crypto/sha256"
	"slices"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// A set remembers definitions by their digests, both as they were sent and
// with their keys in order. The first is quicker to check.
type set map[[sha256.Size]byte]bool

// add remembers list, and returns the definitions that were not known before.
// One that is twice in list stays twice.
func (s set) add(list [][]byte) [][]byte {
	var digests [][sha256.Size]byte
	unknown := slices.DeleteFunc(slices.Clone(list), func(definition []byte) bool {
		sent := sha256.Sum256(definition)
		if s[sent] {
			return true
		}
		ordered := sha256.Sum256(safejson.Ordered(definition))
		digests = append(digests, sent, ordered)
		return s[ordered]
	})
	for _, digest := range digests {
		s[digest] = true
	}
	return unknown
}
