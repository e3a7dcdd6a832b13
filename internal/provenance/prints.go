package provenance

import (
	"crypto/aes"
	"encoding/binary"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// A fingerprint stands for a text. It has 48 bits, so JSON holds it exactly.
type fingerprint uint64

const printBytes = 6

// prints is a list of them, packed.
type prints []byte

func (ps prints) add(p fingerprint) prints {
	return binary.BigEndian.AppendUint64(ps, uint64(p)<<16)[:len(ps)+printBytes]
}

func (ps prints) all() iter.Seq[fingerprint] {
	return func(yield func(fingerprint) bool) {
		for packed := range slices.Chunk(ps, printBytes) {
			var word [8]byte
			copy(word[8-len(packed):], packed)
			if !yield(fingerprint(binary.BigEndian.Uint64(word[:]))) {
				return
			}
		}
	}
}

// A printer makes prints. It is for one goroutine.
type printer struct {
	*Keeper
	block [aes.BlockSize]byte
}

// of hashes text quickly, and then encrypts the hash, so that nobody without
// the key can test a guess against it.
func (p *printer) of(text string) fingerprint {
	p.block = [aes.BlockSize]byte{}
	binary.BigEndian.PutUint64(p.block[:], xxhash.Sum64String(text))
	p.key.Encrypt(p.block[:], p.block[:])
	return fingerprint(binary.BigEndian.Uint64(p.block[:]) >> 16)
}

// A window of characters is kept at every stride, and one is looked up at every
// character. So any copy of window+stride-1 characters is found, spacing apart.
const (
	window = 24
	stride = 6
)

// A folded text is in lower case, without hidden characters or spacing, which a URL spells as "-", "_" or "+".
type folded struct {
	text string
	// For each character, and for the end: where it is in text, and where it was before folding.
	at, was []int32
}

func fold(s string) folded {
	text := make([]byte, 0, len(s))
	at, was := make([]int32, 0, len(s)+1), make([]int32, 0, len(s)+1)
	for i, r := range s {
		if unicode.IsSpace(r) || r == '-' || r == '_' || r == '+' || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			continue
		}
		at, was = append(at, int32(len(text))), append(was, int32(i))
		text = utf8.AppendRune(text, unicode.ToLower(r))
	}
	return folded{string(text), append(at, int32(len(text))), append(was, int32(len(s)))}
}

// length counts the characters.
func (f folded) length() int { return len(f.at) - 1 }

func (f folded) window(i int) string { return f.text[f.at[i]:f.at[i+window]] }

// passages returns the prints that are kept of text.
func (p *printer) passages(text string) (kept prints) {
	if len(text) < window {
		return nil
	}
	f := fold(text)
	last := f.length() - window
	for i := 0; i < last; i += stride {
		kept = kept.add(p.of(f.window(i)))
	}
	if last >= 0 {
		kept = kept.add(p.of(f.window(last)))
	}
	return kept
}
