package sanitize

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

const exactValue = "made-up/value 1"

// fragments are the pieces that the scanners react to.
var fragments = []string{
	"a", "Z9", " ", "\n", "\r", "!", "[", "]", "(", ")", "](u)", "]:", "\\", "`", "<", ">", "=", ":", "\"", "'", "@", ".", "-", "&", "#", "://", "@tcp(",
	"<img", " src=", "<style", "<svg", " style=", "url(", "password", "</pwd>", " --pwd ", "Cookie: ", "**", ";", "ä", " is ", "：", "“", "</b>", " -u ", "_KEY", "token", "Authorization: ", "Bearer ", "eyJ", "sk-", "-----BEGIN PRIVATE" + " KEY-----", "-----END ",
	"value", "name", "${", ":-", "{", "}", "|", " |\n", "- ", " -p", "mysql", " by ", " for ", ",", "login(", "<![CDATA[", "]]>", "</value>", ":5432:", "Hunter22!", "/", "%",
	"\x1b", "\x1b[", "\x1b]", "\a", "\u009b", "\x00", "\xff", "\xe2\x80", "\u200b", "\u200c", "\u200d", "\u200f", "\u202e", "\ufe0f", "\ufeff", "\u20e3", "\u180e", "\U000E0100",
	"葛", "م", "ก", "ᠮ", "👩", "🏴", flagTags[0], markerOpen, markerClose, secretMarker, cutMarker,
	awsKey, githubToken, githubToken[:20], githubToken[20:], exactValue, exactValue[:7], exactValue[7:], madeUp(alnum, 40),
}

var (
	liveImage = regexp.MustCompile(`(?i)!\[[^\[\]]*\]\(|<img\s+src=`)
	revealed  = regexp.MustCompile(`⟦(\\[^⟧]+)⟧`)
	fuzzed    = Cleaner{Extra: []*Secrets{NewSecrets(exactValue)}}
)

// checkProperties holds every function of the package to its contract on s.
func checkProperties(t *testing.T, s string, limit int) {
	t.Helper()
	out, changes := fuzzed.Clean(s, true)
	if (changes == 0) != (out == s) || changes != 0 && !HasMarker(out) {
		t.Fatalf("Clean(%q) = %q, but reports %v", s, out, changes.Names())
	}
	if again, more := fuzzed.Clean(out, true); again != out || more != 0 {
		t.Fatalf("Clean(%q) = %q, and then %q", s, out, again)
	}
	cut := Cut(out, limit)
	if len(cut) > max(limit, len(cutMarker)) || cut != out && !HasMarker(cut) || !strings.HasPrefix(out, strings.TrimSuffix(cut, cutMarker)) {
		t.Fatalf("Cut(%q, %d) = %q", out, limit, cut)
	}
	for _, text := range []string{out, cut} {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\u009b\u202e") || liveImage.MatchString(text) ||
			strings.Contains(strings.Map(dropInvisible, text), exactValue) {
			t.Fatalf("%q became %q", s, text)
		}
	}
	at := 0
	for _, span := range Hidden(s) {
		if span[0] < at || span[1] <= span[0] || span[1] > len(s) || changes&(HiddenText|Escape) == 0 {
			t.Fatalf("Hidden(%q) = %v", s, Hidden(s))
		}
		at = span[1]
	}
	for _, shown := range []string{Reveal(s), RevealLine(s)} {
		back := revealed.ReplaceAllStringFunc(shown, func(m string) string {
			text, err := strconv.Unquote(`"` + m[len(markerOpen):len(m)-len(markerClose)] + `"`)
			if err != nil {
				t.Fatalf("%q is revealed as %q: %v", s, shown, err)
			}
			return text
		})
		if back != s || !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x00\x1b\r\u009b\u200f\u202e\u2028") {
			t.Fatalf("%q is revealed as %q", s, shown)
		}
	}
}

func dropInvisible(r rune) rune {
	if invisible(r) {
		return -1
	}
	return r
}

func TestProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var s strings.Builder
		for range rng.IntN(14) {
			s.WriteString(fragments[rng.IntN(len(fragments))])
		}
		checkProperties(t, s.String(), rng.IntN(80))
	}
}

// FuzzClean tries its input as text, and as a list of fragments to join.
func FuzzClean(f *testing.F) {
	for _, s := range slices.Concat(honest, fragments) {
		f.Add(s, 20)
	}
	f.Fuzz(func(t *testing.T, s string, limit int) {
		checkProperties(t, s, limit)
		var joined strings.Builder
		for _, b := range []byte(s[:min(len(s), 40)]) {
			joined.WriteString(fragments[int(b)%len(fragments)])
		}
		checkProperties(t, joined.String(), limit)
	})
}
