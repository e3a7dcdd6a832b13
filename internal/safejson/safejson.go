// Package safejson writes JSON for people to read. Whatever a terminal would
// obey or an editor would hide becomes a \u escape, so the value is unchanged.
package safejson

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// MaxDepth bounds nesting: indented text grows with the square of it.
const MaxDepth = 100

const (
	indent = "  "
	// Indentation may add this many times a text's size, and this many bytes.
	maxGrowth      = 6
	maxIndentation = 32 << 20
)

// Open and Close are always escaped, so a report can mark text with them and
// the text cannot mark itself.
const (
	Open  = '⟪'
	Close = '⟫'
)

// Lenient lets through what is ambiguous in a stranger's JSON, so that it can
// be shown and judged.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Marshal returns v as indented JSON, with a final newline.
func Marshal[T any](v T) (string, error) {
	raw, err := json.Marshal(v, Lenient, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	return Indent(raw)
}

// Indent returns raw with one value on a line, and a final newline. Members keep
// their order, and repeated ones stay. The lines are indented, unless that would
// make the text many times as large.
func Indent(raw jsontext.Value) (string, error) {
	count := Count(raw)
	if count.Deepest > MaxDepth {
		return "", ErrTooDeep
	}
	step := indent
	if count.indentation > min(maxGrowth*(len(raw)-count.blanks), maxIndentation) {
		step = ""
	}
	out, err := jsontext.AppendFormat(nil, raw, Lenient, jsontext.WithIndent(step))
	if err != nil {
		return "", err
	}
	return escape(string(append(out, '\n'))), nil
}

// Ordered returns raw compact and with its keys in order, to compare it with
// another value. What is not valid JSON, or is too costly, stays as it is.
func Ordered(raw jsontext.Value) jsontext.Value {
	if count := Count(raw); count.Deepest > MaxDepth || count.Values > MaxValues {
		return raw
	}
	ordered, err := jsontext.AppendFormat(nil, raw, jsontext.ReorderRawObjects(true))
	if err != nil {
		return raw
	}
	return ordered
}

// Size returns about how many bytes raw takes when it is printed: each hidden
// character counts as its escape, and white space between tokens as nothing.
func Size(raw jsontext.Value) int {
	size := -Count(raw).blanks
	for _, r := range string(raw) {
		if r < ' ' || visible(r) {
			size += utf8.RuneLen(r)
		} else {
			size += utf16.RuneLen(r) * len(`\u0000`)
		}
	}
	return size
}

// Text returns s as Indent writes it between the quotes of a string.
func Text(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // the only error is invalid UTF-8, which is replaced
	return escape(string(quoted[1 : len(quoted)-1]))
}

// escape takes encoded JSON, where a line feed can only be layout.
func escape(encoded string) string {
	var b strings.Builder
	b.Grow(len(encoded))
	for _, r := range encoded {
		if r == '\n' || visible(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func visible(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsPrint(r)
	}
	alone := string(r)
	return unicode.IsPrint(r) && r != Open && r != Close && sanitize.RevealLine(alone) == alone
}
