package vault

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

var (
	key  = []byte("a made-up key of the server's")
	anns = Slot{"ann", "tracker", "terms"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(context.Context, Token) (Token, error) {
	return Token{Access: "the-access-token", Refresh: "the-refresh-token"}, nil
}

// filled returns a vault with a token of ann's, and what its file holds.
func filled(t *testing.T) (*Vault, *Folder, string) {
	folder := NewFolder(t.TempDir())
	v := New(folder, key, time.Now)
	_, err := v.Update(t.Context(), anns, save)
	must(t, err)
	stored, err := folder.Get(t.Context(), anns.key())
	must(t, err)
	return v, folder, string(stored)
}

func TestATokenOpensOnlyInItsSlotAndWithItsKey(t *testing.T) {
	v, folder, stored := filled(t)
	if !strings.HasPrefix(stored, "1.") || strings.Contains(stored, "-token") {
		t.Errorf("the file holds %q", stored)
	}
	want := func(v *Vault, slot Slot, access string) {
		t.Helper()
		if got, err := v.Get(t.Context(), slot); err != nil || got.Access != access {
			t.Errorf("%v has %q, %v; want %q", slot, got.Access, err, access)
		}
	}
	want(v, anns, "the-access-token")
	want(New(folder, []byte("another key of the server's"), time.Now), anns, "")
	for _, slot := range []Slot{{"bob", "tracker", "terms"}, {"ann", "wiki", "terms"}, {"ann", "tracker", "other terms"}} {
		must(t, folder.Put(t.Context(), slot.key(), []byte(stored), Life))
		want(v, slot, "")
	}
}

func TestALaterFormatIsNotOverwritten(t *testing.T) {
	v, folder, _ := filled(t)
	must(t, folder.Put(t.Context(), anns.key(), []byte("2.unknown"), Life))
	if _, err := v.Update(t.Context(), anns, save); err == nil {
		t.Error("no error")
	}
}

func TestTheWaitForALockEndsWithItsContext(t *testing.T) {
	v, _, _ := filled(t)
	unlock, err := v.lock(t.Context(), anns)
	must(t, err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	if _, err := v.Update(ctx, anns, save); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTheSweepRemovesOnlyLapsedFiles(t *testing.T) {
	_, folder, stored := filled(t)
	must(t, folder.Put(t.Context(), "00", []byte(stored), Life))
	lapsed := time.Now().Add(-Life - time.Hour)
	must(t, os.Chtimes(folder.path("00"), lapsed, lapsed))
	folder.sweep()
	for name, want := range map[string]string{"00": "", anns.key(): stored} {
		if got, err := folder.Get(t.Context(), name); err != nil || string(got) != want {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}
}
