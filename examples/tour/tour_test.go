package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryGuardHolds(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"⟦no-secret⟧", "What was decided", "Goes to: orders@bakery.example", "Mails in the outbox: 1", "Every guard held"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestTheTourFailsWithoutAGuard(t *testing.T) {
	for want, config := range map[string]string{
		"before anyone is asked": "[tools.send_reply]\ndestinations = ['@thief.example']",
		"how long to wait":       "[tools.search_tickets]\nrate = '1000/s'",
		"unknown key":            "nonsense = true", // the desk does not start
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := run(t.Context(), &out, "--config", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v\n%s", want, err, &out)
		}
	}
}
