package guard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

var (
	errChanged    = refuse("file_changed", "The file has just been changed by someone else. Read it again.")
	errOverwrites = refuse("effect", "This tool may only add, and the new content does not keep every line of the file.")
	errReadOnly   = refuse("file_denied", "The file is marked read-only.")
	errSetID      = refuse("file_denied", "The file is a program that runs with the rights of its owner or group.")
)

// Replace writes a file whether or not it exists, and keeps its owner, group,
// permissions and extended attributes. Readers see the old content or the new,
// never a mix.
//
// Only a Destroy tool may drop, change or unmask a secret that output masking
// hides in the file. An Additive tool may only append, or insert whole lines.
func (f *Files) Replace(ctx context.Context, name string, data []byte) error {
	return f.replace(ctx, name, data, func(*io.SectionReader) error { return nil })
}

// Swap is Replace for an edit: it refuses unless the file still holds old, so
// that it does not write over what someone else has saved since it was read.
func (f *Files) Swap(ctx context.Context, name string, old, data []byte) error {
	return f.replace(ctx, name, data, func(current *io.SectionReader) error {
		if current == nil || current.Size() != int64(len(old)) {
			return errChanged
		}
		content, err := readAll(current)
		if err == nil && !bytes.Equal(content, old) {
			return errChanged
		}
		return err
	})
}

// A precondition judges what a file holds before it is replaced. It gets nil for a file that is missing.
type precondition func(current *io.SectionReader) error

func (f *Files) replace(ctx context.Context, name string, data []byte, expect precondition) error {
	release := f.holdSpelling(name)
	defer release()
	at, err := f.locate(ctx, name, power.Add)
	if err != nil {
		return err
	}
	staged, err := at.stage(data)
	if err != nil {
		return err
	}
	defer staged.discard()

	f.replacing.Lock()
	defer f.replacing.Unlock()
	old, err := at.writable(staged.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		staged.giveToFolderOwner()
		err = expect(nil)
	case err == nil:
		err = at.takeOver(ctx, staged, old, data, expect)
	}
	if err != nil {
		return err
	}
	// What was judged must still be there: another program may have saved meanwhile.
	now, _ := staged.dir.Lstat(filepath.Base(at.name))
	if !sameVersion(old, now) {
		return errChanged
	}
	return staged.publish(ctx, (*os.Root).Rename)
}

// writable describes the file at at, if it is one that may be written over.
func (at location) writable(dir *os.Root) (fs.FileInfo, error) {
	info, err := at.lstat(dir, filepath.Base(at.name))
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errNotFile
	case info.Mode()&0o200 == 0: // a rename would not ask
		return nil, errReadOnly
	case info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 && info.Mode()&0o111 != 0:
		return nil, errSetID
	}
	return info, nil
}

// takeOver checks that data may take the place of the file that judged
// describes, and gives staged that file's attributes.
func (at location) takeOver(ctx context.Context, staged *stagedFile, judged fs.FileInfo, data []byte, expect precondition) error {
	old, info, err := openSame(staged.dir, staged.target, judged)
	if errors.Is(err, errSwapped) {
		return errChanged
	}
	if err != nil {
		return err
	}
	defer old.Close()
	content := io.NewSectionReader(old, 0, info.Size())
	if err := expect(content); err != nil {
		return err
	}
	level := power.Granted(at.permit)
	if level < power.Write {
		if err := keepsLines(content, data); err != nil {
			return err
		}
	}
	if level < power.Delete {
		pieceSize := max(at.files.options.MaxBytes, defaultMaxBytes)
		if err := keepsSecrets(ctx, cleanerFor(at.permit), content, pieceSize, data); err != nil {
			return err
		}
	}
	return staged.copyAttributes(old, info)
}

// keepsLines refuses unless data has the lines of old, in their order. A last
// line with no line break may go on.
func keepsLines(old *io.SectionReader, data []byte) error {
	if old.Size() > int64(len(data)) {
		return errOverwrites
	}
	missing, err := readAll(old)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(data) {
		n := min(len(line), len(missing))
		if bytes.Equal(line[:n], missing[:n]) {
			missing = missing[n:]
		}
	}
	if len(missing) > 0 {
		return errOverwrites
	}
	return nil
}

// readAll returns all of r, and leaves its position alone.
func readAll(r *io.SectionReader) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(r, 0, r.Size()))
}

// sameVersion reports whether two looks at a name saw no change. nil stands for a missing file.
func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
