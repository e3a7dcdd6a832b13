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

// asciiFolds has what foldRune returns for each ASCII character.
var asciiFolds = func() (folds [utf8.RuneSelf]rune) {
	for r := range folds {
		folds[r] = foldRune(rune(r))
	}
	return folds
}()

// foldRune returns r in lower case. It returns 0 for a hidden character, and for
// spacing, which a URL spells as "-", "_" or "+".
func foldRune(r rune) rune {
	if unicode.IsSpace(r) || r == '-' || r == '_' || r == '+' || unicode.Is(unicode.Cf, r) {
		return 0
	}
	return unicode.ToLower(r)
}

// folding yields the characters of s that folding keeps, and where each was.
func folding(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for i, r := range s {
			if r < utf8.RuneSelf {
				r = asciiFolds[r]
			} else {
				r = foldRune(r)
			}
			if r != 0 && !yield(i, r) {
				return
			}
		}
	}
}

// A folded text has only what foldRune keeps.
type folded struct {
	text string
	at   []int32 // where each character is in text, and its end; nil if each is one byte
}

func fold(s string) folded {
	text, count := make([]byte, 0, len(s)), 0
	for _, r := range folding(s) {
		text = utf8.AppendRune(text, r)
		count++
	}
	f := folded{text: string(text)}
	if count < len(text) {
		f.at = make([]int32, 0, count+1)
		for i := range f.text {
			f.at = append(f.at, int32(i))
		}
		f.at = append(f.at, int32(len(text)))
	}
	return f
}

// placesBeforeFolding returns where each character of fold(s) was in s, and then the end of s.
func placesBeforeFolding(s string) (places []int) {
	for i := range folding(s) {
		places = append(places, i)
	}
	return append(places, len(s))
}

// length counts the characters.
func (f folded) length() int {
	if f.at == nil {
		return len(f.text)
	}
	return len(f.at) - 1
}

func (f folded) window(i int) string {
	if f.at == nil {
		return f.text[i : i+window]
	}
	return f.text[f.at[i]:f.at[i+window]]
}

// passages returns the prints that are kept of text.
func (p *printer) passages(text string) prints {
	if len(text) < window {
		return nil
	}
	f := fold(text)
	last := f.length() - window
	if last < 0 {
		return nil
	}
	kept := make(prints, 0, (last/stride+3)*printBytes)
	for i := 0; i < last; i += stride {
		kept = kept.add(p.of(f.window(i)))
	}
	return kept.add(p.of(f.window(last)))
}

// windows returns the print of the window that starts at each character of text.
func (p *printer) windows(text string) (all []fingerprint) {
	if len(text) < window {
		return nil
	}
	f := fold(text)
	for i := 0; i+window <= f.length(); i++ {
		all = append(all, p.of(f.window(i)))
	}
	return all
}
