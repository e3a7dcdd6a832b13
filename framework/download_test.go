package framework_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/permit"
)

type exportIn struct {
	Rows int    `json:"rows" validate:"min=0,max=1000000"`
	Text string `json:"text,omitzero" validate:"max=10000"`
}

// exporter has one download, which writes the rows that it is asked for and then calls after.
func exporter(after func(context.Context, *framework.File) error, change ...func(*framework.Download[exportIn])) *framework.Server {
	d := framework.Download[exportIn]{
		Name: "export", Description: "Exports rows.", FileName: "rows.csv",
		Scopes: []string{"read"}, ScopeOnly: "the rows are made up",
		Run: func(ctx context.Context, _ framework.Caller, in exportIn, file *framework.File) error {
			for i := range in.Rows {
				if err := file.Row(strconv.Itoa(i), in.Text); err != nil {
					return err
				}
			}
			if after == nil {
				return nil
			}
			return after(ctx, file)
		},
	}
	for _, f := range change {
		f(&d)
	}
	s := framework.New("exporter", "1")
	framework.AddDownload(s, d)
	return s
}

func exportLink(c *frameworktest.Client, rows int) string {
	return c.Call("export", exportIn{Rows: rows, Text: "=x"}).Get("url")
}

func TestADownloadIsAnAttachmentAndAnAuditedRead(t *testing.T) {
	var runs atomic.Int32
	k := frameworktest.Start(t, exporter(func(ctx context.Context, _ *framework.File) error {
		runs.Add(1)
		p, err := permit.From(ctx)
		if err == nil && p.Effect != "read" {
			t.Errorf("Run has the powers of %s", p.Effect)
		}
		return err
	}))
	ann := k.As("ann")
	link := exportLink(ann, 2)
	equal(t, "runs before the link is opened", runs.Load(), 0)

	file := ann.Open(link)
	equal(t, "whole", file.Whole, true)
	equal(t, "body", file.Body, "\uFEFF0,\"'=x\"\r\n1,\"'=x\"\r\n")
	contains(t, fmt.Sprint(file.Header), "Content-Disposition:[attachment; filename=rows.csv]", "X-Content-Type-Options:[nosniff]",
		"Content-Security-Policy:[sandbox; default-src 'none'", "Cache-Control:[no-store]", "Content-Type:[text/csv; charset=utf-8]")

	records := k.Audit()
	equal(t, "records", len(records), 3)
	made, intent, opened := records[0], records[1], records[2]
	equal(t, "the opening", intent.Kind+" "+opened.Tool+" "+opened.Subject+" "+opened.Outcome, "intent export ann ok")
	equal(t, "its parent", opened.Parent, made.Call)
	equal(t, "it hands the model data", opened.Private || opened.Untrusted, false)
	k.Check()
}

func TestALinkOpensOnlyForItsCallerAndForAWhile(t *testing.T) {
	k := frameworktest.Start(t, exporter(nil))
	ann := k.As("ann")
	link := exportLink(ann, 1)
	equal(t, "for Bob", k.As("bob").Open(link).Status, http.StatusNotFound)

	req, err := http.NewRequest(http.MethodGet, link, nil)
	must(t, err)
	req.Header.Set("Authorization", "Bearer "+ann.Token())
	resp, err := http.DefaultTransport.RoundTrip(req)
	must(t, err)
	defer resp.Body.Close()
	equal(t, "with the model's token", resp.StatusCode, http.StatusSeeOther) // to sign in

	k.Advance(14 * time.Minute)
	equal(t, "whole in time", ann.Open(link).Whole, true)
	k.Advance(time.Minute)
	equal(t, "late", ann.Open(link).Status, http.StatusNotFound)
}

func TestEachOpeningIsAuthorizedAndCharged(t *testing.T) {
	var barred atomic.Bool
	k := frameworktest.Start(t, exporter(nil, func(d *framework.Download[exportIn]) {
		d.ScopeOnly, d.Rate = "", framework.Rate{Calls: 4, Per: time.Hour}
		d.Authorize = func(_ context.Context, who framework.Caller, _ exportIn) error {
			if barred.Load() || who.Claim("team") != "blue" {
				return framework.Errorf("You have left the <b>team</b>.")
			}
			return nil
		}
	}))
	k.As("bob").Call("export", exportIn{}).Is("denied")
	ann := k.AsUser(framework.User{Name: "ann", Claims: map[string]string{"team": "blue"}})
	link := exportLink(ann, 1)
	equal(t, "whole", ann.Open(link).Whole, true)

	barred.Store(true)
	refused := ann.Open(link)
	equal(t, "barred", refused.Status, http.StatusForbidden)
	contains(t, refused.Body, "You have left the &lt;b&gt;team")
	equal(t, "the audit log's rule", last(k).Rule, "authorize")

	barred.Store(false)
	equal(t, "the fourth call", ann.Open(link).Whole, true)
	equal(t, "the fifth", ann.Open(link).Status, http.StatusTooManyRequests)
}

func TestLinksAreBoundedAndSurviveCleaning(t *testing.T) {
	k := frameworktest.Start(t, exporter(nil), frameworktest.Config("tools.export.rate = '1000/m'"))
	ann := k.As("ann")
	ann.Call("export", exportIn{Text: strings.Repeat("a", 9000)}).Is("invalid_arguments")
	plain := regexp.MustCompile(`^http://[\d.:]+/approvals/file-[0-9a-f]{32}$`)
	for range 60 {
		if link := exportLink(ann, 1); !plain.MatchString(link) || framework.Clean(t.Context(), link) != link {
			t.Fatalf("the link is %s", link)
		}
	}
	ann.Call("export", exportIn{}).Is("rate_limited")
}

func TestAFailedDownloadNeverLooksWhole(t *testing.T) {
	for name, fail := range map[string]func(context.Context, *framework.File) error{
		"error": func(context.Context, *framework.File) error { return errors.New("the disk at /srv broke") },
		"panic": func(context.Context, *framework.File) error { panic("at /srv") },
		"ignored error": func(_ context.Context, file *framework.File) error { //nolint:unparam // that is the fault
			_, _ = file.Write([]byte("=raw"))
			return nil
		},
		"writes past its time": func(ctx context.Context, file *framework.File) error {
			<-ctx.Done()
			for file.Row("late") == nil {
				runtime.Gosched()
			}
			return ctx.Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := frameworktest.Start(t, exporter(fail, func(d *framework.Download[exportIn]) { d.Timeout = time.Second }))
			ann := k.As("ann")
			early, late := ann.Open(exportLink(ann, 1)), ann.Open(exportLink(ann, 10_000))
			equal(t, "early: whole", early.Whole, false)
			lacks(t, early.Body, "/srv")
			equal(t, "late: status", late.Status, http.StatusOK)
			equal(t, "late: whole", late.Whole, false)
			lacks(t, last(k).Outcome, "ok")
		})
	}
}

func TestAFileHoldsNoSecretOfTheServers(t *testing.T) {
	const key = "download test 7f3a 91c2"
	t.Setenv("EXPORT_KEY", key)
	_, err := framework.LoadSecret("env:EXPORT_KEY")
	must(t, err)
	ann := frameworktest.Start(t, exporter(nil)).As("ann")
	file := ann.Open(ann.Call("export", exportIn{1, "key: " + key}).Get("url"))
	equal(t, "body", file.Body, "\uFEFF0,\"key: ⟦no-secret⟧\"\r\n")
}

func TestAFileNameStaysText(t *testing.T) {
	ann := frameworktest.Start(t, exporter(func(_ context.Context, file *framework.File) error {
		file.Rename("../Zoë\"; filename=a.exe\r\nSet-Cookie: \u202e")
		_, err := io.WriteString(file, "<script></script>")
		return err
	}, func(d *framework.Download[exportIn]) { d.FileName = "report.html" })).As("ann")
	file := ann.Open(exportLink(ann, 0))
	equal(t, "name", file.Name, "_Zoë__ filename_a.exe__Set-Cookie_ _.html")
	equal(t, "type", file.Header.Get("Content-Type"), "application/octet-stream")
	equal(t, "body", file.Body, "<script></script>")
}

// The browser reads the first rows while Run has not returned.
func TestDownloadsStreamTwoAtATimeAndEndWithTheServer(t *testing.T) {
	k := frameworktest.Start(t, exporter(func(ctx context.Context, _ *framework.File) error {
		<-ctx.Done()
		return ctx.Err()
	}))
	link := exportLink(k.As("ann"), 5000)
	browser := signedIn(t, link, "ann")
	var bodies []io.Reader
	for range 2 {
		resp, err := browser.Get(link)
		must(t, err)
		defer resp.Body.Close()
		_, err = io.ReadFull(resp.Body, make([]byte, 10_000))
		must(t, err)
		bodies = append(bodies, resp.Body)
	}
	equal(t, "a third", k.As("ann").Open(link).Status, http.StatusTooManyRequests)

	k.Restart()
	for _, body := range bodies {
		_, err := io.ReadAll(body)
		equal(t, "the end of the file", err, io.ErrUnexpectedEOF)
	}
	equal(t, "the outcome", last(k).Outcome, "cancelled")
}

func TestNoFileIsSentOverHTTP10(t *testing.T) {
	k := frameworktest.Start(t, exporter(nil))
	link, err := url.Parse(exportLink(k.As("ann"), 1))
	must(t, err)
	cookie := signedIn(t, link.String(), "ann").Jar.Cookies(link)[0]
	conn, err := net.Dial("tcp", link.Host)
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s HTTP/1.0\r\nHost: %s\r\nCookie: %s\r\n\r\n", link.Path, link.Host, cookie)
	reply, err := io.ReadAll(conn)
	must(t, err)
	contains(t, string(reply), "HTTP/1.0 505")
}

func newBrowser(t testing.TB) *http.Client {
	jar, err := cookiejar.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return &http.Client{Jar: jar}
}

// signedIn returns a browser in which user has signed in to the page that link is on.
func signedIn(t testing.TB, link, user string) *http.Client {
	t.Helper()
	browser := newBrowser(t)
	index, _, _ := strings.Cut(link, "file-")
	form, err := browser.Get(index)
	if err != nil {
		t.Fatal(err)
	}
	defer form.Body.Close()
	page, err := browser.PostForm(form.Request.URL.String(), url.Values{"user": {user}})
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	return browser
}

func TestOnStdioOnlyThePersonsTabGetsTheFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the browser is a shell script")
	}
	opened := filepath.Join(t.TempDir(), "opened")
	t.Setenv("BROWSER", write(t, "browser", "#!/bin/sh\necho \"$1\" > "+opened))
	service, err := exporter(nil).Start(t.Context(), framework.Options{State: t.TempDir(), Log: quiet})
	must(t, err)
	defer service.Close()
	client, server := net.Pipe()
	defer client.Close()
	go func() { _ = service.ServeStdio(t.Context(), framework.User{Name: "ann"}, server, server) }()
	fmt.Fprintln(client, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"export","arguments":{"rows":1,"text":"for Ann"},`+
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`)
	reply, err := bufio.NewReader(client).ReadString('\n')
	must(t, err)
	link := regexp.MustCompile(`http://[^"\\]+`).FindString(reply)

	get := func(address string) string {
		resp, err := newBrowser(t).Get(address)
		must(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		must(t, err)
		return string(body)
	}
	contains(t, get(link[:len(link)-8]+"00000000"), "No file here")
	seenByModel := get(link)
	contains(t, seenByModel, "Go on in the new tab")
	tab, err := os.ReadFile(opened)
	must(t, err)
	equal(t, "the tab's file", get(strings.TrimSpace(string(tab))), "\uFEFF0,\"for Ann\"\r\n")

	for range 4 {
		get(link)
	}
	contains(t, get(link), "No new tab was opened")
}

func TestADownloadThatCannotWorkStopsTheStart(t *testing.T) {
	options := framework.Options{State: t.TempDir(), Log: quiet}
	_, err := exporter(nil, func(d *framework.Download[exportIn]) { d.FileName, d.Run = "../rows.CSV", nil }).Start(t.Context(), options)
	contains(t, fmt.Sprint(err), "FileName is not a plain name", "it needs Run")

	service, err := exporter(nil).Start(t.Context(), options)
	must(t, err)
	defer service.Close()
	_, err = service.Handler("http://127.0.0.1:1", "https://mcp.example.com/mcp")
	contains(t, fmt.Sprint(err), "export is a download", "set client_id under [page]")
}

func TestExplainShowsADownload(t *testing.T) {
	if os.Getenv("BE_THE_EXPORTER") != "" {
		os.Args = []string{"exporter", "explain"}
		framework.Main(exporter(nil))
	}
	cmd := exec.Command(os.Args[0], "-test.run=^TestExplainShowsADownload$")
	cmd.Env = append(os.Environ(), "BE_THE_EXPORTER=1")
	out, err := cmd.Output()
	must(t, err)
	contains(t, strings.Join(strings.Fields(string(out)), " "), "export read read 30/m never", "only their caller can open, on the page: export rows.csv")
}

func TestALinkKeepsTheCallersTokenOnlyForAnExchange(t *testing.T) {
	t.Setenv("TRACKER_SECRET", "made up for the download test")
	const exchange = "[accounts.tracker]\nexchange = true\nissuer = 'http://127.0.0.1:1'\nclient_id = 'desk'\n" +
		"client_secret = 'env:TRACKER_SECRET'\nresource = 'http://127.0.0.1:1/api'"
	for config, want := range map[string]string{"": `""`, exchange: `"⟦no-secret⟧"`} {
		ann := frameworktest.Start(t, exporter(func(ctx context.Context, file *framework.File) error {
			p, err := permit.From(ctx)
			if err != nil {
				return err
			}
			return file.Row(p.Caller.Token())
		}), frameworktest.Config(config)).As("ann")
		equal(t, "the token in the file", ann.Open(exportLink(ann, 0)).Body, "\uFEFF"+want+"\r\n")
	}
}
