// Package sanitize cleans text on its way to a model: it masks secrets, takes
// out hidden characters and terminal escapes, and disarms images. Each change
// leaves a marker, and all other text passes byte for byte. [Reveal] is the
// counterpart for people: it removes nothing and shows everything.
//
// Time and memory are linear in the input, whatever it holds. Finding secrets
// by their format is best effort.
package sanitize

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Changes is the set of things that [Cleaner.Clean] did to a text.
type Changes uint8

// The kinds of change. Where two overlap, the first listed names the marker.
const (
	Secret     Changes = 1 << iota // a secret was masked
	HiddenText                     // hidden characters or invalid UTF-8 were taken out
	Escape                         // a terminal escape sequence was taken out
	Image                          // an image or other remote content was disarmed
)

// Names lists the changes as a result's "cleaned" field names them.
func (c Changes) Names() []string {
	var names []string
	for i, name := range [...]string{"secret", "hidden", "escape", "image"} {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Cleaner cleans text, and is safe for concurrent use. The zero value masks
// the known formats and the values given to [Register].
type Cleaner struct {
	// Extra holds further exact values to mask, such as the caller's token.
	Extra []*Secrets

	// Unguessed leaves alone what only a name or a place shows to be a secret.
	// Exact values, private keys and known formats are masked all the same.
	Unguessed bool

	named role // what the text's own name says of it
}

// maxRounds bounds the passes of Clean. Honest text takes one and changed text
// two; a third is needed when a marker sets a secret apart from the word before it.
const maxRounds = 5

// Clean returns s as a model may see it, and what was changed. Images are
// disarmed only if s is untrusted. The result is valid UTF-8, and cleaning it
// again changes nothing. Clean does not allocate for text that it leaves alone.
func (c Cleaner) Clean(s string, untrusted bool) (string, Changes) {
	var changes Changes
	// Only text in which a whole pass finds nothing is returned, so no change
	// can assemble a secret or an image that the others miss.
	for range maxRounds {
		found := c.find(s, untrusted)
		if len(found) == 0 {
			return s, changes
		}
		for _, e := range found {
			changes |= e.kind
		}
		s = apply(s, found)
	}
	return secretMarker, changes | Secret // the text still changes, so all of it is withheld
}

// CleanMember is [Cleaner.Clean] for untrusted text that is the value of a field
// or of a map's key. It also masks what only that name shows to be a secret.
func (c Cleaner) CleanMember(name, s string) (string, Changes) {
	c.named = roleOf(name)
	return c.Clean(s, true)
}

// HasSecret reports whether [Cleaner.Clean] would mask something in s.
func (c Cleaner) HasSecret(s string) bool {
	_, changes := c.Clean(s, false)
	return changes&Secret != 0
}

// Secrets returns each stretch of s that [Cleaner.Clean] masks as a secret.
func (c Cleaner) Secrets(s string) []string {
	var secrets []string
	var spans edits
	for _, e := range c.find(s, false) {
		if e.kind&Secret != 0 {
			spans = spans.add(e.start, e.end, Secret) // two searches may find the same secret
		}
	}
	for _, e := range spans {
		secrets = append(secrets, s[e.start:e.end])
	}
	return secrets
}

// HasImage reports whether [Cleaner.Clean] would disarm an image, or other
// remote content, in the untrusted text s.
func HasImage(s string) bool {
	_, changes := Cleaner{}.Clean(s, true)
	return changes&Image != 0
}

// find returns everything in s that has to change, sorted by start.
func (c Cleaner) find(s string, untrusted bool) edits {
	hidden, spared := findHidden(s, wholeEscapes|spareHonest)
	found := c.findSecrets(s)
	if len(hidden) > 0 {
		found = merge(found, c.findSplitSecrets(s, hidden))
	}
	// An escape sequence can end in a letter that belongs to a secret, and a
	// joiner that looks honest can stand inside a passphrase.
	if slices.ContainsFunc(hidden, func(e edit) bool { return e.kind&Escape != 0 }) || spared && c.hasPhrase() {
		invisibles, _ := findHidden(s, 0)
		found = merge(found, c.findSplitSecrets(s, invisibles))
	}
	found = merge(found, hidden)
	if untrusted {
		found = merge(found, findImages(s))
	}
	return found
}

func (c Cleaner) hasPhrase() bool {
	return registered.Load().hasPhrase() || slices.ContainsFunc(c.Extra, (*Secrets).hasPhrase)
}

// findSecrets returns the secrets that stand in s in one piece, sorted by start.
func (c Cleaner) findSecrets(s string) edits {
	found, longestRun := findTokens(nil, s, !c.Unguessed)
	found = findPrivateKeys(found, s)
	if !c.Unguessed {
		found = findGuessed(found, s, c.named)
	}
	found = registered.Load().find(found, s)
	for _, set := range c.Extra {
		found = set.find(found, s)
	}
	if longestRun >= minWrapped {
		found = registered.Load().findWrapped(found, s)
		for _, set := range c.Extra {
			found = set.findWrapped(found, s)
		}
	}
	return found.sorted()
}

// findSplitSecrets returns the secrets that appear once the gaps are closed,
// as spans of s.
func (c Cleaner) findSplitSecrets(s string, gaps edits) edits {
	var joined strings.Builder
	joined.Grow(len(s))
	at := 0
	for _, gap := range gaps {
		joined.WriteString(s[at:gap.start])
		at = gap.end
	}
	joined.WriteString(s[at:])
	// What is left of random bytes spells a short name, such as pw, by chance.
	c.Unguessed = c.Unguessed || isBinary(s, gaps)

	var found edits
	for _, e := range c.findSecrets(joined.String()) {
		found = found.add(e.start, e.end, Secret) // joins overlaps, so positions only grow
	}
	shift := 0
	original := func(i int) int {
		for len(gaps) > 0 && gaps[0].start <= i+shift {
			shift += gaps[0].end - gaps[0].start
			gaps = gaps[1:]
		}
		return i + shift
	}
	for i, e := range found {
		found[i].start, found[i].end = original(e.start), original(e.end-1)+1
	}
	return found
}

// isBinary reports whether invalid UTF-8 turns up all through s, as it does in
// compressed data. It does not in UTF-16, or in text of a Latin code page.
func isBinary(s string, gaps edits) bool {
	invalid := 0
	for _, gap := range gaps {
		if !utf8.ValidString(s[gap.start:gap.end]) {
			invalid++
		}
	}
	return invalid > 8+len(s)/8
}

// An edit replaces the bytes from start to end with the marker for kind.
type edit struct {
	start, end int
	kind       Changes
}

type edits []edit

// add appends an edit, or extends the last one if the new one continues it.
func (es edits) add(start, end int, kind Changes) edits {
	if n := len(es) - 1; n >= 0 && es[n].kind == kind && es[n].start <= start && start <= es[n].end {
		es[n].end = max(es[n].end, end)
		return es
	}
	if len(es) == cap(es) {
		es = slices.Grow(es, len(es)+1) // append grows long slices by only a quarter
	}
	return append(es, edit{start, end, kind})
}

func (es edits) sorted() edits {
	if len(es) > 1 {
		slices.SortFunc(es, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	}
	return es
}

// merge joins two sorted lists.
func merge(a, b edits) edits {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	all := make(edits, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].start < a[0].start {
			a, b = b, a
		}
		all, a = append(all, a[0]), a[1:]
	}
	return append(append(all, a...), b...)
}

// apply makes sorted edits. Those that overlap share one marker.
func apply(s string, es edits) string {
	size := len(s)
	for _, e := range es {
		size += len(marker(e.kind))
	}
	var out strings.Builder
	out.Grow(size)
	at := 0
	for i := 0; i < len(es); {
		e := es[i]
		for i++; i < len(es) && es[i].start < e.end; i++ {
			e.end, e.kind = max(e.end, es[i].end), e.kind|es[i].kind
		}
		out.WriteString(s[at:e.start])
		out.WriteString(marker(e.kind))
		at = e.end
	}
	out.WriteString(s[at:])
	return out.String()
}
