package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A name is judged in two steps. locate resolves its links and judges where it
// leads. Then it is opened one folder at a time, following no link, so that
// what is opened is what was judged even if the folder changes meanwhile.

var (
	errOutside   = refuse("file_outside", "The path is not a relative path that stays inside the server's folder.")
	errDenied    = refuse("file_denied", "The path is hidden, or may hold credentials or the server's own settings.")
	errNotFile   = refuse("file_kind", "The path is not an ordinary file.")
	errNotFolder = refuse("file_kind", "The path is not a folder.")
	errHardLink  = refuse("file_denied", "The file has a second name (a hard link), which may be one that is denied.")
)

const maxPath = 1024

// A location is a name that has been judged.
type location struct {
	files     *Files
	name      string // relative, with no links
	permit    *permit.Permit
	protected protected
}

func (f *Files) locate(ctx context.Context, name string, need power.Level) (location, error) {
	p, err := power.Require(ctx, need)
	switch {
	case err != nil:
		return location{}, err
	case f.root == nil:
		return location{}, errNotOpen
	case len(name) > maxPath:
		return location{}, tooLarge("The path is longer than 1,024 bytes.")
	case !filepath.IsLocal(name) || strings.ContainsRune(name, 0):
		return location{}, errOutside
	case deniedPath(filepath.Clean(name)):
		return location{}, errDenied
	}
	target, err := realPath(filepath.Join(f.dir, f.asStored(name)))
	if err != nil {
		return location{}, err
	}
	name, err = filepath.Rel(f.dir, target)
	if err != nil || !filepath.IsLocal(name) {
		return location{}, errOutside
	}
	own, err := newProtected(p, f.dir)
	if err != nil {
		return location{}, err
	}
	if deniedPath(name) || own.hasPath(target) {
		return location{}, errDenied
	}
	return location{f, name, p, own}, nil
}

// realPath makes name absolute, and resolves the links in as much of it as it can.
func realPath(name string) (string, error) {
	head, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	for tail := ""; ; head, tail = filepath.Dir(head), filepath.Join(filepath.Base(head), tail) {
		resolved, err := filepath.EvalSymlinks(head)
		if err == nil || head == filepath.Dir(head) {
			return filepath.Join(resolved, tail), err
		}
	}
}

// inside reports whether name is dir or lies under it.
func inside(dir, name string) bool {
	const sep = string(filepath.Separator)
	return strings.HasPrefix(name+sep, strings.TrimSuffix(dir, sep)+sep)
}

func (at location) path() string { return filepath.Join(at.files.dir, at.name) }

// shows reports whether a listing of at includes child.
func (at location) shows(child fs.FileInfo) bool {
	return !deniedPath(child.Name()) && at.judge(child) == nil
}

func (at location) judge(info fs.FileInfo) error {
	switch {
	case info.Mode()&fs.ModeSymlink != 0: // dangling, a loop, or made since locate
		return errOutside
	case !info.IsDir() && !info.Mode().IsRegular():
		return errNotFile
	case slices.ContainsFunc(at.protected.files, func(own fs.FileInfo) bool { return os.SameFile(own, info) }):
		return errDenied
	}
	return nil
}

func (at location) lstat(dir *os.Root, name string) (fs.FileInfo, error) {
	info, err := dir.Lstat(name)
	if err != nil {
		return nil, explain(err)
	}
	return info, at.judge(info)
}

// explain words for the model what the OS says of a name.
func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENAMETOOLONG):
		return tooLarge("A name in the path is longer than the file system allows.")
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: %w", refuse("file_denied", "The operating system does not let the server do that to the path."), err)
	}
	return notFound(err, fs.ErrNotExist)
}

// parent opens the folder that holds at.
func (at location) parent(create bool) (*os.Root, error) {
	dir, err := at.files.root.OpenRoot(".")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(filepath.Dir(at.name), string(filepath.Separator)) {
		next, err := at.enter(dir, name, create)
		_ = dir.Close()
		if err != nil {
			return nil, err
		}
		dir = next
	}
	return dir, nil
}

var errSwapped = errors.New("guard: the path changed while it was being opened")

func (at location) enter(dir *os.Root, name string, create bool) (*os.Root, error) {
	if create {
		if err := at.makeFolder(dir, name); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	judged, err := at.lstat(dir, name)
	if err != nil {
		return nil, err
	}
	if !judged.IsDir() {
		return nil, errNotFolder
	}
	return enterSame(dir, name, judged)
}

func (at location) makeFolder(dir *os.Root, name string) error {
	if err := dir.Mkdir(name, 0o700); err != nil {
		return explain(err)
	}
	at.permit.Call.Changed() // the folder stays, even if the file is refused
	judged, err := at.lstat(dir, name)
	if err != nil {
		return err
	}
	if !judged.IsDir() {
		return errNotFolder
	}
	made, _, err := openSame(dir, name, judged)
	if err != nil {
		return err
	}
	inheritOwner(dir, made)
	return made.Close()
}

// enterSame opens a folder only if it is still the one that was judged.
func enterSame(dir *os.Root, name string, judged fs.FileInfo) (*os.Root, error) {
	next, err := dir.OpenRoot(name)
	if err != nil {
		return nil, explain(err)
	}
	if opened, err := next.Stat("."); err != nil || !os.SameFile(judged, opened) {
		_ = next.Close()
		return nil, errSwapped
	}
	return next, nil
}

// open opens a file or folder for reading.
func (at location) open() (file *os.File, info fs.FileInfo, err error) {
	dir, err := at.parent(false)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	// An atomic replace between the look and the open is honest, so look again.
	for range 100 {
		file, info, err = at.openIn(dir)
		if !errors.Is(err, errSwapped) {
			break
		}
	}
	if err == nil {
		at.permit.Call.Saw(true, true)
	}
	return file, info, err
}

func (at location) openIn(dir *os.Root) (*os.File, fs.FileInfo, error) {
	name := filepath.Base(at.name)
	judged, err := at.lstat(dir, name)
	if err != nil {
		return nil, nil, err
	}
	file, info, err := openSame(dir, name, judged)
	if err == nil && !info.IsDir() && hardLinked(file, info) {
		_ = file.Close()
		return nil, nil, errHardLink
	}
	return file, info, err
}

// openSame opens a file only if it is still the one that was judged.
func openSame(dir *os.Root, name string, judged fs.FileInfo) (*os.File, fs.FileInfo, error) {
	// Without O_NONBLOCK, a pipe put there since the look would block the open.
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, explain(err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !os.SameFile(judged, info):
		err = errSwapped
	default:
		return file, info, nil
	}
	_ = file.Close()
	return nil, nil, err
}
