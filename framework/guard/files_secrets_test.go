package guard_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

func TestFilesDenyASecretLoadedAfterStart(t *testing.T) {
	// As in a Kubernetes volume, the name is a link through a link that moves.
	files, dir := folder(t, guard.FileOptions{}, "a.md", "loaded-by-a-relative-name",
		"version-1/rotating-value", "version-2/rotating-value", "..data -> version-1", "current -> ..data/rotating-value")
	ctx := calltest.As(t, effect.Destroy)
	t.Chdir(dir)
	for _, name := range []string{"loaded-by-a-relative-name", "current"} {
		_, err := framework.LoadSecret("file:" + name)
		check(t, err)
	}
	t.Chdir(t.TempDir())
	check(t, os.Remove(filepath.Join(dir, "..data")))
	check(t, os.Symlink("version-2", filepath.Join(dir, "..data")))

	for _, name := range []string{"loaded-by-a-relative-name", "current", "version-1/rotating-value", "version-2/rotating-value"} {
		wantAllRefused(ctx, t, files, name, "file_denied")
	}
	if got := walk(ctx, t, files); got != "a.md version-1 version-2" {
		t.Errorf("listed %q", got)
	}
}

// holding opens a folder whose file "a" holds text.
func holding(t *testing.T, text string) (files *guard.Files, path string) {
	t.Helper()
	files, dir := folder(t, guard.FileOptions{})
	path = filepath.Join(dir, "a")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return files, path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	if string(got) != want {
		t.Errorf("the file holds %.200q, want %.200q", got, want)
	}
}

// These are made up. No other text in the tests has a Z.
var (
	password = "Z9-Z8-Z7-Z6-Z5"
	token    = "ghp_" + strings.Repeat("Z1", 18)
	keyBlock = "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(strings.Repeat("Z2", 32)+"\n", 200) + "-----END PRIVATE KEY-----"
)

func TestNoRangeShowsPartOfASecret(t *testing.T) {
	t.Setenv("LOADED", "Z3 Z4 Z3 Z4 Z")
	loaded, err := framework.LoadSecret("env:LOADED")
	check(t, err)
	ctx := calltest.As(t, effect.Read)
	for _, secret := range []string{"password: " + password, token, token[:9] + "\u200b" + token[9:], keyBlock, loaded.Reveal()} {
		text := "before\n" + secret + "\nafter\n"
		files, _ := holding(t, text)
		step := 1 + len(text)/40
		for start := 0; start < len(text); start += step {
			for end := start + 1; end <= len(text); end += 3 * step {
				part, err := files.ReadRange(ctx, "a", int64(start), int64(end-start))
				check(t, err)
				shown, _ := sanitize.Cleaner{}.Clean(string(part), true)
				if strings.Contains(shown, "Z") || len(part) != end-start {
					t.Fatalf("bytes %d to %d show as %.80q", start, end, shown)
				}
			}
		}
	}
}

func TestRangesThatCutNoSecretAreExact(t *testing.T) {
	var log strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&log, "level=info request=%d path=/orders/%x\n", i, i*7919)
	}
	ctx := calltest.As(t, effect.Read)
	for _, text := range []string{log.String(), string(noise(1, 300_000)), "a\npassword: " + password + "\n" + log.String()} {
		files, _ := holding(t, text)
		var joined []byte
		for len(joined) < len(text) {
			part, err := files.ReadRange(ctx, "a", int64(len(joined)), 30_011)
			check(t, err)
			joined = append(joined, part...)
		}
		if !bytes.Equal(joined, []byte(text)) {
			t.Errorf("%.20q was changed", text)
		}
	}
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestASaveKeepsMaskedSecrets(t *testing.T) {
	line := "password: " + password + "\n"
	for name, c := range map[string]struct{ old, saved, rule string }{
		"dropped":           {"host: a\n" + line, "host: b\n", "file_secret"},
		"emptied":           {keyBlock, "", "file_secret"},
		"changed":           {line, "password: Z1-Z2-Z3-Z4\n", "file_secret"},
		"lengthened":        {line, "password: " + password + "0\n", "file_secret"},
		"unmasked":          {line, "word: " + password + "\n", "file_secret"},
		"one of two lost":   {line + line, line, "file_secret"},
		"one of two shown":  {line + line, line + "word: " + password + "\n", "file_secret"},
		"in a large file":   {strings.Repeat("a line.\n", 1<<20-2) + line, "", "file_secret"},
		"edited around":     {"host: a\n" + line + keyBlock, keyBlock + "\nhost: b\n" + line, ""},
		"renamed, masked":   {"token: " + token + "\n", "github: " + token + "\n", ""},
		"a secret is added": {"host: a\n", line, ""},
		"strings in binary": {"\x00GIT_PUSH_CERT_KEY=%s\x00GIT_PUSH_CERT_STATUS=%c\x00GIT_PUSH_CERT_NONCE=%s\x00", "", ""},
		"binary":            {string(noise(2, 1<<20)), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			files, path := holding(t, c.old)
			want := c.saved
			if c.rule != "" {
				want = c.old
			}
			for _, e := range []effect.Effect{effect.Write, effect.Send} {
				calltest.Want(t, files.Replace(calltest.As(t, e), "a", []byte(c.saved)), c.rule)
				wantContent(t, path, want)
			}
			check(t, files.Replace(calltest.As(t, effect.Destroy), "a", []byte(c.saved)))
		})
	}
}
