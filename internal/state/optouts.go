package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Handles that a server makes while it opens its data are unknown to "explain",
// which opens nothing. So each start leaves their opt-outs in the state folder.
// Format 1 has one on each line.
const optOutsFile = "opt-outs.v1"

// SaveOptOuts replaces the list that is kept in dir.
func SaveOptOuts(dir string, list []string) error {
	return os.WriteFile(filepath.Join(dir, optOutsFile), []byte(strings.Join(list, "\n")), 0o600)
}

// OptOuts returns the list that is kept in dir, and whether there is one.
func OptOuts(dir string) (list []string, saved bool, err error) {
	text, err := os.ReadFile(filepath.Join(dir, optOutsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), true, err
}
