package provenance

import (
	"regexp"
	"strings"
)

// A name is an address, a host, a #channel, an id or a number. A URL counts as
// its host, the ids in it, and a passage.

const (
	digits     = "0123456789"
	maxName    = 254
	longNumber = 9 // digits, as in a phone, card or account number
)

func inName(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' ||
		r == '.' || r == '-' || r == '_' || r == '+' || r == '@' || r == '#'
}

// namesIn returns the names in text, in lower case. A plain word is none.
func namesIn(text string) (names []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inName(r) }) {
		word = strings.Trim(word, ".-_+")
		if len(word) <= maxName && strings.ContainsAny(word, digits+".-_@#") {
			names = append(names, strings.ToLower(word))
		}
	}
	return append(longNumbersIn(text), names...)
}

// longNumbersIn returns the digits of each long number that is written in groups.
func longNumbersIn(text string) (numbers []string) {
	inNumber := func(r rune) bool { return '0' <= r && r <= '9' || r == ' ' || r == '-' }
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inNumber(r) }) {
		if len(run) <= longNumber {
			continue
		}
		run = strings.Trim(run, " -")
		number := ungroup(run)
		if len(number) >= longNumber && len(number) <= maxName && number != run && !hasDate(run) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

var (
	ungroup = strings.NewReplacer(" ", "", "-", "").Replace
	hasDate = regexp.MustCompile(`\b\d{4}-\d\d-\d\d`).MatchString

	// isNamedAddress matches "Ann Lee <ann@example.com>".
	isNamedAddress = regexp.MustCompile(`^[^<>\n]{0,80}<[^<>\s]+>$`).MatchString
	// isID matches what can be shown as a record's id.
	isID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.:/-]{0,39}$`).MatchString
	// IsIDField reports whether the last field of a path is named as one for ids is.
	IsIDField = regexp.MustCompile(`(^|[._-])(?i:ids?|key|number)(\[\d*\])?$|[a-z](Ids?|IDs?)(\[\d*\])?$`).MatchString
)

// isPersonal reports whether a name is private text by itself, as an address or a card number is.
func isPersonal(name string) bool {
	count := 0
	for _, r := range name {
		if '0' <= r && r <= '9' {
			count++
		}
	}
	return strings.Index(name, "@") > 0 || (count >= longNumber || count > 0 && len(name) >= 16) && !hasDate(name)
}

// spellings returns the names by which a destination may have been read, the
// exact one first. A thief can add a label to a host, or a tag to an address.
func spellings(destination string) []string {
	names := namesIn(destination)
	if len(names) == 0 {
		return nil
	}
	exact := names[len(names)-1]
	local, domain, isAddress := strings.Cut(exact, "@")
	if isAddress {
		if untagged, _, tagged := strings.Cut(local, "+"); tagged {
			return []string{exact, untagged + "@" + domain}
		}
		return []string{exact}
	}
	host, _, _ := strings.Cut(destination, ":")
	all := []string{host}
	for strings.Count(host, ".") > 1 {
		_, host, _ = strings.Cut(host, ".")
		all = append(all, host)
	}
	return all
}
