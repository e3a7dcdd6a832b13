package guard_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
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
