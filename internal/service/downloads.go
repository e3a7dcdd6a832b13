package service

import (
	"context"
	"sync"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/quota"
)

// downloadsAtOnce is for each caller. A slow reader holds a connection to the database.
const downloadsAtOnce = 2

// downloads is to an opened link what a gate is to a request: it makes the invocation.
type downloads struct {
	*download.Links
	pipeline *pipeline.Pipeline
	catalog  *catalog.Catalog
	running  quota.Pool[string] // by caller

	stopping context.Context
	stop     context.CancelFunc
	active   sync.RWMutex // each download holds it for reading
}

// openDownloads comes after all that a download uses is open, so that it closes first.
func (s *Service) openDownloads() {
	p := s.pipeline
	p.Links = download.NewLinks(p.Store, s.key, p.Now)
	s.downloads = &downloads{Links: p.Links, pipeline: p, catalog: s.catalog}
	s.downloads.stopping, s.downloads.stop = context.WithCancel(context.Background())
	s.onClose(s.downloads.close)
}

// Open implements page.Downloads.
func (d *downloads) Open(ctx context.Context, r download.Request, sink download.Sink) *pipeline.Refusal {
	d.active.RLock()
	defer d.active.RUnlock()
	if d.stopping.Err() != nil {
		return &pipeline.Refusal{Code: pipeline.CodeUnavailable, Text: "The server is stopping."}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.stopping, cancel)()

	in := pipeline.Invocation{
		Caller: r.Caller, Endpoint: d.catalog.Find(catalog.Tool, r.Tool), Name: r.Tool,
		Arguments: r.Arguments, Parent: r.Call, Sink: sink,
	}
	share := quota.Share[string]{Key: r.Caller.Key(), Max: downloadsAtOnce}
	switch {
	case in.Endpoint == nil || in.Endpoint.File == "": // the server has changed since the link was made
		in.Endpoint, in.Refusal = nil, pipeline.NotFound()
	case d.running.Take(1, share):
		defer d.running.Return(1, share)
	default:
		in.Refusal = &pipeline.Refusal{Code: pipeline.CodeBusy, Text: "Your other downloads are still running.", Wait: 5 * time.Second}
	}
	return d.pipeline.Invoke(ctx, in).Refusal
}

// close cancels the downloads that are running, and waits for their audit records.
func (d *downloads) close() error {
	d.stop()
	d.active.Lock()
	defer d.active.Unlock()
	return nil
}
