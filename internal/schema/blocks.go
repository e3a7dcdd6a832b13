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
// The strings of any JSON in the texts are cleaned by their values, as those of a
// typed result are: their escapes would hide a tag or split a secret.
func AppendUntrusted(dst []byte, source string, blocks []string, c sanitize.Cleaner, limit int) []byte {
	e := encoder{buf: appendOpening(dst, source), start: len(dst), cleaner: c, limit: limit, inside: true}
	cleaned := make([]string, len(blocks))
	for i, block := range blocks {
		cleaned[i] = e.cleanQuoted(block, maxQuoting)
	}
	e.prose(strings.Join(cleaned, "\n"))
	e.closeWrapper(0)
	e.limit = max(limit, e.sizeAt(shortestCut))
	e.fit()
	return e.buf
}

// maxQuoting is how deep JSON may stand inside the strings of other JSON.
const maxQuoting = 8

// cleanQuoted cleans each stretch between two quotes as a JSON string, if it is
// one. The text need not be JSON as a whole, and what needs no change stays as it is.
func (e *encoder) cleanQuoted(text string, depth int) string {
	var out strings.Builder
	copied, opening := 0, -1
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		if text[i] != '"' {
			continue
		}
		if opening >= 0 {
			if content, changed := e.cleanLiteral(text[opening:i+1], depth); changed {
				out.WriteString(text[copied : opening+1])
				out.Write(content)
				copied = i
			}
		}
		opening = i
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// cleanLiteral returns what is to stand between the quotes of a JSON string, if that has to change.
func (e *encoder) cleanLiteral(literal string, depth int) (content []byte, changed bool) {
	value := literal[1 : len(literal)-1]
	cleaned := e.maskBase64(value)
	if strings.Contains(value, `\`) {
		unquoted, err := jsontext.AppendUnquote(nil, literal)
		if err != nil && !jsontext.Value(literal).IsValid(jsontext.AllowInvalidUTF8(true)) {
			return nil, false
		}
		value = string(unquoted)
		cleaned = sanitize.Cut(value, 0)
		if depth > 0 {
			cleaned = e.clean(e.cleanQuoted(value, depth-1))
		}
	}
	if cleaned == value {
		return nil, false
	}
	quoted := AppendString(nil, cleaned)
	return quoted[1 : len(quoted)-1], true
}
