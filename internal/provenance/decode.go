package provenance

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A form is a text as it stands, or a part of it decoded.
type form struct {
	text    string
	encoded *Span // where that part stands; nil for the text as it is
	windows []fingerprint
}

// maxEncodings is how many encodings may lie over each other.
const maxEncodings = 2

// formsOf returns text, and all that can be decoded from it.
func formsOf(text string) []form {
	all := []form{{text: text}}
	last := all
	for range maxEncodings {
		var next []form
		for _, v := range last {
			for _, decoded := range decode(v.text) {
				if v.encoded != nil {
					decoded.encoded = v.encoded
				}
				next = append(next, decoded)
			}
		}
		all, last = append(all, next...), next
	}
	return all
}

var (
	// A run may be wrapped over lines, or cut into groups or the labels of a host.
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/_-]{12,}(?:[\s.]{1,8}[A-Za-z0-9+/_-]{4,})*`)
	hexRun    = regexp.MustCompile(`(?:[[:xdigit:]][\s.:-]{0,2}){20,}`)
	urlRun    = regexp.MustCompile(`\S*(?:%[[:xdigit:]]{2}|\+)\S*`)
	escape    = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	separator = regexp.MustCompile(`[\s.:]+`)

	standardAlphabet = strings.NewReplacer("-", "+", "_", "/").Replace
)

// decode undoes one encoding in each part of text that may have one. A run can
// start with letters that are no part of it, so each alignment is tried.
func decode(text string) (found []form) {
	each := func(runs *regexp.Regexp, decodings func(run string) []string) {
		for _, at := range runs.FindAllStringIndex(text, -1) {
			for _, decoded := range decodings(text[at[0]:at[1]]) {
				if decoded = readable(decoded); decoded != "" {
					found = append(found, form{text: decoded, encoded: &Span{at[0], at[1]}})
				}
			}
		}
	}
	each(base64Run, func(run string) (all []string) {
		run = standardAlphabet(separator.ReplaceAllString(run, ""))
		for skip := range 4 {
			decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:]) // what comes before a fault is kept
			all = append(all, string(decoded))
		}
		return all
	})
	each(hexRun, func(run string) (all []string) {
		run = ungroup(separator.ReplaceAllString(run, ""))
		for skip := range 2 {
			decoded, _ := hex.DecodeString(run[skip:])
			all = append(all, string(decoded))
		}
		return all
	})
	each(urlRun, func(run string) []string {
		unescape := func(s string) string {
			return escape.ReplaceAllStringFunc(s, func(code string) string {
				b, _ := hex.DecodeString(code[1:])
				return string(b)
			})
		}
		return []string{unescape(strings.ReplaceAll(run, "+", " ")), unescape(run)}
	})
	return found
}

// readable returns the stretches of decoded that are text, and drops the noise
// that comes of decoding what was not encoded.
func readable(decoded string) string {
	isNoise := func(r rune) bool { return r == utf8.RuneError || r < ' ' && r != '\n' && r != '\r' && r != '\t' }
	var text strings.Builder
	for stretch := range strings.FieldsFuncSeq(decoded, isNoise) {
		if len(stretch) >= longNumber {
			text.WriteString(stretch + "\n")
		}
	}
	return text.String()
}
