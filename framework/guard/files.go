package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// Files is a folder that calls cannot leave. Names are relative to it, with
// forward slashes; "." is the folder itself. Names that start with a dot, keys,
// MCP client configs and the server's own files are refused and never listed,
// also behind a link. A missing file is both framework.ErrNotFound and
// fs.ErrNotExist.
//
// What is read, names included, counts as private and untrusted.
type Files struct {
	root    *os.Root
	dir     string // absolute, with no links
	options FileOptions

	replacing sync.Mutex // held from the look at a file until it is replaced
	spelling  sync.Mutex // held while a name that has several spellings is written
}

// FileOptions adjust Files. The zero value is safe.
type FileOptions struct {
	// Drafts lists the folders in which a Draft tool may create files.
	// "explain" lists each.
	Drafts []string
	// MaxBytes caps one read or write. The default is 8 MiB.
	MaxBytes int64
}

const defaultMaxBytes = 8 << 20

var maxEntries = 100_000 // a test lowers it

// OpenFiles opens dir, which must exist.
func OpenFiles(dir string, options FileOptions) (*Files, error) {
	if dir == "" {
		return nil, errors.New("guard: no folder is named")
	}
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if inKeyFolder(dir) {
		return nil, fmt.Errorf("guard: %s is in a folder that holds credentials", dir)
	}
	for _, d := range options.Drafts {
		if !filepath.IsLocal(d) {
			return nil, fmt.Errorf("guard: the drafts folder %q is not a relative path inside %s", d, dir)
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	options.MaxBytes = cmp.Or(max(0, options.MaxBytes), defaultMaxBytes)
	for _, d := range options.Drafts {
		permit.NoteOptOut(fmt.Sprintf("files: a Draft tool creates files in %s unasked", filepath.Join(dir, d)))
	}
	return &Files{root: root, dir: dir, options: options}, nil
}

// Close closes the folder.
func (f *Files) Close() error {
	if f.root == nil {
		return nil
	}
	return f.root.Close()
}

// An Entry describes a file or folder.
type Entry struct {
	// Path is the name to pass to Files.
	Path     string
	IsDir    bool
	Size     int64
	Modified time.Time

	linked bool
}

func newEntry(name string, info fs.FileInfo) Entry {
	return Entry{Path: path.Clean(filepath.ToSlash(name)), IsDir: info.IsDir(), Size: info.Size(), Modified: info.ModTime()}
}

var errFileSize = tooLarge("That is more of a file than the server reads or writes at once.")

// Read returns a whole file.
func (f *Files) Read(ctx context.Context, name string) ([]byte, error) {
	return f.ReadRange(ctx, name, 0, math.MaxInt64)
}

// ReadRange returns length bytes from offset, or fewer where the file ends.
// Output masking cannot know a secret that the range cuts through, or parts
// from its name, so each byte of such a secret is returned as '*'.
func (f *Files) ReadRange(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	at, err := f.locate(ctx, name, power.Read)
	if err != nil {
		return nil, err
	}
	file, info, err := at.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.IsDir() {
		return nil, errNotFile
	}
	if offset < 0 || length < 0 {
		return nil, errors.New("guard: a negative offset or length")
	}
	length = max(0, min(length, info.Size()-offset))
	if length > f.options.MaxBytes {
		return nil, errFileSize
	}
	if length == 0 || length == info.Size() { // nothing is cut
		return io.ReadAll(io.NewSectionReader(file, offset, length))
	}
	before := min(offset, secretReach)
	around, err := io.ReadAll(io.NewSectionReader(file, offset-before, before+length+secretReach))
	if err != nil {
		return nil, err
	}
	read := int64(len(around)) // the file may have shrunk
	return maskCutSecrets(cleanerFor(at.permit), string(around), int(min(before, read)), int(min(before+length, read)))
}

// Stat describes a file or folder.
func (f *Files) Stat(ctx context.Context, name string) (Entry, error) {
	at, err := f.locate(ctx, name, power.Read)
	if err != nil {
		return Entry{}, err
	}
	file, info, err := at.open()
	if err != nil {
		return Entry{}, err
	}
	return newEntry(name, info), file.Close()
}

// List returns what a folder holds, sorted by name, without what Files would refuse.
func (f *Files) List(ctx context.Context, dir string) ([]Entry, error) {
	at, err := f.locate(ctx, dir, power.Read)
	if err != nil {
		return nil, err
	}
	folder, info, err := at.open()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if !info.IsDir() {
		return nil, errNotFolder
	}
	var entries []Entry
	for len(entries) <= maxEntries {
		batch, err := folder.Readdir(1024)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
			return entries, nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, info := range batch {
			name := path.Join(dir, info.Name())
			if info.Mode()&fs.ModeSymlink != 0 {
				if target, err := f.Stat(ctx, name); err == nil {
					target.linked = true
					entries = append(entries, target)
				}
			} else if at.shows(info) {
				entries = append(entries, newEntry(name, info))
			}
		}
	}
	return nil, tooLarge("The folder has more than 100,000 entries.")
}

// Walk visits everything that List shows under dir, each folder before its
// contents. It enters no linked folder, nor one that the OS keeps it out of.
// visit may return fs.SkipDir for a folder, or fs.SkipAll.
func (f *Files) Walk(ctx context.Context, dir string, visit func(Entry) error) error {
	pending, err := f.List(ctx, dir)
	if err != nil {
		return err
	}
	slices.Reverse(pending)
	for len(pending) > 0 {
		if _, err := power.Require(ctx, power.Read); err != nil {
			return err
		}
		e := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch err := visit(e); {
		case errors.Is(err, fs.SkipAll):
			return nil
		case errors.Is(err, fs.SkipDir):
		case err != nil:
			return err
		case e.IsDir && !e.linked:
			inside, err := f.List(ctx, e.Path)
			if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			slices.Reverse(inside)
			pending = append(pending, inside...)
		}
	}
	return nil
}
