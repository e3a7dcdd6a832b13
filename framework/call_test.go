package framework_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func TestGoodCall(t *testing.T) {
	_, k := startOffice(t)
	r := k.As("ann").Call("read_note", noteID{"ann-1"}).OK()
	const output = `{"text":{"source":"note","untrusted":"Lunch at noon."}}`
	equal(t, "text", r.Text, output)
	contains(t, r.Raw, `"structuredContent":`+output, `"ifc":{"integrity":"untrusted","confidentiality":"private"}`)
	if !r.Untrusted || !r.Private {
		t.Errorf("labels: %+v", r)
	}
	got := last(k)
	equal(t, "record", fmt.Sprintln(got.Subject, got.Client, got.Tool, got.Effect, got.Decision, got.Outcome, got.Untrusted, got.Args),
		"ann dev read_note read allowed ok true [{id ann-1 0 }]\n")
}

func TestAnothersRecordLooksMissing(t *testing.T) {
	_, k := startOffice(t)
	ann := k.As("ann")
	theirs, missing := ann.Call("read_note", noteID{"bob-1"}).Is("not_found"), ann.Call("read_note", noteID{"bob-2"})
	equal(t, "reply", theirs.Raw, missing.Raw)
	equal(t, "rule", last(k).Rule, "authorize")
	k.As("bob").Call("read_note", noteID{"bob-1"}).OK()
}

func TestScopes(t *testing.T) {
	o, k := startOffice(t)
	writer := k.As("ann", "write")
	equal(t, "list", fmt.Sprint(slices.Sorted(slices.Values(writer.Tools()))), "[draft_note edit_note tag_note]")
	r := writer.Call("delete_note", noteID{"ann-1"}).Is("insufficient_scope")
	equal(t, "status", r.Status, http.StatusForbidden)
	contains(t, r.Text, "write admin")
	equal(t, "rule", last(k).Rule, "insufficient_scope")
	writer.Read("office://notes/ann-1").Is("insufficient_scope")
	writer.GetPrompt("summarize", map[string]string{"id": "ann-1"}).Is("insufficient_scope")
	o.want(t)
}

func TestRolesAndImpliedScopes(t *testing.T) {
	_, k := startOffice(t, frameworktest.Config("[auth]\nroles_claim = 'groups'\nroles.staff = ['write']\nimplies.write = ['read']"))
	k.AsUser(framework.User{Name: "ann", Scopes: []string{}, Claims: map[string]string{"groups": "staff"}}).Call("read_note", noteID{"ann-1"}).OK()
	k.AsUser(framework.User{Name: "ann", Scopes: []string{}}).Call("read_note", noteID{"ann-1"}).Is("insufficient_scope")
}

func TestInvalidArgumentsNameTheFieldAndNotTheValue(t *testing.T) {
	_, k := startOffice(t)
	for _, args := range []string{`{"id":"obey me"}`, `{"id":"ann-1","ID":"obey me"}`, `{"id":"obey me","id":"ann-1"}`, `{}`, `["obey me"]`} {
		r := k.As("ann").Call("read_note", args).Is("invalid_arguments")
		lacks(t, r.Raw, "obey me")
		equal(t, "decision", last(k).Decision, "refused")
	}
	contains(t, k.As("ann").Call("read_note", `{"id":"a b"}`).Text, "- id: ")
}

func TestUnknownToolIsAudited(t *testing.T) {
	_, k := startOffice(t)
	contains(t, k.As("ann").Call("nothing", `{}`).Is(frameworktest.ProtocolError).Raw, "-32602")
	equal(t, "record", last(k).Rule+" "+last(k).Tool, "unknown_tool nothing")
	k.As("ann").Call(awsKey, `{}`)
	equal(t, "tool", last(k).Tool, "")
}

type span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

func (s span) Validate() error {
	switch {
	case s.From == 13:
		panic("unlucky")
	case s.From < 0:
		return errors.New("an inner detail")
	case s.From > s.To:
		return framework.Errorf("from must not be after to.")
	}
	return nil
}

func TestValidateMethod(t *testing.T) {
	c := frameworktest.Start(t, oneTool(func(context.Context, span) (none, error) { return none{}, nil })).As("ann")
	c.Call("tool", span{1, 2}).OK()
	contains(t, c.Call("tool", span{2, 1}).Is("invalid_arguments").Text, "from must not be after to.")
	lacks(t, c.Call("tool", span{-1, 1}).Is("invalid_arguments").Raw, "inner detail")
	lacks(t, c.Call("tool", span{13, 14}).Is("internal_error").Raw, "unlucky")
}

func TestBigIntegerIsExactEverywhere(t *testing.T) {
	type big struct {
		N int64 `json:"n"`
	}
	k := frameworktest.Start(t, oneTool(func(_ context.Context, in big) (big, error) { return in, nil },
		func(t *framework.Tool[big, big]) { t.Effect = framework.Write }))
	asked := k.As("ann").Call("tool", `{"n":9007199254740995}`)
	contains(t, asked.Prompt, "9007199254740995")
	equal(t, "output", asked.Approve().Get("n"), "9007199254740995")
	equal(t, "audit", last(k).Args[0].Value, "9007199254740995")
}

func TestRateLimits(t *testing.T) {
	_, k := startOffice(t, frameworktest.Config("limits.rate = '6/m'\ntools.read_note.rate = '2/m'"))
	ann := k.As("ann")
	ann.Call("read_note", `{}`).Is("invalid_arguments") // charged too
	ann.Call("read_note", noteID{"ann-1"}).OK()
	r := ann.Call("read_note", noteID{"ann-1"}).Is("rate_limited")
	if r.Status != http.StatusOK || r.Wait < 20*time.Second || r.Wait > 30*time.Second {
		t.Errorf("status %d, wait %v", r.Status, r.Wait)
	}
	contains(t, r.Text, fmt.Sprintf("Wait %.0f s", r.Wait.Seconds()))
	k.As("bob").Call("read_note", noteID{"bob-1"}).OK()

	for range 3 {
		ann.Call("draft_note", edit{"ann-1", "x"}).OK()
	}
	equal(t, "flood", ann.Call("draft_note", edit{"ann-1", "x"}).Is("rate_limited").Status, http.StatusTooManyRequests)
	k.Advance(r.Wait)
	ann.Call("read_note", noteID{"ann-1"}).OK()
}

func TestDefaultRatesFollowTheEffect(t *testing.T) {
	_, k := startOffice(t)
	for tool, want := range map[string]int{"draft_note": 30, "mail_note": 10, "delete_note": 10} {
		calls := 0
		for calls < 100 && k.As("ann").Call(tool, `{}`).Code != "rate_limited" {
			calls++
		}
		if calls < want || calls > want+3 { // the clock runs meanwhile
			t.Errorf("%s allowed %d calls, want %d", tool, calls, want)
		}
	}
}

func TestCodeThatIgnoresItsDeadline(t *testing.T) {
	var (
		release = make(chan struct{})
		late    = make(chan bool, 1)
	)
	s := oneTool(func(ctx context.Context, in noteID) (none, error) {
		if in.ID == "hang" {
			<-release
			_, stillThere := framework.CallerFrom(context.WithoutCancel(ctx))
			late <- stillThere
		}
		return none{}, nil
	}, func(t *framework.Tool[noteID, none]) { t.Timeout = 300 * time.Millisecond })
	s.CallsAtOnce = 16 // one for each caller and tool
	k := frameworktest.Start(t, s)

	k.As("ann").Call("tool", noteID{"hang"}).Is("timeout")
	equal(t, "outcome", last(k).Outcome, "timeout")
	k.As("ann").Call("tool", noteID{"quick"}).Is("busy")
	k.As("bob").Call("tool", noteID{"quick"}).OK()
	close(release)
	equal(t, "powers after the deadline", <-late, false)
	for k.As("ann").Call("tool", noteID{"quick"}).Code == "busy" {
		k.Advance(time.Second)
	}
}

func TestUsersWithOneRequestIDGetTheirOwnReplies(t *testing.T) {
	o, k := startOffice(t)
	var calls sync.WaitGroup
	for i := range 20 {
		user := fmt.Sprint("user", i)
		o.set(user+"-1", "of "+user)
		calls.Go(func() { contains(t, k.As(user).Call("read_note", noteID{user + "-1"}).Text, `"of `+user+`"`) })
	}
	calls.Wait()
}

func TestCleanedTextIsNotSavedOverItsOriginal(t *testing.T) {
	o, k := startOffice(t)
	ann := k.As("ann")
	text := ann.Call("read_note", noteID{"ann-key"}).Get("text.untrusted")
	lacks(t, text, awsKey)
	refusal := ann.Call("draft_note", edit{"ann-key", text}).Is("cleaned_text").Text
	contains(t, refusal, "passage", "ask the user")
	lacks(t, refusal, "Leave that part out")
	ann.Call("draft_note", edit{"ann-key", "[a] list of <things>"}).OK()
	o.want(t, "draft_note ann-key [a] list of <things>")
}

func TestAuditKeepsNoFreeText(t *testing.T) {
	o, k := startOffice(t)
	o.beforeRun = func() { equal(t, "the last record when Run begins", last(k).Kind, "intent") }
	k.As("ann").Call("draft_note", edit{"ann-1", "a private matter"}).OK()
	k.As("ann").Call("read_note", noteID{awsKey})
	records := k.Audit()
	lacks(t, fmt.Sprint(records), "private matter", awsKey)
	if text := records[1].Args[1]; text.Length != 16 || len(text.Hash) != 32 || records[1].Call != records[0].Call {
		t.Errorf("records: %+v", records)
	}

	_, other := startOffice(t)
	other.As("ann").Call("draft_note", edit{"ann-1", "a private matter"}).OK()
	if last(other).Args[1].Hash == records[1].Args[1].Hash {
		t.Error("the hash is not keyed")
	}
}

func TestAuditRecordOfAHugeCallIsSmall(t *testing.T) {
	type many struct {
		N []int `json:"n" validate:"max=5000"`
	}
	k := frameworktest.Start(t, oneTool(func(context.Context, many) (none, error) { return none{}, nil }))
	k.As("ann").Call("tool", many{make([]int, 5000)}).OK()
	equal(t, "arguments recorded", len(last(k).Args), 257)
}

func TestReadOnlyAndDisabledTools(t *testing.T) {
	o, k := startOffice(t, frameworktest.ReadOnly())
	equal(t, "list", strings.Join(k.As("ann").Tools(), " "), "read_note")
	k.As("ann").Call("draft_note", edit{"ann-1", "x"}).Is(frameworktest.ProtocolError)
	o.want(t)

	_, k = startOffice(t, frameworktest.Config("tools.read_note.enabled = false"))
	k.As("ann").Call("read_note", noteID{"ann-1"}).Is(frameworktest.ProtocolError)
}

func TestTenantClaim(t *testing.T) {
	type tenant struct {
		Name framework.Untrusted[string] `json:"name"`
	}
	k := frameworktest.Start(t, oneTool(func(ctx context.Context, _ none) (tenant, error) {
		who, _ := framework.CallerFrom(ctx)
		return tenant{framework.Mark(who.Tenant + " " + who.Claim("org"))}, nil
	}), frameworktest.Config("auth.tenant_claim = 'org'"))
	equal(t, "status without the claim", k.As("ann").Call("tool", none{}).Status, http.StatusUnauthorized)
	equal(t, "tenant", k.AsUser(framework.User{Name: "ann", Claims: map[string]string{"org": "acme"}}).Call("tool", none{}).Get("name.untrusted"), "acme acme")
}

func TestEveryToolPassesTheKit(t *testing.T) {
	_, k := startOffice(t)
	k.As("ann").Check(map[string]any{"draft_note": edit{"ann-1", "x"}, "edit_note": edit{"ann-1", "x"}})
}

// A stuck input has a Validate that returns only when the tests end.
type stuck struct{}

func (stuck) Validate() error { select {} }

func TestValidateHasADeadline(t *testing.T) {
	k := frameworktest.Start(t, oneTool(func(context.Context, stuck) (none, error) { return none{}, nil },
		func(t *framework.Tool[stuck, none]) { t.Timeout = 10 * time.Millisecond }))
	k.As("ann").Call("tool", "{}").Is("timeout")
}

func TestAResourceCanBeSwitchedOff(t *testing.T) {
	_, k := startOffice(t, frameworktest.Config(`tools."resource:note".enabled = false`))
	k.As("ann").Read("office://notes/ann-1").Is("not_found")
	k.As("ann").Call("read_note", noteID{"ann-1"}).OK()
}

func TestAServerCanInsistOnATenant(t *testing.T) {
	s := newOffice().server()
	s.TenantClaim = "org"
	k := frameworktest.Start(t, s, frameworktest.Config("auth.tenant_claim = ''"))
	equal(t, "with no tenant", k.As("ann").Call("read_note", noteID{"ann-1"}).Status, 401)
	k.AsUser(framework.User{Name: "ann", Claims: map[string]string{"org": "acme"}}).Call("read_note", noteID{"ann-1"}).OK()
	equal(t, "tenant", last(k).Tenant, "acme")
}

func TestLargeCallsShareNoMemory(t *testing.T) {
	type text struct {
		Text string `json:"text" validate:"max=30000"`
	}
	var kept sync.Map
	k := frameworktest.Start(t, oneTool(func(_ context.Context, in text) (note, error) {
		kept.Store(strings.Clone(in.Text[:1]), in.Text)
		return note{framework.Mark(in.Text)}, nil
	}))
	var users sync.WaitGroup
	for _, name := range strings.Split("abcdefgh", "") {
		users.Go(func() {
			for size := 30000; size > 17000; size -= 1000 {
				sent := strings.Repeat(name, size)
				equal(t, "the reply is the caller's own", k.As(name).Call("tool", text{sent}).Get("text.untrusted") == sent, true)
			}
		})
	}
	users.Wait()
	for name, got := range kept.Range {
		equal(t, "others' bytes in what the tool kept", strings.Trim(got.(string), name.(string)), "")
	}
}
