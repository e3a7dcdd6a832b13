package provenance

import (
	"iter"
	"regexp"
	"strings"
)

// A name is an address, a host, a #channel, an id or a number. A URL counts as
// its host, the ids in it, and a passage.

const (
	digits     = "0123456789"
	nameSigns  = digits + ".-_@#" // of which a name has at least one
	maxName    = 254
	longNumber = 9 // digits, as in a phone, card or account number
)

// A byteSet says of each byte whether it is in the set.
type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

var (
	inName   = setOf("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+" + nameSigns)
	isSign   = setOf(nameSigns)
	inNumber = setOf(digits + " -")
	isDigit  = setOf(digits)
)

// runsWith yields each longest run of bytes in the set that has a byte of needed, which is part of that set.
func runsWith(text string, needed, set *byteSet) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			if !needed[text[i]] {
				continue
			}
			start := i
			for start > 0 && set[text[start-1]] {
				start--
			}
			for i < len(text) && set[text[i]] {
				i++
			}
			if !yield(text[start:i]) {
				return
			}
		}
	}
}

// namesIn returns the names in text, in lower case. A plain word is none.
func namesIn(text string) []string {
	names := longNumbersIn(text)
	for word := range runsWith(text, isSign, inName) {
		word = strings.Trim(word, ".-_+")
		if _, id, numbered := strings.Cut(word, "#"); numbered && isName(id) { // as in "order #4711"
			names = append(names, strings.ToLower(id))
		}
		if isName(word) {
			names = append(names, strings.ToLower(word))
		}
	}
	return names
}

func isName(word string) bool { return len(word) <= maxName && strings.ContainsAny(word, nameSigns) }

// longNumbersIn returns the digits of each long number that is written in groups.
func longNumbersIn(text string) (numbers []string) {
	for run := range runsWith(text, isDigit, inNumber) {
		run = strings.Trim(run, " -")
		if len(run) <= longNumber {
			continue
		}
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

	isPlainWord = regexp.MustCompile(`^[A-Za-z_]{1,32}$`).MatchString

	namedAddress = regexp.MustCompile(`^(?:[^<>\s:]{1,24} +){0,4}<([^<>\s]+)>$`)
	fromHeader   = regexp.MustCompile(`^(?:[\w-]+:.*\n){0,10}?(?i:from): *(?:[^<>\n]{0,80}<)?([^<>\s]+)>?\r?\n`)
)

// isOneWord goes by ASCII, as other scripts write whole sentences without a space.
func isOneWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// valuesIn returns the address of "Ann Lee <ann@example.com>". In a text that is
// a whole result, it also returns that of a From header at its top.
func valuesIn(text string, whole bool) []string {
	if !strings.Contains(text, "@") {
		return nil
	}
	m := namedAddress.FindStringSubmatch(text)
	if m == nil && whole {
		m = fromHeader.FindStringSubmatch(text)
	}
	if m == nil {
		return nil
	}
	return namesIn(m[1])
}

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
