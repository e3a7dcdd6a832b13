package approval_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/masugata-dev/masugata/internal/approval" //nolint:revive // the rules read better bare
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
	"github.com/masugata-dev/masugata/internal/state/statetest"
)

var must = statetest.Must

// A bench is a desk, with ann's calls to it.
type bench struct {
	*Desk
	statetest.Clock
	t *testing.T
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t}
	store := state.NewMemory(t.TempDir(), state.Options{Now: b.Clock.Now})
	keeper, err := provenance.NewKeeper(store, []byte("key"), b.Clock.Now)
	must(t, err)
	b.Desk = &Desk{Store: store, Provenance: keeper, Key: []byte("key"), Now: b.Clock.Now, Expires: 10 * time.Minute, GrantFor: time.Hour, GrantCalls: 3}
	return b
}

func request(e effect.Effect) Request {
	r := Request{Caller: "ann", Room: OwnRoom, Page: true, Grantable: "tool", Action: Action{
		Server: "desk", Subject: "ann", Tenant: "north", Client: "app", Tool: "tool", Effect: e,
		Args: []Arg{{Path: "n", Text: "10"}}, Preview: []byte("Hello"),
	}}
	if e.Outbound() {
		r.Action.To = []string{"docs.example"}
	}
	return r
}

func onPage(r Request) Request {
	r.PageOnly = true
	return r
}

func saying(r Request, text string) Request {
	r.Action.Args = []Arg{{Path: "n", Text: text}}
	return r
}

func answering(r Request, id string, c Choice) Request {
	r.State, r.Answer = id, c
	return r
}

// decide puts r to d as the pipeline does, with the caller's history.
func (b *bench) decide(d *Desk, r Request) (v Verdict, err error) {
	if r.History, err = b.Provenance.Recall(b.t.Context(), r.Caller); err != nil {
		return v, err
	}
	return d.Decide(b.t.Context(), &r)
}

func (b *bench) list() Overview {
	b.t.Helper()
	o, err := b.List(b.t.Context(), "ann")
	must(b.t, err)
	return o
}

func (b *bench) prompt(caller, id string) (*Prompt, error) {
	return b.Prompt(b.t.Context(), caller, Pending{Heading: Heading{ID: id}})
}

// want puts r to the desk, and checks the verdict's rule.
func (b *bench) want(rule string, r Request) Verdict {
	b.t.Helper()
	v, err := b.decide(b.Desk, r)
	must(b.t, err)
	if allows := slices.Contains([]string{RuleApproved, RuleGrant, RuleWaiver, RuleTrustedURL}, rule); v.Rule != rule || v.Allowed() != allows {
		b.t.Fatalf("rule %q, allowed %t; want %q", v.Rule, v.Allowed(), rule)
	}
	return v
}

func (b *bench) choose(id string, c Choice) {
	b.t.Helper()
	_, err := b.Choose(b.t.Context(), "ann", id, c)
	must(b.t, err)
}

func (b *bench) gone(what string, err error) {
	b.t.Helper()
	if !errors.Is(err, ErrGone) {
		b.t.Errorf("%s: %v, want ErrGone", what, err)
	}
}

func TestAnApprovalWorksOnce(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	asked := b.want(RuleForm, r)
	b.want(RuleApproved, answering(r, asked.ID, Approve))
	b.want(RuleInvalid, answering(r, asked.ID, Approve))
	b.want(RuleForm, r)
}

func TestOnlyAYesToAnOpenQuestionApproves(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	b.want(RuleForm, answering(r, "", Approve))
	b.want(RuleForm, answering(r, "", Approve)) // nor now that a form is open
	b.want(RuleInvalid, answering(r, "made-up", Approve))
	for _, c := range []Choice{Decline, "", "yes"} {
		id := b.want(RuleForm, r).ID
		b.want(RuleDeclined, answering(r, id, c))
		b.want(RuleInvalid, answering(r, id, Approve))
	}

	id := b.want(RuleForm, r).ID
	stranger := answering(r, id, Approve)
	stranger.Caller = "bob"
	b.want(RuleInvalid, stranger)
	b.want(RuleInvalid, onPage(answering(r, id, Approve)))

	id = b.want(RuleForm, r).ID
	b.Abandon(t.Context(), "ann", id)
	b.want(RuleInvalid, answering(r, id, Approve))
}

func TestAnApprovalIsBoundToTheWholeAction(t *testing.T) {
	for name, change := range map[string]func(*Action){
		"server":      func(a *Action) { a.Server = "other" },
		"subject":     func(a *Action) { a.Subject = "bob" },
		"tenant":      func(a *Action) { a.Tenant = "south" },
		"client":      func(a *Action) { a.Client = "other" },
		"tool":        func(a *Action) { a.Tool = "other" },
		"effect":      func(a *Action) { a.Effect = effect.Fetch },
		"destination": func(a *Action) { a.To = append(a.To, "other.example") },
		"argument":    func(a *Action) { a.Args[0].Text = "11" },
		"type":        func(a *Action) { a.Args[0].Literal = true },
		"preview":     func(a *Action) { a.Preview = []byte("Hello\xff") },
	} {
		t.Run(name, func(t *testing.T) {
			b, r, changed := newBench(t), request(effect.Send), request(effect.Send)
			change(&changed.Action)
			id := b.want(RuleForm, r).ID
			b.want(RuleChanged, answering(changed, id, Approve))
			b.want(RuleInvalid, answering(r, id, Approve))

			b.choose(b.want(RulePage, onPage(r)).ID, Approve)
			b.want(RulePage, onPage(changed))
			b.want(RuleApproved, onPage(r))
		})
	}
}

func TestAnApprovalExpires(t *testing.T) {
	for after, rule := range map[time.Duration]string{
		10*time.Minute - 1: RuleApproved,
		10 * time.Minute:   RuleInvalid,
		-30 * time.Second:  RuleApproved, // another replica's clock
		-time.Hour:         RuleInvalid,
	} {
		b, r := newBench(t), request(effect.Send)
		form, page := b.want(RuleForm, r).ID, b.want(RulePage, onPage(saying(r, "2"))).ID
		b.choose(page, Approve)
		b.Advance(after)
		b.want(rule, answering(r, form, Approve))
		b.want(rule, answering(saying(r, "2"), page, ""))
	}
}

func TestFiftyRetriesAtOnce(t *testing.T) {
	b, form, page, granted := newBench(t), request(effect.Send), onPage(request(effect.Destroy)), request(effect.Write)
	form = answering(form, b.want(RuleForm, form).ID, Approve)
	b.choose(b.want(RulePage, page).ID, Approve)
	b.grant(granted)
	for r, want := range map[*Request]int{&form: 1, &page: 1, &granted: b.GrantCalls} {
		ran := statetest.AtOnce(t, 50, func(int) (bool, error) {
			v, err := b.decide(b.Desk, *r)
			return v.Allowed(), err
		})
		if ran != want {
			t.Errorf("%s ran %d times, want %d", r.Action.Effect, ran, want)
		}
	}
}

func TestRoutes(t *testing.T) {
	for name, change := range map[string]func(*Request){
		"no form":   func(r *Request) { r.Room = Room{} },
		"page only": func(r *Request) { r.PageOnly = true },
		"secret":    func(r *Request) { r.Action.Secret = true },
		"long":      func(r *Request) { r.Action.Preview = []byte(strings.Repeat("x", 5000)) },
	} {
		t.Run(name, func(t *testing.T) {
			b, r := newBench(t), request(effect.Send)
			change(&r)
			r.Page = false
			b.want(RuleNoRoute, r)
			r.Page = true
			v := b.want(RulePage, r)
			p, err := b.prompt("ann", v.ID)
			if must(t, err); v.Text != "" || string(p.Preview) != string(r.Action.Preview) || p.Secret != r.Action.Secret {
				t.Errorf("the client gets %q, and the page %+v", v.Text, p)
			}
		})
	}
}

func TestThePageAloneSaysYesToItsQuestions(t *testing.T) {
	b, r := newBench(t), onPage(request(effect.Send))
	first := b.want(RulePage, r)
	b.want(RulePage, answering(r, first.ID, Approve))
	b.want(RulePage, answering(r, "", Decline)) // an answer to nothing
	if again := b.want(RulePage, r); again.ID != first.ID || again.New || !first.New {
		t.Errorf("a repeated call opened %+v", again)
	}
	_, err := b.Choose(t.Context(), "bob", first.ID, Approve)
	b.gone("another caller's choice", err)
	b.Abandon(t.Context(), "bob", first.ID)
	_, err = b.prompt("bob", first.ID)
	b.gone("another caller's look", err)
	_, err = b.prompt("ann", first.ID)
	must(t, err)

	b.choose(first.ID, Decline)
	_, err = b.prompt("ann", first.ID)
	b.gone("a decided question", err)
	_, err = b.Choose(t.Context(), "ann", first.ID, Approve)
	b.gone("a second choice", err)
	b.want(RuleDeclined, answering(r, first.ID, NoAnswer))

	id := b.want(RulePage, r).ID
	b.choose(id, Approve)
	b.want(RuleInvalid, answering(r, first.ID, Approve)) // a closed question's state
	b.want(RuleDeclined, answering(r, id, Decline))

	_, err = b.Choose(t.Context(), "ann", b.want(RuleForm, request(effect.Send)).ID, Approve)
	b.gone("a form's question", err)
}

func TestQuestionsAreCappedByCaller(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	for range 2 * MaxPending {
		b.want(RuleForm, r) // asking again takes no more room
	}
	b.grant(request(effect.Write))
	var last string
	for i := range MaxPending { // the last takes the place of the form
		last = b.want(RulePage, onPage(saying(r, "x"+strconv.Itoa(i)))).ID
	}
	b.want(RuleTooMany, saying(r, "one more"))
	b.choose(last, Decline)
	b.want(RuleForm, saying(r, "one more"))
	b.want(RuleGrant, request(effect.Write))
	other := r
	other.Caller = "bob"
	b.want(RuleForm, other)

	b.Advance(b.Expires)
	large := strings.Repeat("x", 7<<20)
	for range 4 { // more than the store holds, unless closed prompts are dropped
		id := b.want(RulePage, saying(r, large)).ID
		b.want(RuleTooMany, saying(r, large+"!"))
		b.want(RuleDeclined, answering(saying(r, large), id, Decline))
		b.Abandon(t.Context(), "ann", b.want(RulePage, saying(r, large)).ID)
	}
}

func TestEqualCallsThatWaitEachKeepTheirForm(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	r.Waits = true
	first := b.want(RuleForm, r).ID
	second := b.want(RuleForm, r).ID
	for range MaxPending - 1 { // the oldest gives way to the last
		b.want(RuleForm, r)
	}
	b.want(RuleInvalid, answering(r, first, Approve))
	b.want(RuleApproved, answering(r, second, Approve))
}

func TestResumeIsTrueOnceAQuestion(t *testing.T) {
	b, r := newBench(t), onPage(request(effect.Send))
	id := b.want(RulePage, r).ID
	resume := func(caller, tool, id string, want bool) {
		t.Helper()
		if ok, err := b.Resume(t.Context(), caller, tool, id); ok != want || err != nil {
			t.Errorf("Resume(%s, %s, %s) = %t, %v", caller, tool, id, ok, err)
		}
	}
	resume("bob", "tool", id, false)
	resume("ann", "other", id, false)
	resume("ann", "tool", "made-up", false)
	resume("ann", "tool", id, true)
	resume("ann", "tool", id, false)
	b.want(RulePage, answering(r, id, ""))
	resume("ann", "tool", id, true)
}

func TestWaivers(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	r.WaivedPerDay = 2
	secret := r
	secret.Action.Secret = true
	b.want(RulePage, secret)
	b.want(RuleInvalid, answering(r, "made-up", Approve))
	b.want(RuleWaiver, r)
	r.Caller = "bob" // the budget is the client's
	b.want(RuleWaiver, r)
	b.want(RuleApproved, answering(r, b.want(RuleForm, r).ID, Approve))

	otherTool, otherClient := r, r
	otherTool.Action.Tool, otherClient.Action.Client = "other", "other"
	b.want(RuleWaiver, otherTool)
	b.want(RuleWaiver, otherClient)
	b.Advance(24 * time.Hour)
	b.want(RuleWaiver, r)
}

func TestAwait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		id := b.want(RulePage, onPage(request(effect.Send))).ID
		wait := func(limit time.Duration) time.Duration {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			start := time.Now()
			b.Await(ctx, "ann", id)
			return time.Since(start).Truncate(time.Second)
		}
		time.AfterFunc(5*time.Second, func() { b.choose(id, Approve) })
		if undecided, decided := wait(2*time.Second), wait(time.Hour); undecided != 2*time.Second || decided != 3*time.Second {
			t.Errorf("waited %v for the deadline, then %v for the choice", undecided, decided)
		}
	})
}

func TestHowAQuestionStands(t *testing.T) {
	b, r := newBench(t), onPage(request(effect.Write))
	ask := func() string { return b.want(RulePage, r).ID }
	status := func(id string, want Status) {
		t.Helper()
		past := b.list().Past
		if last := past[len(past)-1]; last.ID != id || last.Status != want {
			t.Errorf("%+v, want %s", last, want)
		}
	}

	id := ask()
	b.choose(id, ApproveAndGrant)
	if o := b.list(); len(o.Approved) != 1 || o.Approved[0].Title != "n 10" {
		t.Errorf("an approval that has not run is not listed: %+v", o)
	}
	b.choose(id, Decline) // in another tab
	status(id, Withdrawn)
	b.want(RuleDeclined, answering(r, id, ""))

	again := b.want(RulePage, r) // the grant went with it, and the same call is asked about anew
	if again.ID == id || len(again.Prompt.Notes) != 1 {
		t.Errorf("asked again as %+v", again)
	}
	b.Advance(b.Expires - time.Second)
	b.choose(again.ID, Approve)
	b.Advance(time.Minute)
	b.want(RuleApproved, answering(r, again.ID, NoAnswer)) // the client's dialog was dismissed
	status(again.ID, Running)
	_, err := b.Choose(t.Context(), "ann", again.ID, Decline)
	b.gone("a no to a call that has begun", err)
	b.Finish(t.Context(), "ann", again.ID, Failed)
	status(again.ID, Failed)

	id = ask()
	b.Advance(b.Expires)
	status(id, Expired)
	id = ask()
	b.choose(id, Approve)
	b.Advance(b.Expires)
	status(id, Unused)
}

func TestAFormThatNobodyAnsweredIsNotDeclined(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	id := b.want(RuleForm, r).ID
	b.want(RuleNoRoute, answering(r, id, NoAnswer))
	b.want(RuleInvalid, answering(r, id, Approve))
}

func TestAnIDTellsOnlyItsOwnerThatItWasIssued(t *testing.T) {
	b := newBench(t)
	id := b.NewID("ann", "acme")
	_, inAny := b.Issued("ann", "", id)
	if _, inOther := b.Issued("ann", "other", id); inOther || !inAny {
		t.Errorf("in another tenant: %t; in any: %t", inOther, inAny)
	}
	if at, ok := b.Issued("ann", "acme", id); !ok || !at.Equal(b.Clock.Now()) {
		t.Errorf("issued at %v: %t", at, ok)
	}
	for caller, other := range map[string]string{"bob": id, "ann": "B" + id[1:], "": ""} {
		if _, ok := b.Issued(caller, "", other); ok {
			t.Errorf("%q is taken for an id of %q", other, caller)
		}
	}
}

func TestAWarningLeavesACallToAPerson(t *testing.T) {
	b, r := newBench(t), request(effect.Fetch)
	b.grant(r)
	r.WaivedPerDay, r.TrustedURL = 5, true
	b.want(RuleTrustedURL, r)
	r.Findings.Warning = "text was copied."
	if v := b.want(RuleForm, r); !strings.HasPrefix(v.Text, "Warning: text was copied.\n") || v.Prompt.Offer != "" {
		t.Errorf("the question is %q, with the offer %q", v.Text, v.Prompt.Offer)
	}
}
