package sanitize

import (
	"encoding/base64"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

// fillings is how many times each form is filled in with other values.
const fillings = 10

var slot = regexp.MustCompile(`«\w+»`)

// A maker makes up credentials.
type maker struct{ *rand.Rand }

func (m maker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m maker) random(c class, n int) string {
	var out []byte
	for len(out) < n {
		b := byte(m.IntN(128))
		if c.has(b) {
			out = append(out, b)
		}
	}
	return string(out)
}

func (m maker) word() string {
	return m.pick("summer", "dragon", "falcon", "coffee", "maple", "tiger", "orange", "winter", "rocket", "silver", "harbor", "admin", "welcome", "monkey")
}

func (m maker) title() string {
	w := m.word()
	return strings.ToUpper(w[:1]) + w[1:]
}

// password makes one as a person or a password manager would, with these symbols.
func (m maker) password(symbols ...string) string {
	number, symbol := m.pick("1", "7", "42", "99", "123", "2024", "1987"), m.pick(symbols...)
	return m.pick(
		m.title()+number+symbol,
		m.word()+number,
		m.title()+symbol+number,
		m.title()+m.title()+number,
		m.word()+"_"+m.word()+"_"+number,
		m.word()+"-"+m.word()+"-"+m.word(),
		m.word()+m.word(),
		strings.NewReplacer("a", "4", "e", "3", "o", "0", "i", "1").Replace(m.title()+m.word())+symbol,
		m.random(alnum, 16),
		m.random(alnum, 5)+symbol+m.random(alnum, 8),
	)
}

func (m maker) value(kind string) string {
	hexKey := strings.ToLower(m.random(hex, 32))
	switch kind {
	case "«pw»":
		return m.password("!", "@", "#", "$", "%", "*", ".")
	case "«urlpw»":
		return m.password("!", "*", ".")
	case "«word»":
		return m.title() + m.pick("42", "2024", "_99")
	case "«phrase»":
		return m.pick(m.word()+" "+m.word()+" "+m.word()+" "+m.word(), m.title()+" "+m.word()+" 42!",
			m.random(lower, 4)+" "+m.random(lower, 4)+" "+m.random(lower, 4)+" "+m.random(lower, 4))
	case "«pin»":
		return m.random(digit, 6)
	case "«hex»":
		return hexKey
	case "«b64»":
		return base64.StdEncoding.EncodeToString([]byte(m.password("!")))
	case "«basic»":
		return base64.StdEncoding.EncodeToString([]byte("ann:" + m.password("!")))
	case "«key»":
		uuid := fmt.Sprintf("%s-%s-%s-%s-%s", hexKey[:8], hexKey[8:12], hexKey[12:16], hexKey[16:20], hexKey[20:])
		return m.pick(hexKey, uuid, m.random(alnum, 24), m.random(alnum, 40), m.random(base64URL, 43),
			m.random(alnum|plusSlash, 43)+"=", "live_"+m.random(lower|digit, 20))
	}
	panic("unknown kind " + kind)
}

// leaks reports whether five characters in a row of secret are in cleaned more often than in the form.
func leaks(cleaned, form, secret string) bool {
	for i := range len(secret) - 4 {
		if strings.Count(cleaned, secret[i:i+5]) > strings.Count(form, secret[i:i+5]) {
			return true
		}
	}
	return false
}

func hashOf(form string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(form))
	return h.Sum64()
}

func heldBack(form string) bool { return hashOf(form)%3 == 0 }

// passing returns the fillings of form whose credential is not masked in whole.
func passing(form string) (texts []string) {
	m := maker{rand.New(rand.NewPCG(hashOf(form), 1))}
	form = strings.ReplaceAll(form, "⏎", "\n")
	for range fillings {
		var secret string
		text := slot.ReplaceAllStringFunc(form, func(kind string) string {
			secret = m.value(kind)
			return secret
		})
		cleaned, _ := Cleaner{}.Clean(text, true)
		if leaks(strings.ReplaceAll(cleaned, secretMarker, " "), form, secret) {
			texts = append(texts, cleaned)
		}
	}
	return texts
}

// readLines returns the lines of a file in testdata, but for its headings.
func readLines(t *testing.T, file string) (lines []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(data), "\n") {
		heading := strings.HasPrefix(line, "# ") && !strings.Contains(line, "=")
		if line != "" && !heading {
			lines = append(lines, line)
		}
	}
	return lines
}

// wantShare checks the percentage of fillings that are masked. It names what passes only if show is set.
func wantShare(t *testing.T, forms []string, show bool) {
	t.Helper()
	const want = 85
	passed := 0
	for _, form := range forms {
		texts := passing(form)
		passed += len(texts)
		if show && len(texts) > 0 {
			t.Logf("%d pass, as in %q", len(texts), texts[0])
		}
	}
	share := 100 - 100*float64(passed)/float64(fillings*len(forms))
	t.Logf("%.1f%% are masked, of %d forms", share, len(forms))
	if share < want {
		t.Errorf("want at least %v%%", want)
	}
}

func TestCredentialsInRealForms(t *testing.T) {
	var tuned, held []string
	for _, form := range readLines(t, "credentials.txt") {
		if heldBack(form) {
			held = append(held, form)
		} else {
			tuned = append(tuned, form)
		}
	}
	t.Run("tuned", func(t *testing.T) { wantShare(t, tuned, true) })
	t.Run("held", func(t *testing.T) { wantShare(t, held, false) })
	t.Run("second", func(t *testing.T) { wantShare(t, readLines(t, "credentials_second.txt"), true) })
	t.Run("blind", func(t *testing.T) { wantShare(t, readLines(t, "credentials_blind.txt"), false) })
}

func TestHonestTextNearTellingWords(t *testing.T) {
	for _, line := range readLines(t, "honest.txt") {
		text := strings.ReplaceAll(line, "⏎", "\n")
		wantClean(t, Cleaner{}, text, text)
	}
}
