package download

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// pieceBytes is about how much is sent at a time. A call that fails before it has
// written that much has sent nothing, so the person can be told why.
const pieceBytes = 32 << 10

// A Sink takes a file to the person. The file is whole only if its call succeeds.
type Sink interface {
	// Send is called at least once for a whole file, always with the same name.
	Send(name string, piece []byte) error
}

// ErrNotTaken wraps the error of a [Sink].
var ErrNotTaken = errors.New("the browser did not take the file")

var (
	errEnded    = errors.New("the download has ended")
	errSecret   = errors.New("the file holds a secret that cannot be masked")
	errNotRows  = errors.New("only a .csv file has rows; use Write")
	errOnlyRows = errors.New("a .csv file takes only rows; use Row")
	errLateName = errors.New("the file was renamed after it was written to")
)

// A File stands between the author's code and a sink. It is safe for concurrent
// use. Its first error is final, so code that ignores one cannot finish the file.
type File struct {
	sink    Sink
	cleaner func() sanitize.Cleaner // a call's secrets grow while it runs

	mu      sync.Mutex
	name    string
	written bool
	buf     []byte
	sent    int // how much of buf is there only to search what follows it
	err     error
}

// NewFile returns a file with a name that is valid.
func NewFile(name string, sink Sink, cleaner func() sanitize.Cleaner) *File {
	f := &File{name: name, sink: sink, cleaner: cleaner}
	if IsCSV(name) {
		f.buf = []byte(byteOrderMark)
	}
	return f
}

// Rename replaces the part of the name before its extension.
func (f *File) Rename(stem string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.written {
		f.fail(errLateName)
		return
	}
	f.name = plainStem(f.cleaner().MaskExact(stem)) + path.Ext(f.name)
}

// Row adds a row to a CSV file.
func (f *File) Row(cells []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !IsCSV(f.name) {
		f.fail(errNotRows)
	}
	if f.err != nil {
		return f.err
	}
	f.written = true
	cleaner := f.cleaner()
	for i, cell := range cells {
		if i > 0 {
			f.buf = append(f.buf, ',')
		}
		f.buf = appendCell(f.buf, strings.ToValidUTF8(cleaner.MaskExact(cell), "\uFFFD"))
	}
	f.buf = append(f.buf, "\r\n"...)
	f.sendIfFull()
	return f.err
}

// Write adds bytes to any other file.
func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if IsCSV(f.name) {
		f.fail(errOnlyRows)
	}
	f.written = true
	for piece := range slices.Chunk(p, pieceBytes) {
		if f.err != nil {
			break
		}
		f.buf = append(f.buf, piece...)
		f.sendIfFull()
	}
	if f.err != nil {
		return 0, f.err
	}
	return len(p), nil
}

// Finish sends the rest, and returns the first error that the file had.
func (f *File) Finish() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.send(len(f.buf))
	}
	err := f.err
	f.fail(errEnded)
	return err
}

// Close waits for a write in progress. The sink is not used after it.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fail(errEnded)
}

// sendIfFull holds back the end of the buffer, which may be the start of a secret.
func (f *File) sendIfFull() {
	if len(f.buf)-f.sent < pieceBytes {
		return
	}
	reach := f.cleaner().ExactReach()
	end := len(f.buf) - reach
	if end-f.sent < pieceBytes {
		return
	}
	f.send(end)
	f.sent = min(end, reach)
	f.buf = slices.Delete(f.buf, 0, end-f.sent)
}

// send searches all of the buffer, and sends what is new in it up to end.
func (f *File) send(end int) {
	if f.cleaner().HasExact(string(f.buf)) {
		f.fail(errSecret)
		return
	}
	if err := f.sink.Send(f.name, f.buf[f.sent:end]); err != nil {
		f.fail(fmt.Errorf("%w: %w", ErrNotTaken, err))
	}
}

func (f *File) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}
