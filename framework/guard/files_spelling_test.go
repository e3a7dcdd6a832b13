package guard_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

func TestANameIsFoundHoweverItsAccentsAreStored(t *testing.T) {
	for stored, typed := range map[norm.Form]norm.Form{norm.NFD: norm.NFC, norm.NFC: norm.NFD} {
		name := typed.String("été/Résumé.md")
		files, dir := folder(t, guard.FileOptions{Drafts: []string{typed.String("été")}}, stored.String(name))
		ctx := calltest.As(t, effect.Destroy)
		_, err := files.Read(ctx, name)
		check(t, err)
		if err := files.Create(ctx, name, nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("making a twin gave %v", err)
		}
		check(t, files.Replace(ctx, name, []byte("new")))
		check(t, files.Create(calltest.As(t, effect.Draft), typed.String("été/draft.md"), nil))
		check(t, files.Remove(ctx, name))
		left, err := os.ReadDir(filepath.Join(dir, stored.String("été")))
		if len(left) != 1 || left[0].Name() != "draft.md" {
			t.Errorf("left %v, %v", left, err)
		}
	}
}
