//go:build unix

package page

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// oneFile gives everyone the same file.
type oneFile struct{ name, text string }

func (oneFile) Find(context.Context, identity.Visitor, string) (download.Request, error) {
	return download.Request{}, nil
}

func (f oneFile) Open(_ context.Context, _ download.Request, sink download.Sink) *pipeline.Refusal {
	if sink.Send(f.name, []byte(f.text)) != nil {
		return pipeline.NotFound()
	}
	return nil
}

func TestChromiumSavesAFileAfterSignIn(t *testing.T) {
	b, c, folder := startChromium(t), newCluster(t), t.TempDir()
	file := oneFile{"Zoë's report.html", "<script>document.title = 'ran'</script>"}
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
