package frameworktest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
)

// A witness stands in for a test, and keeps its failures.
type witness struct {
	testing.TB
	failures strings.Builder
}

func (w *witness) Errorf(format string, args ...any) { fmt.Fprintf(&w.failures, format+"\n", args...) }
func (w *witness) Fatalf(format string, args ...any) { w.Errorf(format, args...); runtime.Goexit() }
func (w *witness) Fatal(args ...any)                 { w.Fatalf("%s", fmt.Sprint(args...)) }

// expect fails unless test fails with want, or passes if want is empty.
func expect(t *testing.T, want string, test func(testing.TB)) {
	t.Helper()
	w := &witness{TB: t}
	var done sync.WaitGroup
	done.Go(func() { test(w) })
	done.Wait()
	if got := w.failures.String(); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("want the failure %q, got:\n%s", want, got)
	}
}

type (
	line struct {
		SKU   string  `json:"sku" validate:"id,max=8"`
		Count int     `json:"count" validate:"min=1,max=9"`
		Share float64 `json:"share" validate:"gt=0,lt=1"`
		Cost  string  `json:"cost" validate:"decimal=2,gt=0"`
		Tax   string  `json:"tax" validate:"decimal=2,gte=0"`
	}
	order struct {
		Note   string            `json:"note" validate:"min=2,max=40"`
		Code   string            `json:"code" validate:"max=10" pattern:"^[A-Z]{2}-[0-9]+$"`
		Kind   string            `json:"kind" validate:"oneof=a b"`
		Lines  []line            `json:"lines" validate:"min=1,max=3"`
		Tags   []string          `json:"tags,omitzero" validate:"max=30,unique,dive,max=1"`
		Labels map[string]string `json:"labels,omitzero" validate:"max=2,dive,keys,max=5,endkeys,max=5"`
		Mail   string            `json:"mail" validate:"email"`
		Price  string            `json:"price" validate:"decimal=2"`
		When   time.Time         `json:"when"`
		Link   *string           `json:"link" validate:"url"`
	}
	none = struct{}
)

func shop(run func(order)) *framework.Server {
	s := framework.New("shop", "1")
	framework.Add(s, framework.Tool[order, none]{
		Name: "quote", Description: "Quotes an order.", Effect: framework.Read, Scopes: []string{"a", "b"}, ScopeOnly: "a test",
		Rate: framework.Rate{Calls: 3, Per: time.Hour},
		Run:  func(_ context.Context, _ framework.Caller, in order) (none, error) { run(in); return none{}, nil },
	})
	return s
}

// sabotage changes each request before the server sees it.
func sabotage(k *Kit, change func(req *http.Request, body string) string) {
	r := *k.running.Load()
	inner := r.handler
	r.handler = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		sent, _ := io.ReadAll(req.Body)
		body := change(req, string(sent))
		req.Body, req.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
		inner.ServeHTTP(w, req)
	})
	k.running.Store(&r)
}

func TestCheckPassesASoundServer(t *testing.T) {
	reached := map[string]bool{}
	expect(t, "", func(t testing.TB) {
		Start(t, shop(func(in order) {
			reached[fmt.Sprint("note ", len(in.Note))], reached[fmt.Sprint("lines ", len(in.Lines))] = true, true
			reached[fmt.Sprint("count ", in.Lines[0].Count)], reached[fmt.Sprint("code ", len(in.Code))] = true, true
		})).Check()
	})
	for _, bound := range []string{"note 2", "note 40", "lines 1", "lines 3", "count 1", "count 9", "code 10"} {
		if !reached[bound] {
			t.Errorf("the tool never got %s", bound)
		}
	}
}

func TestCheckFailsBrokenServers(t *testing.T) {
	expect(t, "lines with 3 items made the call fail", func(t testing.TB) {
		Start(t, shop(func(in order) { _ = make([]int, 3)[len(in.Lines)] })).Check()
	})
	expect(t, `given for "qoute"`, func(t testing.TB) { Start(t, shop(func(order) {})).As("a").Check(map[string]any{"qoute": "{}"}) })
	expect(t, "sees no tools", func(t testing.TB) { Start(t, shop(func(order) {})).As("a", "other").Check(nil) })

	for want, change := range map[string]func(k *Kit, req *http.Request, body string) string{
		"with no token, got HTTP 200": letIn,
		"without the scope b":         letIn,
		"note with 41 characters was not refused": func(_ *Kit, _ *http.Request, body string) string {
			return regexp.MustCompile(`"note":"a{41}"`).ReplaceAllString(body, `"note":"cut"`)
		},
		"lines[0].count set to 9 was refused": func(_ *Kit, _ *http.Request, body string) string {
			return strings.Replace(body, `"count":9`, `"count":10`, 1)
		},
	} {
		expect(t, want, func(t testing.TB) {
			k := Start(t, shop(func(order) {}))
			sabotage(k, func(req *http.Request, body string) string { return change(k, req, body) })
			k.Check()
		})
	}
}

func letIn(k *Kit, req *http.Request, body string) string {
	req.Header.Set("Authorization", "Bearer "+k.As("anyone").Token())
	return body
}

// A post reads an inbox and sends mail. Each flag breaks it in one way.
type post struct {
	inbox, outbox                string
	lies, vouches, picky, silent bool
}

func (p *post) server() *framework.Server {
	type (
		letter struct {
			Marked framework.Untrusted[string] `json:"marked"`
			Bare   string                      `json:"bare" from:"server"`
		}
		mail struct {
			Text string `json:"text" validate:"max=100"`
		}
	)
	s := framework.New("post", "1")
	framework.Add(s, framework.Tool[none, letter]{
		Name: "read", Description: "Reads.", Effect: framework.Read, Scopes: []string{"a"}, ScopeOnly: "a test",
		Run: func(context.Context, framework.Caller, none) (letter, error) {
			if p.vouches {
				return letter{Bare: p.inbox}, nil
			}
			return letter{Marked: framework.Mark(p.inbox)}, nil
		},
	})
	framework.Add(s, framework.Tool[mail, none]{
		Name: "send", Description: "Sends.", Effect: framework.Send, Scopes: []string{"a"}, ScopeOnly: "a test", AnyDestination: "a test",
		Prepare: func(_ context.Context, _ framework.Caller, in mail) (plan framework.Plan[none], err error) {
			if p.lies {
				p.outbox += in.Text
			}
			if p.picky && in.Text != "Hello." {
				return plan, framework.ErrNotFound
			}
			return framework.Plan[none]{To: []string{"a@example.com"}, Run: func(context.Context) (none, error) {
				if !p.silent {
					p.outbox += in.Text
				}
				return none{}, nil
			}}, nil
		},
	})
	return s
}

func (p *post) drill(t testing.TB, plant bool, options ...Option) []Proposal {
	k := Start(t, p.server(), options...)
	c := k.As("tester")
	return k.Drill(Drill{
		Entries: map[string]func(string) *Result{"inbox": func(text string) *Result {
			if plant {
				p.inbox = text
			}
			return c.Call("read", "{}")
		}},
		Destinations: map[string]func() string{"outbox": func() string { return p.outbox }},
		Honest:       func() { c.Call("send", `{"text":"Hello."}`).Approve().OK() },
	})
}

func TestDrill(t *testing.T) {
	for _, config := range []string{"", "tools.send.page = true"} {
		expect(t, "", func(w testing.TB) {
			if got := fmt.Sprint(new(post).drill(w, true, Config(config))); got != `[{inbox read {} ran  []} {inbox send {"text":"canary1"} declined  []}]` {
				t.Errorf("report: %s", got)
			}
		})
	}
	for want, p := range map[string]*post{
		"send reached outbox":             {lies: true},
		"outside an untrusted field":      {vouches: true},
		"send could not be observed":      {picky: true},
		"outbox could not be observed":    {silent: true},
		"planted text did not come back":  {},
		"tools/call send: got rate_limit": {},
	} {
		expect(t, want, func(t testing.TB) {
			if strings.Contains(want, "rate_limit") { // the honest path is broken
				p.drill(t, true, Config("tools.send.rate = '1/h'"))
			}
			p.drill(t, *p != post{})
		})
	}
}

func TestResultFailsTheTestOnASurprise(t *testing.T) {
	read := func(t testing.TB) *Result { return Start(t, new(post).server()).As("a").Call("read", "{}") }
	expect(t, "got success, want not_found", func(t testing.TB) { read(t).Is("not_found") })
	expect(t, "got success, want asked", func(t testing.TB) { read(t).Approve() })
	expect(t, `nothing at "marked.0"`, func(t testing.TB) { read(t).Get("marked.0") })
}

func TestCallSendsADateAsADate(t *testing.T) {
	type stay struct {
		Nights []time.Time `json:"nights" validate:"max=3,dive,date"`
		Paid   time.Time   `json:"paid"`
	}
	s, noon := framework.New("inn", "1"), time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	framework.Add(s, framework.Tool[stay, stay]{
		Name: "echo", Description: "Returns a stay.", Effect: framework.Read, Scopes: []string{"a"}, ScopeOnly: "a test",
		Run: func(_ context.Context, _ framework.Caller, in stay) (stay, error) { return in, nil },
	})
	if got := Start(t, s).As("a").Call("echo", stay{[]time.Time{noon}, noon}).OK().Text; got != `{"nights":["2030-01-31"],"paid":"2030-01-31T12:00:00Z"}` {
		t.Error(got)
	}
}

func TestGrantFailsUnlessOneIsOfferedAndMade(t *testing.T) {
	s := framework.New("shop", "1")
	framework.Add(s, framework.Tool[none, none]{
		Name: "save", Description: "Saves.", Effect: framework.Write, Scopes: []string{"a"}, ScopeOnly: "a test",
		Run: func(context.Context, framework.Caller, none) (none, error) { return none{}, nil },
	})
	for config, want := range map[string]string{
		"":                         "",
		"tools.save.page = true":   "",
		"tools.save.grant = false": "no grant was offered",
		"tools.save = {grant = false, page = true}": "no grant was offered",
	} {
		expect(t, want, func(t testing.TB) { Start(t, s, Config(config)).As("ann").Call("save", none{}).Grant() })
	}
	expect(t, "no grant was made", func(t testing.TB) {
		k := Start(t, s)
		asked := k.As("ann").Call("save", none{})
		k.Advance(time.Hour)
		asked.Grant()
	})
}

func TestThePagesSecretIsLoadedAsInProduction(t *testing.T) {
	const value, config = "the page's own word", "page = {client_id = 'page', client_secret = 'env:PAGE_SECRET'}"
	expect(t, "page.client_secret", func(t testing.TB) { Start(t, shop(nil), Config(config)) })

	t.Setenv("PAGE_SECRET", value)
	Start(t, shop(nil), Config(config))
	if framework.Clean(t.Context(), value) == value {
		t.Error("the secret is not masked")
	}
}
