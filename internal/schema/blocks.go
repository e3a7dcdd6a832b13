package schema

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// AppendUntrusted appends the wire form of untrusted texts, joined by line breaks,
// cleaned, and cut so that the whole takes at most limit bytes. A limit too small
// for the wrapper and the first few words gives just those.
//
// A text that is JSON is first cleaned value by value, as a typed result is: its
// escapes would hide a tag or split a secret.
func AppendUntrusted(dst []byte, source string, blocks []string, c sanitize.Cleaner, limit int) []byte {
	e := encoder{buf: appendOpening(dst, source), start: len(dst), cleaner: c, limit: limit, inside: true}
	cleaned := make([]string, len(blocks))
	for i, block := range blocks {
		cleaned[i] = e.cleanJSON(block)
	}
	e.prose(strings.Join(cleaned, "\n"))
	e.closeWrapper(0)
	e.limit = max(limit, e.sizeAt(shortestCut))
	e.fit()
	return e.buf
}

// cleanJSON returns text as it is, unless it is JSON that holds something to clean.
func (e *encoder) cleanJSON(text string) string {
	raw := jsontext.Value(text)
	if !raw.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return text
	}
	inner := encoder{cleaner: e.cleaner, limit: unbounded, inside: true}
	if inner.tokens(&foreignJSON{Decoder: newForeignDecoder(raw), raw: raw}) != nil {
		return sanitize.Cut(text, 0) // it is nested too deep to be cleaned
	}
	if inner.changes == 0 {
		return text
	}
	e.changes |= inner.changes
	return string(inner.buf)
}
