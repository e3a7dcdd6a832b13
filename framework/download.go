package framework

import (
	"cmp"
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Download is a Read [Tool] that makes a file for the person. The model gets
// only a link, which that caller can open on the server's page for 15 minutes.
// Each opening passes all the guards of a call again. See docs/downloads.md.
type Download[In any] struct {
	Name, Title, Description string

	// FileName is what the file is saved as, such as "tickets.csv".
	FileName string

	Scopes []string
	// Authorize runs when the link is made, and at each opening.
	Authorize func(context.Context, Caller, In) error
	ScopeOnly string
	// Run writes the file, at each opening. If it fails, so does the download.
	Run func(context.Context, Caller, In, *File) error

	// Rate counts links and openings together. The default is 30 a minute.
	Rate Rate
	// Timeout includes the time that the browser takes. The default is 5 minutes.
	Timeout time.Duration
}

// AddDownload registers a download. Its problems, if any, are reported when the server starts.
func AddDownload[In any](s *Server, d Download[In]) {
	t := &Tool[In, download.Link]{
		Name: d.Name, Title: d.Title, Description: d.Description, Effect: Read,
		Scopes: d.Scopes, Authorize: d.Authorize, ScopeOnly: d.ScopeOnly,
		Rate: cmp.Or(d.Rate, Rate{30, time.Minute}), Timeout: cmp.Or(d.Timeout, 5*time.Minute),
		Run: func(ctx context.Context, who Caller, in In) (download.Link, error) {
			return download.Link{}, d.Run(ctx, who, in, &File{pipeline.File(ctx)})
		},
	}
	spec, code := t.spec(catalog.Tool), t.code()
	spec.File = d.FileName
	code.Need(d.Run != nil, "it needs Run; fix: set Run, to write the file")
	code.Need(download.ValidName(d.FileName), `FileName is not a plain name with an extension in lower case; fix: write it as "tickets.csv"`)
	s.add(spec, code)
}

// A File streams to the person's browser. A ".csv" file takes only Row, and any
// other only Write. After one error the download fails, whatever Run returns.
type File struct{ inner *download.File }

// Row adds a row. A cell that a spreadsheet could take for a formula gets an
// apostrophe before it, and numbers such as -5 stay numbers. The server's
// secrets are masked.
func (f *File) Row(cells ...string) error { return f.inner.Row(cells) }

// Write adds bytes as they are. If they hold one of the server's secrets, the
// download fails before it is sent. It cannot see into compressed data.
func (f *File) Write(p []byte) (int, error) { return f.inner.Write(p) }

// Rename replaces the part of the name before its extension, with any text.
// Call it before the first Row or Write.
func (f *File) Rename(stem string) { f.inner.Rename(stem) }
