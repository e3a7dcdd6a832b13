package state

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A journal keeps exposure in the state folder, for the processes that share
// the folder and those that come after.
//
// Format 1 is exposure/DATE/CALLER-KIND.v1, with a reading on each line. Each
// kind of reading has its own file, so that many of one kind cannot push out the
// last of another. Files are only appended to, so processes need no lock.
type journal struct{ dir string }

// The kinds of reading.
const (
	kindUntrusted = "untrusted"
	kindPrivate   = "private"
	kindBoth      = "both"
)

func (r Reading) kind() string {
	switch {
	case r.Untrusted && r.Private:
		return kindBoth
	case r.Untrusted:
		return kindUntrusted
	}
	return kindPrivate
}

// tailBytes is how much of a file's end is read. It holds more than MaxReadings lines.
const tailBytes = 8 << 10

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// days returns the dates of the folders that can hold a reading which still counts.
func days(now time.Time) []string {
	return slices.Compact([]string{date(now.Add(-Retention)), date(now)})
}

func (j journal) path(date, caller, kind string) string {
	return filepath.Join(j.dir, date, fmt.Sprintf("%.16x-%s.v1", sha256.Sum256([]byte(caller)), kind))
}

func (j journal) append(caller string, r Reading) error {
	line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = j.write(j.path(date(r.Time), caller, r.kind()), r.Time, line)
	return err
}

// write appends a line to the file at path, and returns the file's size.
func (j journal) write(path string, now time.Time, line []byte) (size int64, err error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	f, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err := j.beginDay(now); err != nil {
			return 0, err
		}
		f, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return 0, err
	}
	// The line break comes first, to end a line that a failed write left unfinished.
	_, err = f.Write(append([]byte("\n"), line...))
	size, _ = f.Seek(0, io.SeekCurrent)
	return size, errors.Join(err, f.Close())
}

// beginDay makes the folder for now, and removes those before yesterday's.
func (j journal) beginDay(now time.Time) error {
	folders, _ := os.ReadDir(j.dir) // there may be none yet
	for _, day := range folders {
		if day.Name() < date(now.Add(-2*Retention)) {
			_ = os.RemoveAll(filepath.Join(j.dir, day.Name())) // tomorrow tries again
		}
	}
	return os.MkdirAll(filepath.Join(j.dir, date(now)), 0o700)
}

// read returns the caller's latest readings of each kind, in no order.
func (j journal) read(caller string, now time.Time) ([]Reading, error) {
	var readings []Reading
	for _, day := range days(now) {
		for _, kind := range []string{kindUntrusted, kindPrivate, kindBoth} {
			text, err := readTail(j.path(day, caller, kind))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			for line := range bytes.Lines(text) {
				// A line that does not decode was cut by readTail, or its write
				// failed, and then the reply that it was for did not leave.
				var r Reading
				if json.Unmarshal(line, &r) == nil {
					readings = append(readings, r)
				}
			}
		}
	}
	return readings, nil
}

func readTail(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(f, max(0, info.Size()-tailBytes), tailBytes))
}
