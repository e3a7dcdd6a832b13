//go:build unix

package page

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// oneFile gives everyone the same file, and then ends with refusal.
type oneFile struct {
	name, text string
	refusal    *pipeline.Refusal
}

func (oneFile) Find(context.Context, identity.Visitor, string) (download.Request, error) {
	return download.Request{}, nil
}

func (f oneFile) Open(_ context.Context, _ download.Request, sink download.Sink) *pipeline.Refusal {
	if sink.Send(f.name, []byte(f.text)) != nil {
		return pipeline.NotFound()
	}
	return f.refusal
}

func TestChromiumSavesAFileAfterSignIn(t *testing.T) {
	b, c, folder := startChromium(t), newCluster(t), t.TempDir()
	file := oneFile{name: "Zoë's report.html", text: "<script>document.title = 'ran'</script>"}
	for _, replica := range c.replicas {
		replica.site.Downloads = file
	}
	b.must("Page.setDownloadBehavior", `{"behavior":"allow","downloadPath":%q}`, folder)
	b.open(c.url+Path+"file-"+strings.Repeat("0", 32), "Development sign-in")
	b.eval(`document.querySelector("input").value = "ann"`)
	b.eval(`document.querySelector("button").click()`)
	eventually(t, "the file", func() bool {
		saved, _ := os.ReadFile(filepath.Join(folder, file.name))
		return string(saved) == file.text
	})
	if b.eval("document.title") == "ran" {
		t.Error("the browser ran the file")
	}
}

func TestAFailedFileIsBrokenOffUnderAMiddlewareThatRecovers(t *testing.T) {
	w := newWorld(t)
	w.Downloads = oneFile{"a.csv", strings.Repeat("a", 64<<10), pipeline.NotFound()}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		defer func() { _ = recover() }()
		_ = (&visit{site: newSite(w.Options)}).sendFile(out, r, "")
	}))
	defer server.Close()
	resp, err := server.Client().Get(server.URL)
	check(t, err)
	defer resp.Body.Close()
	if _, err := io.ReadAll(resp.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the file ended with %v", err)
	}
}
