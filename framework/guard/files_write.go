package guard

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// Create writes a new file, and the folders above it. The file appears whole
// or not at all; if the name is taken, the error is fs.ErrExist. A Draft tool
// may create files in the folders that FileOptions.Drafts lists. What a
// server that runs as root makes in a user's folder belongs to that user.
func (f *Files) Create(ctx context.Context, name string, data []byte) error {
	release := f.holdSpelling(name)
	defer release()
	at, err := f.locate(ctx, name, power.Draft)
	if err != nil {
		return err
	}
	forDrafts := slices.ContainsFunc(f.options.Drafts, func(d string) bool {
		return inside(filepath.Join(f.dir, f.asStored(d)), filepath.Dir(at.path()))
	})
	if _, err := power.Require(ctx, power.ToAdd(forDrafts)); err != nil {
		return err
	}
	staged, err := at.stage(data)
	if err != nil {
		return err
	}
	defer staged.discard()
	if _, err := at.writable(staged.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	staged.giveToFolderOwner()
	return staged.publish(ctx, (*os.Root).Link)
}

// Remove deletes a file or an empty folder; of a link, it deletes the link.
// Only a Destroy tool may.
func (f *Files) Remove(ctx context.Context, name string) error {
	at, err := f.locate(ctx, name, power.Delete)
	if err != nil {
		return err
	}
	above, err := f.locate(ctx, filepath.Dir(filepath.Clean(name)), power.Delete)
	if err != nil {
		return err
	}
	at.name = filepath.Join(above.name, filepath.Base(filepath.Clean(f.asStored(name))))
	dir, err := at.parent(false)
	if err != nil {
		return err
	}
	defer dir.Close()
	at.permit.Call.Changed()
	return explain(dir.Remove(filepath.Base(at.name)))
}
