package guard

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// An accent can be stored as part of its letter or after it. The two look the
// same, and most file systems take them for different names.

// asStored returns a local path with each name spelled as its folder has it. A
// name that exists as it is given, or in no spelling, is kept.
func (f *Files) asStored(name string) string {
	if isASCII(name) {
		return name
	}
	stored := "."
	for part := range strings.SplitSeq(filepath.Clean(name), string(filepath.Separator)) {
		stored = filepath.Join(stored, storedName(filepath.Join(f.dir, stored), part))
	}
	return stored
}

func storedName(dir, name string) string {
	if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
		return name
	}
	entries, _ := os.ReadDir(dir) // opening the path reports what is wrong with it
	composed := norm.NFC.String(name)
	for _, entry := range entries {
		if norm.NFC.String(entry.Name()) == composed {
			return entry.Name()
		}
	}
	return name
}

// holdSpelling keeps two writes from making one name in two spellings at once.
func (f *Files) holdSpelling(name string) (release func()) {
	if isASCII(name) {
		return func() {}
	}
	f.spelling.Lock()
	return f.spelling.Unlock
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}
