package service

import (
	"strings"
	"testing"
)

func TestTheNoticeComesFirstOnlyIfTheEndWouldBeCut(t *testing.T) {
	room := instructionsShown - len("\n\n"+untrustedNotice)
	for text, first := range map[string]bool{
		strings.Repeat("あ", room):     false,
		strings.Repeat("a", room+1):   true,
		strings.Repeat("🙂", room/2+1): true,
	} {
		want := text + "\n\n" + untrustedNotice
		if first {
			want = untrustedNotice + "\n\n" + text
		}
		if got := (&Server{Instructions: text}).instructions(); got != want {
			t.Errorf("%.1s…: the notice is at byte %d", text, strings.Index(got, untrustedNotice))
		}
	}
}
