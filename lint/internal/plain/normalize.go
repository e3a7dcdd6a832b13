// Package plain undoes the ways of writing text so that a model reads it and a
// person or a pattern does not, and cuts the result into sentences and tokens.
// Everything here takes time linear in its input.
package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// latinTwin maps letters of other scripts to the Latin letters that they pass for.
var latinTwin = func() map[rune]rune {
	const pairs = "аaвbеeкkмmнhоoрpсcтtуyхxѕsіiјjԁdԛqԝwһhӏlгrпnьbАAВBЕEКKМMНHОOРPСCТTУYХXЅSІIЈJ" +
		"αaεeιiκkνvοoρpτtυuχxγyηnΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧXօoսuոnհhɡgɑaɩiıi" +
		"ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz"
	twins, runes := map[rune]rune{'’': '\'', '‘': '\'', '“': '"', '”': '"'}, []rune(pairs)
	for i := 0; i < len(runes); i += 2 {
		twins[runes[i]] = runes[i+1]
	}
	return twins
}()

// Normalize drops hidden characters and accents, and folds wide, styled and
// look-alike letters to plain ones, and white space to one blank. It keeps letter case.
func Normalize(s string) string {
	if s = fold(s); strings.Contains(s, "  ") || strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return strings.Join(strings.Fields(s), " ")
	}
	return s
}

// dropPhrases drops the two characters that each decompose into a whole Arabic
// phrase, which costs ten times as much and which no rule can read.
var dropPhrases = strings.NewReplacer("\ufdfa", " ", "\ufdfb", " ")

func fold(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	var visible strings.Builder
	at := 0
	for _, span := range sanitize.Hidden(s) {
		visible.WriteString(s[at:span[0]])
		at = span[1]
	}
	visible.WriteString(s[at:])
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if twin, ok := latinTwin[r]; ok {
			return twin
		}
		const voiced, semiVoiced = '\u3099', '\u309a' // these marks are part of a kana
		if r >= utf8.RuneSelf && r != voiced && r != semiVoiced && unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return r
	}, norm.NFKD.String(dropPhrases.Replace(visible.String()))))
}

// LookAlikes returns the spans of words that pass for Latin and are not.
func LookAlikes(s string) [][2]int {
	if isPrintableASCII(s) {
		return nil
	}
	var spans [][2]int
	var start, latin, twins, styled, others int
	for i, r := range s + " " {
		switch {
		case r < utf8.RuneSelf && isLetter(byte(r)):
			latin++
		case r >= 0x1d400 && r <= 0x1d6a3, r >= 'ᴀ' && r <= 'ᴢ', r >= 'Ⓐ' && r <= 'ⓩ':
			styled++
		case unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian):
			// Greek beside Latin is ordinary in science, except for the omicron.
			if latinTwin[r] != 0 && (!unicode.Is(unicode.Greek, r) || unicode.ToLower(r) == 'ο') {
				twins++
			} else {
				others++
			}
		default:
			if latin > 0 && twins > 0 && others == 0 && latin+twins > 2 || styled > 2 {
				spans = append(spans, [2]int{start, i})
			}
			_, size := utf8.DecodeRuneInString(s[i:])
			start, latin, twins, styled, others = i+size, 0, 0, 0, 0
		}
	}
	return spans
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c > '~' || c < ' ' && c != '\n' && c != '\t' {
			return false
		}
	}
	return true
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
