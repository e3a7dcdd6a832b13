package sanitize

import (
	"strings"
	"unicode/utf8"
)

// A wordSet holds lower-case words by their length, and finds them in any case without allocating.
type wordSet [][]string

func wordsOf(list string) (set wordSet) {
	for w := range strings.FieldsSeq(list) {
		for len(set) <= len(w) {
			set = append(set, nil)
		}
		set[len(w)] = append(set[len(w)], w)
	}
	return set
}

func (set wordSet) has(word string) bool {
	if word == "" || len(word) >= len(set) {
		return false
	}
	first := toLower(word[0])
	for _, w := range set[len(word)] {
		if w[0] == first && hasPrefixFold(word, w) {
			return true
		}
	}
	return false
}

// lastWord splits off the last word of a name in any style, such as snake_case
// or camelCase. It drops a number and a separator after the word.
func lastWord(text string) (word, before string) {
	const separator = underscore | dash | dot | plusSlash | blank
	end := len(text)
	if separator.at(text, end-1) {
		end--
	}
	end = digit.skipBack(text, end)
	if separator.at(text, end-1) && digit.at(text, end) {
		end--
	}
	start := end
	for start > 0 && (lower.has(text[start-1]) || text[start-1] >= utf8.RuneSelf) {
		start--
	}
	switch {
	case start == end:
		start = upper.skipBack(text, end)
	case upper.at(text, start-1):
		start--
	}
	return text[start:end], text[:start]
}
