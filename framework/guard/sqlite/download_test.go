package sqlite_test

import (
	"context"
	"database/sql"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
)

type exportIn struct {
	Status string `json:"status" validate:"oneof=open closed"`
}

// startExporter serves the download of docs/downloads.md, with this many open tickets of Ann's.
func startExporter(t testing.TB, tickets int) *frameworktest.Kit {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "desk.db"), sqlite.Options{
		Setup: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `CREATE TABLE tickets AS
				WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ?)
				SELECT id, 'ann' AS owner, 'open' AS status, '=Charged twice in March, and nobody has answered my two earlier messages' AS subject, -id AS balance FROM n`, tickets)
			return err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	s := framework.New("desk", "1")

	framework.AddDownload(s, framework.Download[exportIn]{
		Name:        "export_tickets",
		Description: "Gives the user a link to a CSV file of their tickets.",
		FileName:    "tickets.csv",
		Scopes:      []string{"tickets:read"},
		ScopeOnly:   "The query selects the caller's own tickets.",
		Run: func(ctx context.Context, who framework.Caller, in exportIn, file *framework.File) error {
			if err := file.Row("id", "subject", "balance"); err != nil {
				return err
			}
			return db.Each(ctx, func(row guard.Row) error {
				var id, subject, balance string
				if err := row.Scan(&id, &subject, &balance); err != nil {
					return err
				}
				return file.Row(id, subject, balance)
			}, `SELECT id, subject, balance FROM tickets WHERE owner = ? AND status = ?`, who.Subject, in.Status)
		},
	})
	return frameworktest.Start(t, s, frameworktest.Config("tools.export_tickets.rate = '1000/m'"))
}

func TestAnExportHasMoreRowsThanSelectAllows(t *testing.T) {
	k := startExporter(t, 100_001)

	ann := k.As("ann")
	link := ann.Call("export_tickets", `{"status":"open"}`).Get("url")
	file := ann.Open(link)
	if !file.Whole || k.As("bob").Open(link).Whole {
		t.Error("the link must open for Ann, and only for her")
	}

	if lines := strings.Count(file.Body, "\r\n"); lines != 100_002 || !strings.HasSuffix(file.Body, `messages",-100001`+"\r\n") {
		t.Errorf("the file has %d lines", lines)
	}
}

// heapWatcher discards a file, and notes the largest heap that it sees meanwhile.
type heapWatcher struct {
	writes int
	peak   uint64
}

func (w *heapWatcher) Write(p []byte) (int, error) {
	if w.writes%16 == 0 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	w.writes++
	return len(p), nil
}

// The heap is that of the server and the browser together, garbage included.
func BenchmarkExport(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			k := startExporter(b, rows)
			link := k.As("ann").Call("export_tickets", `{"status":"open"}`).Get("url")
			jar, _ := cookiejar.New(nil)
			browser := &http.Client{Jar: jar}
			form, err := browser.Get(link)
			if err != nil {
				b.Fatal(err)
			}
			defer form.Body.Close()
			runtime.GC()
			var heap heapWatcher
			save := func(resp *http.Response, err error) {
				if err != nil {
					b.Fatal(err)
				}
				defer resp.Body.Close()
				size, err := io.Copy(&heap, resp.Body)
				if err != nil || size < int64(rows) {
					b.Fatal(size, err)
				}
				b.SetBytes(size)
			}
			save(browser.PostForm(form.Request.URL.String(), url.Values{"user": {"ann"}})) //nolint:bodyclose // save does
			for b.Loop() {
				save(browser.Get(link)) //nolint:bodyclose // save does
			}
			b.ReportMetric(float64(heap.peak)/(1<<20), "peak-heap-MiB")
		})
	}
}
