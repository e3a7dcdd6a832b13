package download

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// byteOrderMark starts a CSV file. Excel reads one without it in a legacy encoding.
	byteOrderMark = "\uFEFF"

	// formulaStarts has the four signs, their full-width and small forms, and the minus sign.
	formulaStarts = "=+-@＝＋－＠﹦﹢﹣﹫−"

	// cellBreaks end a cell, quoted or not, where a spreadsheet expects another
	// separator than the comma. What follows one is a cell of its own there.
	cellBreaks = ";\t\r\n"
)

var (
	// isNumber matches what a spreadsheet keeps as it is. A leading plus is left out:
	// it is a phone number more often than a sign.
	isNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]+)?$`).MatchString
	// likeNumber also matches the codes that it would round, or strip of their zeros.
	likeNumber = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?([eE][0-9]+)?$`).MatchString
)

// appendCell appends a number as it is, and all else as quoted text. An
// apostrophe goes before whatever a spreadsheet could take for a formula, or would change.
func appendCell(dst []byte, cell string) []byte {
	if isNumber(cell) {
		return append(dst, cell...)
	}
	dst = append(dst, '"')
	if strings.IndexAny(cell, "\t\r\n") == 0 || likeNumber(cell) {
		dst = append(dst, '\'')
	}
	for cell != "" {
		end := strings.IndexAny(cell, cellBreaks) + 1
		if end == 0 {
			end = len(cell)
		}
		if startsFormula(cell[:end]) {
			dst = append(dst, '\'')
		}
		dst = append(dst, strings.ReplaceAll(cell[:end], `"`, `""`)...)
		cell = cell[end:]
	}
	return append(dst, '"')
}

// startsFormula looks past what an import may trim: spaces, quotes and characters that do not show.
func startsFormula(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r)
	})
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(formulaStarts, first)
}
