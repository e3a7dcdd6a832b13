package permit

import (
	"path/filepath"
	"slices"
	"sync"
)

// A secret may be loaded at any time, with no server in reach, so its file is
// noted for the whole process.
var secretFiles struct {
	sync.Mutex
	paths []string
}

// NoteSecretFile records that a secret was read from the file name. File
// handles deny it from then on, whatever becomes of the working folder. If name
// is a link, they deny both where it leads now and where it leads later.
func NoteSecretFile(name string) error {
	names := []string{name}
	if target, err := filepath.EvalSymlinks(name); err == nil { // a pipe has no target
		names = append(names, target)
	}
	secretFiles.Lock()
	defer secretFiles.Unlock()
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		if !slices.Contains(secretFiles.paths, path) {
			secretFiles.paths = append(secretFiles.paths, path)
		}
	}
	return nil
}

// SecretFiles returns the absolute paths that were noted so far.
func SecretFiles() []string {
	secretFiles.Lock()
	defer secretFiles.Unlock()
	return slices.Clone(secretFiles.paths)
}
