package sqlite

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

var errDropsSecret = &permit.Refusal{
	Rule:   "effect",
	Reason: "The new text leaves out a secret that the stored text holds, which you were shown masked. Edit only another passage, or ask the user to make the change.",
}

// keepSecrets refuses an update that saves an edited text without a secret
// that was in it. The model saw that secret masked, and cannot have meant to lose it.
func keepSecrets(row sqlite3.PreUpdateData) error {
	for column := range row.Count() {
		if dropsSecret(text(row.Old(column)), text(row.New(column))) {
			return errDropsSecret
		}
	}
	return nil
}

// text returns "" for a column that holds something else, or is not stored.
func text(value sqlite3.Value, err error) string {
	if err != nil || value.Type() != sqlite3.TEXT {
		return ""
	}
	return value.Text()
}

func dropsSecret(before, after string) bool {
	if before == after || !isEdit(before, after) {
		return false
	}
	var cleaner sanitize.Cleaner
	secrets := cleaner.Secrets(before)
	if len(secrets) == 0 || len(cleaner.Secrets(after)) >= len(secrets) { // kept, or changed for new ones
		return false
	}
	return slices.ContainsFunc(secrets, func(secret string) bool { return !strings.Contains(after, secret) })
}

// isEdit tells an edited text, which shares half of the words of the shorter
// version, from a value that is cleared or replaced whole.
func isEdit(before, after string) bool {
	old, saved := words(before), words(after)
	shared := 0
	for word := range saved {
		if old[word] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= min(len(old), len(saved))
}

func words(s string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		set[word] = true
	}
	return set
}
