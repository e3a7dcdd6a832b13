package vault

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/time/rate"
)

// A Folder is the [Shelf] of the processes that share a state folder. Each
// value is the file accounts/KEY.token. Keys are hexadecimal.
type Folder struct {
	dir      string
	sweeping rate.Sometimes
}

const tokenSuffix = ".token"

// NewFolder returns the shelf in stateDir. It makes no file until it is changed.
func NewFolder(stateDir string) *Folder {
	return &Folder{dir: filepath.Join(stateDir, "accounts"), sweeping: rate.Sometimes{Interval: 24 * time.Hour}}
}

func (f *Folder) path(key string) string { return filepath.Join(f.dir, key+tokenSuffix) }

// Get implements Shelf.
func (f *Folder) Get(_ context.Context, key string) ([]byte, error) {
	value, err := os.ReadFile(f.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

// Put implements Shelf, for the holder of the key's lock. It keeps every value for [Life].
func (f *Folder) Put(_ context.Context, key string, value []byte, _ time.Duration) error {
	f.sweeping.Do(f.sweep)
	if len(value) == 0 {
		return os.RemoveAll(f.path(key))
	}
	staged, err := os.CreateTemp(f.dir, "staged-*"+tokenSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(value)
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	for range 20 { // Windows refuses while the old file is read
		if err = os.Rename(staged.Name(), f.path(key)); err == nil {
			break
		}
		time.Sleep(lockPoll)
	}
	return err
}

// sweep removes the tokens that have lapsed. What it cannot, the next sweep tries again.
func (f *Folder) sweep() {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == tokenSuffix && time.Since(info.ModTime()) > Life {
			_ = os.Remove(filepath.Join(f.dir, entry.Name()))
		}
	}
}

// TryLock implements Shelf with a lock of the system's, which ends with its
// process. A lock's file can never be removed safely, so keys share 256 of them.
func (f *Folder) TryLock(_ context.Context, key string, _ time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(f.dir, key[:2]+".lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	locked, err := tryLock(file)
	if !locked {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}
