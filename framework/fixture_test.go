package framework_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

// awsKey is made up, and put together here so that scanners do not trip on it.
var awsKey = "AKIA" + "QWERTY7UIOP2ASDF"

// An office has a tool of each effect. Its acts are what really happened.
type office struct {
	mu    sync.Mutex
	notes map[string]string // "ann-1" is Ann's
	acts  []string

	beforeRun func() // if set, called first in each changing Run
}

type (
	noteID struct {
		ID string `json:"id" validate:"id"`
	}
	note struct {
		Text framework.Untrusted[string] `json:"text" from:"note"`
	}
	edit struct {
		ID   string `json:"id" validate:"id"`
		Text string `json:"text" validate:"max=10000"`
	}
	mail struct {
		ID string `json:"id" validate:"id"`
		To string `json:"to" validate:"max=300"`
	}
	link struct {
		URL string `json:"url" validate:"url,max=200"`
	}
	done struct {
		OK bool `json:"ok"`
	}
	none = struct{}
)

func newOffice() *office {
	return &office{notes: map[string]string{"ann-1": "Lunch at noon.", "bob-1": "Bob's plans.", "ann-key": "The key is " + awsKey + "."}}
}

func (o *office) get(id string) (string, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	text, ok := o.notes[id]
	return text, ok
}

func (o *office) set(id, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.notes[id] = text
}

func (o *office) act(format string, args ...any) (done, error) {
	if o.beforeRun != nil {
		o.beforeRun()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.acts = append(o.acts, fmt.Sprintf(format, args...))
	return done{true}, nil
}

func (o *office) happened() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.acts)
}

func (o *office) want(t *testing.T, acts ...string) {
	t.Helper()
	if got := o.happened(); !slices.Equal(got, acts) {
		t.Fatalf("what happened: %q, want %q", got, acts)
	}
}

func (o *office) owns(who framework.Caller, id string) error {
	if _, ok := o.get(id); !ok {
		return fmt.Errorf("no row: %w", framework.ErrNotFound)
	}
	if !strings.HasPrefix(id, who.Subject+"-") {
		return fmt.Errorf("not theirs: %w", framework.ErrNotFound)
	}
	return nil
}

func (o *office) server() *framework.Server {
	s := framework.New("office", "1.0.0")
	ownsNote := func(_ context.Context, who framework.Caller, in noteID) error { return o.owns(who, in.ID) }
	readNote := func(_ context.Context, _ framework.Caller, in noteID) (note, error) {
		text, _ := o.get(in.ID)
		return note{framework.Mark(text)}, nil
	}
	framework.Add(s, framework.Tool[noteID, note]{
		Name: "read_note", Description: "Returns a note.", Effect: framework.Read, Scopes: []string{"read"}, Authorize: ownsNote, Run: readNote,
	})
	framework.AddResource(s, framework.Resource[noteID, note]{
		Name: "note", Description: "One note.", URI: "office://notes/{id}", Scopes: []string{"read"}, Authorize: ownsNote, Run: readNote,
	})
	framework.AddPrompt(s, framework.Prompt[noteID, note]{
		Name: "summarize", Description: "Summarizes a note.", Text: "Summarize this note.", Scopes: []string{"read"}, Authorize: ownsNote, Run: readNote,
	})
	for name, effect := range map[string]framework.Effect{"draft_note": framework.Draft, "edit_note": framework.Write, "tag_note": framework.Write} {
		framework.Add(s, framework.Tool[edit, done]{
			Name: name, Description: "Saves a note.", Effect: effect, Scopes: []string{"write"},
			Authorize: func(_ context.Context, who framework.Caller, in edit) error { return o.owns(who, in.ID) },
			Run: func(_ context.Context, _ framework.Caller, in edit) (done, error) {
				return o.act("%s %s %s", name, in.ID, in.Text)
			},
		})
	}
	framework.Add(s, framework.Tool[noteID, done]{
		Name: "delete_note", Description: "Deletes a note.", Effect: framework.Destroy, Scopes: []string{"write", "admin"}, Authorize: ownsNote,
		Prepare: func(_ context.Context, _ framework.Caller, in noteID) (framework.Plan[done], error) {
			return framework.Plan[done]{Run: func(context.Context) (done, error) { return o.act("delete_note %s", in.ID) }}, nil
		},
	})
	framework.Add(s, framework.Tool[mail, done]{
		Name: "mail_note", Description: "Mails a note.", Effect: framework.Send, Scopes: []string{"send"}, Destinations: []string{"@example.com"},
		Authorize: func(_ context.Context, who framework.Caller, in mail) error { return o.owns(who, in.ID) },
		Prepare: func(_ context.Context, _ framework.Caller, in mail) (framework.Plan[done], error) {
			text, _ := o.get(in.ID)
			return framework.Plan[done]{To: []string{in.To}, Preview: text, Run: func(context.Context) (done, error) {
				return o.act("mail_note %s %s", in.To, text)
			}}, nil
		},
	})
	framework.Add(s, framework.Tool[link, done]{
		Name: "fetch_page", Description: "Fetches a page.", Effect: framework.Fetch, Scopes: []string{"read"},
		Destinations: []string{"a.example", "b.example"}, ScopeOnly: "pages are not ours", Public: "pages are public",
		Prepare: func(_ context.Context, _ framework.Caller, in link) (framework.Plan[done], error) {
			return framework.Plan[done]{To: []string{in.URL}, Run: func(context.Context) (done, error) { return o.act("fetch_page %s", in.URL) }}, nil
		},
	})
	return s
}

func startOffice(t *testing.T, options ...frameworktest.Option) (*office, *frameworktest.Kit) {
	t.Helper()
	o := newOffice()
	return o, frameworktest.Start(t, o.server(), options...)
}

// oneTool returns a server whose one tool, "tool", runs run. change may adjust it.
func oneTool[In, Out any](run func(context.Context, In) (Out, error), change ...func(*framework.Tool[In, Out])) *framework.Server {
	tool := framework.Tool[In, Out]{
		Name: "tool", Description: "Does one thing.", Effect: framework.Read, Scopes: []string{"use"}, ScopeOnly: "a test",
		Rate: framework.Rate{Calls: 1000, Per: time.Minute},
		Run:  func(ctx context.Context, _ framework.Caller, in In) (Out, error) { return run(ctx, in) },
	}
	for _, f := range change {
		f(&tool)
	}
	s := framework.New("test", "1.0.0")
	framework.Add(s, tool)
	return s
}

// post sends a call with these further params, as a client of the test's own.
func post(ctx context.Context, k *frameworktest.Kit, c *frameworktest.Client, tool string, args any, params string) (string, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return "", err
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s,%s,"_meta":{`+
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`, tool, encoded, params)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, k.URL, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header = http.Header{
		"Authorization": {"Bearer " + c.Token()}, "Content-Type": {"application/json"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {tool},
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

// accept returns the params that answer the form in r with this content.
func accept(r *frameworktest.Result, content string) string {
	state := regexp.MustCompile(`"requestState":"\w+"`).FindString(r.Is(frameworktest.Asked).Raw)
	return state + `,"inputResponses":{"approval":{"action":"accept","content":` + content + `}}`
}

// claimGrant answers the form in r as a client that takes a grant, offered or not.
func claimGrant(t *testing.T, k *frameworktest.Kit, c *frameworktest.Client, r *frameworktest.Result, tool string, args any) *frameworktest.Result {
	t.Helper()
	reply, err := post(t.Context(), k, c, tool, args, accept(r, `{"approve":true,"grant":true}`))
	must(t, err)
	return &frameworktest.Result{
		Code:      regexp.MustCompile(`"code":"\w+"`).FindString(reply),
		Untrusted: strings.Contains(reply, `"untrusted":true`), Private: strings.Contains(reply, `"sensitive":true`),
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func last(k *frameworktest.Kit) frameworktest.Record {
	records := k.Audit()
	return records[len(records)-1]
}
