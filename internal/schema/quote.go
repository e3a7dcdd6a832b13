package schema

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	quoted, err := jsontext.AppendQuote(dst, s)
	if err != nil { // s is not valid UTF-8
		quoted, _ = jsontext.AppendQuote(dst, validText(s))
	}
	return quoted
}

// content returns the content of a valid JSON string, in raw's memory if it has no escape.
func content(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	return []byte(unquote(raw))
}

// unquote returns the content of a JSON string that jsontext has found valid.
// jsontext.AppendUnquote checks every byte again and needs a second copy, which
// was measured to add a fifth to the CPU of a call with 256 KiB of arguments.
func unquote(raw []byte) string {
	rest := raw[1 : len(raw)-1]
	var out strings.Builder
	out.Grow(len(rest))
	for {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			out.Write(rest)
			return out.String()
		}
		out.Write(rest[:i])
		rest = rest[i:]
		if rest[1] != 'u' {
			out.WriteByte(unescaped[rest[1]])
			rest = rest[2:]
			continue
		}
		r := codeUnit(rest)
		rest = rest[6:]
		if utf16.IsSurrogate(r) {
			r, rest = utf16.DecodeRune(r, codeUnit(rest)), rest[6:]
		}
		out.WriteRune(r)
	}
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// codeUnit reads the valid \uXXXX that starts escape.
func codeUnit(escape []byte) rune {
	var b [2]byte
	_, _ = hex.Decode(b[:], escape[2:6])
	return rune(b[0])<<8 | rune(b[1])
}

func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// quotedPrefix returns how many bytes of the valid text s fit in a JSON string
// of at most limit bytes, and the size of that string.
func quotedPrefix(s string, limit int) (n, size int) {
	size = len(`""`)
	for n < len(s) && size+quotedLen(s[n]) <= limit {
		size += quotedLen(s[n])
		n++
	}
	return n, size
}

// quotedLen returns how many bytes [AppendString] writes for b.
func quotedLen(b byte) int {
	switch {
	case b >= ' ' && b != '"' && b != '\\':
		return 1
	case strings.IndexByte("\"\\\b\f\n\r\t", b) >= 0:
		return len(`\n`)
	}
	return len(`\u0000`)
}
