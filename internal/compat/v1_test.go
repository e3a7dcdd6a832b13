package compat

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/audit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatVersion1StoredOpensWhole(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	state := filepath.Join(dir, "state")
	service, err := newServer().Start(t.Context(), framework.Options{
		Config: filepath.Join(dir, "config.toml"), Lock: filepath.Join(dir, "masugata.lock"), State: state,
		Now: func() time.Time { return time.Date(2027, 1, 4, 18, 0, 0, 0, time.UTC) }, Log: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	expect := func(tool, args, want string) {
		t.Helper()
		request := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, args)
		var reply strings.Builder
		must(t, service.ServeStdio(t.Context(), framework.User{Name: "ann"}, strings.NewReader(request), &reply))
		if !strings.Contains(reply.String(), want) {
			t.Errorf("%s: want %s in %s", tool, want, &reply)
		}
	}
	t.Setenv("BROWSER", "true") // a program that opens nothing

	cursor, err := os.ReadFile(filepath.Join(dir, "cursor.txt"))
	must(t, err)
	expect("read_letter", fmt.Sprintf(`{"cursor":%q}`, strings.TrimSpace(string(cursor))), `"number":1`)
	const letter = `{"to":"cy@example.com","text":"Dear Cy"}`
	expect("send_letter", letter, `"structuredContent":{}`) // the second of the waiver's two
	expect("send_letter", letter, `"isError":true`)
	must(t, service.Close())

	report, err := audit.Verify(state, nil)
	must(t, err)
	if !report.OK() || len(report.Chains) != 2 {
		t.Errorf("the log: %+v", report)
	}
	var records, hashes []string
	for r, err := range audit.Read(state) {
		must(t, err)
		records = append(records, strings.Join(strings.Fields(fmt.Sprintln(r.Kind, r.Tool, r.Decision, r.Rule)), " "))
		if r.Kind == audit.KindIntent {
			hashes = append(hashes, r.Args[1].Hash)
		}
	}
	const old = "start, outcome read_letter allowed, intent send_letter allowed waiver, outcome send_letter allowed waiver, " +
		"outcome send_letter refused destination_not_allowed, stop, "
	if got := strings.Join(records, ", "); !strings.HasPrefix(got, old) {
		t.Errorf("the records: %s", got)
	}
	if len(hashes) != 2 || hashes[0] == "" || hashes[0] != hashes[1] {
		t.Errorf("the same text has the hashes %q", hashes)
	}
}
