package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
)

// A Folder holds what the handlers share. Its guarded handles refuse "../",
// hidden files, keys and unapproved hosts, so no handler checks for those.
type Folder struct {
	dir   string
	files *guard.Files
	web   *http.Client
}

const maxNote = 1 << 20

func (f *Folder) open(_ context.Context, dataDir string) (_ io.Closer, err error) {
	dir := f.dir
	if dir == "" {
		dir = filepath.Join(dataDir, "notes")
		if err := addSample(dir); err != nil {
			return nil, err
		}
	}
	if f.files, err = guard.OpenFiles(dir, guard.FileOptions{MaxBytes: maxNote}); err != nil {
		return nil, fmt.Errorf("%w\nhint: name a folder of notes with --dir", err)
	}
	return f.files, nil
}

const sample = `# Welcome

These notes are a sample. Start the server with --dir to serve your own.

Wi-Fi password: made-up-42

- [ ] Ask the model to tick this box. It cannot see the password, and its edit will keep it.
`

// addSample fills a new folder, and leaves one that is in use alone.
func addSample(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "welcome.md"), []byte(sample), 0o600)
}

// NoteRef names a note. Each input that embeds it gets its Validate too.
type NoteRef struct {
	Path string `json:"path" validate:"min=1,max=1024" doc:"The note's path in the folder, such as work/plan.md."`
}

// Validate keeps the model away from scripts and settings in the same folder.
func (n NoteRef) Validate() error {
	if !isNote(n.Path) {
		return framework.Errorf("A note's name ends in .md, .markdown or .txt.")
	}
	return nil
}

func isNote(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(name)))
}
