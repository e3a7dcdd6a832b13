package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// A stagedFile is new content in a hidden file beside its target. It gets the
// target's name in one step, so nobody sees it half written.
type stagedFile struct {
	dir          *os.Root
	file         *os.File
	name, target string
}

// stage writes data to the disk, and makes the folders above at. The caller must discard the result.
func (at location) stage(data []byte) (*stagedFile, error) {
	if int64(len(data)) > at.files.options.MaxBytes {
		return nil, errFileSize
	}
	dir, err := at.parent(true)
	if err != nil {
		return nil, err
	}
	s := &stagedFile{dir: dir, name: ".masugata-" + rand.Text(), target: filepath.Base(at.name)}
	s.file, err = dir.OpenFile(s.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		_ = dir.Close()
		return nil, explain(err)
	}
	_, err = s.file.Write(data)
	if err := errors.Join(err, s.file.Sync()); err != nil {
		s.discard()
		return nil, err
	}
	return s, nil
}

// giveToFolderOwner is for a file that is new.
func (s *stagedFile) giveToFolderOwner() { inheritOwner(s.dir, s.file) }

var errAttributes = refuse("file_denied", "The server cannot keep the file's owner, group or access rules, so it left the file as it is. "+
	"The user can make the change.")

// copyAttributes is for a file that replaces old. The mode comes last, since
// a change of owner or of access rules changes it too.
func (s *stagedFile) copyAttributes(old *os.File, info fs.FileInfo) error {
	if err := errors.Join(copyOwner(s.file, info), copyExtendedAttributes(s.file, old)); err != nil {
		return fmt.Errorf("%w: %w", errAttributes, err)
	}
	return s.file.Chmod(info.Mode())
}

// publish has move give the file its name, unless the call has ended meanwhile.
func (s *stagedFile) publish(ctx context.Context, move func(dir *os.Root, from, to string) error) error {
	if err := s.file.Close(); err != nil {
		return err
	}
	p, err := power.Require(ctx, power.Draft)
	if err != nil {
		return err
	}
	p.Call.Changed()
	return move(s.dir, s.name, s.target)
}

// discard removes the hidden name, which is already gone after a rename.
func (s *stagedFile) discard() {
	_ = s.file.Close()
	_ = s.dir.Remove(s.name)
	_ = s.dir.Close()
}
