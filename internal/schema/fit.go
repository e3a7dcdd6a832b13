package schema

import (
	"sort"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// shortestCut is the size in JSON below which no string is cut: shorter
// pieces are of no use, and a refusal tells the model to ask for less.
const shortestCut = 80

const truncatedFlag = `,"truncated":true`

// span is a long untrusted string. Noting where each stands lets an oversized
// result be cut without walking or cleaning it again.
type span struct {
	text     string // cleaned
	size     int    // in JSON
	from, to int    // in buf; equal if the string was held back
	flagAt   int    // in a wrapper's last span: where truncatedFlag would go
}

// prose cleans and writes a string that can hold any text.
func (e *encoder) prose(s string) {
	s = e.clean(s)
	from := len(e.buf)
	var size int
	if e.inside && len(s) > shortestCut && from-e.start+len(s) > e.limit {
		// It does not fit whole. Hold it back, so that memory follows the limit.
		s = validText(s)
		_, size = quotedPrefix(s, unbounded)
	} else {
		e.buf = AppendString(e.buf, s)
		size = len(e.buf) - from
	}
	if e.inside && (size > shortestCut || len(e.buf) == from) {
		e.spans = append(e.spans, span{text: s, size: size, from: from, to: len(e.buf)})
		e.slack += len(e.buf) - from - min(size, shortestCut)
	}
}

// sizeAt returns the size of the result if no span may take more than most bytes.
func (e *encoder) sizeAt(most int) int {
	size, cut := len(e.buf)-e.start, false
	for _, s := range e.spans {
		size += min(s.size, most) - (s.to - s.from)
		cut = cut || s.size > most
		if cut && s.flagAt > 0 {
			size, cut = size+len(truncatedFlag), false
		}
	}
	return size
}

// fit brings the result under the limit, if it can, by cutting the longest
// strings to one length: the greatest that fits.
func (e *encoder) fit() bool {
	size := e.sizeAt(unbounded)
	if size <= e.limit && size == len(e.buf)-e.start {
		return true
	}
	if e.sizeAt(shortestCut) > e.limit {
		return false
	}
	most := shortestCut + sort.Search(min(size, e.limit), func(i int) bool { return e.sizeAt(shortestCut+i+1) > e.limit })

	out := make([]byte, 0, e.sizeAt(most))
	done, cut := e.start, false
	for _, s := range e.spans {
		text := validText(s.text)
		if s.size > most {
			n, _ := quotedPrefix(text, most)
			text, cut = sanitize.Cut(text, n), true
		}
		out, done = AppendString(append(out, e.buf[done:s.from]...), text), s.to
		if cut && s.flagAt > 0 {
			out = append(append(out, e.buf[done:s.flagAt]...), truncatedFlag...)
			done, cut = s.flagAt, false
		}
	}
	out = append(out, e.buf[done:]...)
	e.buf = append(e.buf[:e.start], out...)
	return len(out) <= e.limit
}
