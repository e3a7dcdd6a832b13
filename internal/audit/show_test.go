package audit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
)

func wantPlainText(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("unprintable character in %q", text)
	}
}

func TestRecordedTextCannotPoseAsOutput(t *testing.T) {
	const odd = "x\nforged\t\r\x1b[2J\u009b\u202e\U000e0041"
	dir := t.TempDir()
	must(t, open(t, dir, Options{}).Write(&Record{
		Kind: odd, Call: odd, Issuer: odd, Subject: odd, Tenant: odd, Client: odd, Tool: odd, Effect: odd,
		Args: []Arg{{Path: odd, Value: odd}, {Hash: odd}}, Decision: odd, Rule: odd, To: []string{odd},
		Exposure: &Exposure{Calls: []string{odd}}, Approval: odd, Outcome: odd,
	}))
	var text, lines bytes.Buffer
	must(t, WriteTable(&text, Read(dir)))
	must(t, WriteTrace(&text, dir, "x"))
	if wantPlainText(t, text.String()); strings.Contains(text.String(), "\nforged") {
		t.Errorf("recorded text began a line:\n%s", &text)
	}
	must(t, WriteJSON(&lines, Read(dir)))
	wantPrintableASCII(t, lines.String(), 2)
	if got := word("bob  allowed"); got != `"bob  allowed"` {
		t.Errorf("two words print as %s", got)
	}
}

func TestReadMergesChainsThatBeginAtDifferentTimes(t *testing.T) {
	dir := t.TempDir()
	for chain := range 6 {
		now := time.Date(2027, 1, 2, 9, 0, 7*chain, 0, time.FixedZone("", chain%2*3600))
		l := open(t, dir, Options{Now: func() time.Time { now = now.Add(1300 * time.Millisecond); return now }})
		for i := range 20 {
			must(t, l.Write(sample(i)))
		}
		must(t, l.Close())
	}
	if got := intact(t, dir, nil); len(got) != 6*22 || !slices.IsSortedFunc(got, byTime) {
		t.Errorf("got %d records, or the wrong order", len(got))
	}
}

func TestTraceOfABusyCaller(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, Options{})
	stale, stranger := sample(900), sample(901)
	stale.Time, stranger.Issuer = time.Now().Add(-exposureWindow-time.Minute), "https://other.example"
	must(t, l.Write(stale))
	for i := range maxTraceRecords + 11 {
		must(t, l.Write(sample(i)))
	}
	must(t, l.Write(stranger))
	intent := sample(0)
	intent.Kind, intent.Call, intent.Outcome = KindIntent, "call-", ""
	intent.Exposure = &Exposure{Untrusted: true, Calls: []string{"call-0000", "elsewhere"}}
	must(t, l.Write(intent))
	later := sample(902)
	later.Time = time.Now().Add(time.Minute)
	must(t, l.Write(later))

	var out strings.Builder
	must(t, WriteTrace(&out, dir, "call-")) // a whole id, and the beginning of the others
	for text, want := range map[string]bool{
		"(call call-0000)": true, "10 earlier calls, not shown": true, fmt.Sprintf("(call call-%04d)", maxTraceRecords+10): true,
		"call elsewhere, which is not shown": true, "the action may have happened": true, "call-0001": false, "call-09": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("want %q in the trace: %v\n%s", text, want, &out)
		}
	}
}

func TestShowAndTraceReportAnEditedRecord(t *testing.T) {
	dir, files := written(t, 3, Options{})
	save(t, files[0], strings.Replace(contents(t, files[0]), "alice", "carol", 1))
	var table, trace strings.Builder
	for _, err := range []error{WriteTable(&table, Read(dir)), WriteTrace(&trace, dir, "call-0002")} {
		if !isProblem(err) {
			t.Errorf("got %v", err)
		}
	}
	if strings.Count(table.String(), "get_ticket") != 3 || trace.Len() == 0 {
		t.Errorf("records are hidden:\n%s%s", &table, &trace)
	}
}
