package sanitize

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWideSearchesAgreeWithPlainOnes(t *testing.T) {
	parts := []string{" ", "0", "9", "/", ":", "a", "abcdefgh", "!", "~", "\x7f", "\x1f", "\x00", "\x80", "\xa1", "\xff"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text strings.Builder
		for range rng.IntN(30) {
			text.WriteString(parts[rng.IntN(1+rng.IntN(len(parts)))])
		}
		s := text.String()
		if got, want := nextDigit(s, 0), strings.IndexAny(s+"0", "0123456789"); got != want {
			t.Fatalf("nextDigit(%q) = %d, want %d", s, got, want)
		}
		if got, want := skipPrintable(s, 0), strings.IndexFunc(s+"\x00", func(r rune) bool { return r < ' ' || r > '~' }); got != want {
			t.Fatalf("skipPrintable(%q) = %d, want %d", s, got, want)
		}
		want := 0
		for want < len(s) && graphic.skip(s, want) < want+minToken {
			want++
		}
		if start, end := graphic.nextRun(s, 0, minToken); start != want || end != graphic.skip(s, want) {
			t.Fatalf("nextRun(%q) = %d, %d, want it to start at %d", s, start, end, want)
		}
	}
}
