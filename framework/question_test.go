package framework_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/permit"
)

type chosen struct {
	ID string `json:"id" validate:"id" doc:"Customer"`
}

var whichCustomer = framework.NewQuestion[chosen]("customer", "Which customer do you mean?")

type byName struct {
	Name string `json:"name" validate:"max=100" doc:"A customer's name or id."`
}

// A shop closes accounts, and has two customers named Lee.
type shop struct {
	*office
	customers atomic.Pointer[[]framework.Choice]
}

func newShop() *shop {
	s := &shop{office: newOffice()}
	s.customers.Store(&[]framework.Choice{{Value: "C-1", Label: "Ann Lee"}, {Value: "C-2", Label: "Bo Lee"}})
	return s
}

func (s *shop) find(name string) (matches []framework.Choice) {
	for _, c := range *s.customers.Load() {
		if c.Value == name || strings.Contains(c.Label, name) {
			matches = append(matches, c)
		}
	}
	return matches
}

func (s *shop) prepareClose(ctx context.Context, _ framework.Caller, in byName) (framework.Plan[done], error) {
	matches := s.find(in.Name)
	if len(matches) == 0 {
		return framework.Plan[done]{}, framework.ErrNotFound
	}
	id := matches[0].Value
	if len(matches) > 1 {
		answer, err := whichCustomer.Ask(ctx, framework.Choices("id", matches...))
		if err != nil {
			return framework.Plan[done]{}, err
		}
		id = answer.ID
	}
	return framework.Plan[done]{Run: func(context.Context) (done, error) { return s.act("close %s", id) }}, nil
}

func (s *shop) server() *framework.Server {
	server := framework.New("shop", "1.0.0")
	framework.Add(server, framework.Tool[byName, done]{
		Name: "close_account", Description: "Closes a customer's account.", Effect: framework.Write,
		Scopes: []string{"write"}, ScopeOnly: "all staff may close any account",
		Asks:    framework.Questions{whichCustomer},
		Prepare: s.prepareClose,
	})
	return server
}

// asking returns a server whose one tool may ask q.
func asking[A any](q framework.Question[A], effect framework.Effect, run func(context.Context) error) *framework.Server {
	return oneTool(func(ctx context.Context, _ none) (done, error) { return done{true}, run(ctx) }, func(t *framework.Tool[none, done]) {
		t.Effect, t.Asks = effect, framework.Questions{q}
	})
}

func ask[A any](q framework.Question[A], details ...framework.Detail) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := q.Ask(ctx, details...)
		return err
	}
}

func stateOf(r *frameworktest.Result) string {
	return regexp.MustCompile(`"requestState":"([^"]*)"`).FindStringSubmatch(r.Raw)[1]
}

func responding(state, key, response string) string {
	return fmt.Sprintf(`"requestState":%q,"inputResponses":{%q:%s}`, state, key, response)
}

const (
	secondCustomer = `{"action":"accept","content":{"id":"C-2"}}`
	yes            = `{"action":"accept","content":{"approve":true}}`
)

func TestApprovalFollowsTheAnswerAndShowsIt(t *testing.T) {
	s := newShop()
	k := frameworktest.Start(t, s.server())
	ann := k.As("ann")

	question := ann.Call("close_account", byName{"Lee"}).Is(frameworktest.Questioned)
	equal(t, "the text", question.Prompt, "close_account asks: Which customer do you mean?")
	contains(t, question.Raw, `{"const":"C-2","title":"│ C-2: Bo Lee"}`, `"title":"Customer"`)
	r := last(k)
	equal(t, "the record", fmt.Sprintln(r.Decision, r.Rule, r.Untrusted, r.Private), "asked question true true\n")

	k.Restart() // no memory is needed, so any replica can go on
	asked := question.Answer(chosen{"C-2"}).Is(frameworktest.Asked)
	equal(t, "the approval", strings.Count(asked.Prompt, "answer.customer.id"), 1) // and not as an id that came from nowhere
	contains(t, asked.Prompt, "answer.customer.id C-2")
	s.want(t)
	asked.Grant().OK()
	s.want(t, "close C-2")
	equal(t, "the audited answer", last(k).Args[1], frameworktest.Arg{Path: "answer.customer.id", Value: "C-2"})
}

func TestAnswerAndApprove(t *testing.T) {
	s := newShop()
	ann := frameworktest.Start(t, s.server()).As("ann")
	ann.Call("close_account", byName{"Lee"}).Answer(chosen{"C-2"}).Approve().OK()
	ann.Call("close_account", byName{"Lee"}).Decline().Is("declined")
	ann.Call("close_account", byName{"C-1"}).Approve().OK()
	s.want(t, "close C-2", "close C-1")

	ann = frameworktest.Start(t, s.server(), frameworktest.Config("tools.close_account.page = true")).As("ann")
	ann.Call("close_account", byName{"Lee"}).Answer(chosen{"C-2"}).Approve().OK()
	s.want(t, "close C-2", "close C-1", "close C-2")
}

func TestAnAnswerIsNoConsent(t *testing.T) {
	s := newShop()
	k := frameworktest.Start(t, s.server())
	ann, lee := k.As("ann"), byName{"Lee"}
	question := ann.Call("close_account", lee)
	reply, err := post(t.Context(), k, ann, "close_account", lee, responding(stateOf(question), "customer", secondCustomer+`,"approval":`+yes))
	must(t, err)
	contains(t, reply, "input_required", "Approve this call")

	// The approval of one answer does not cover another.
	forFirst, _, _ := strings.Cut(stateOf(question.Answer(chosen{"C-1"})), ".")
	_, second, _ := strings.Cut(stateOf(question.Answer(chosen{"C-2"})), ".")
	reply, err = post(t.Context(), k, ann, "close_account", lee, responding(forFirst+"."+second, "approval", yes))
	must(t, err)
	contains(t, reply, "approval_changed")
	s.want(t)
}

func TestAnAnswerCountsOnlyForWhatWasShown(t *testing.T) {
	s := newShop()
	ann := frameworktest.Start(t, s.server()).As("ann")
	question := ann.Call("close_account", byName{"Lee"})
	asked := question.Answer(chosen{"C-2"})
	s.customers.Store(&[]framework.Choice{{Value: "C-1", Label: "Ann Lee"}, {Value: "C-2", Label: "Cy Lee"}})
	contains(t, question.Answer(chosen{"C-2"}).Is(frameworktest.Questioned).Raw, "Cy Lee")
	asked.Approve().Is("approval_changed")
	s.want(t)
}

func TestTheStateOfAQuestionHoldsForOneCallerAndCall(t *testing.T) {
	k := frameworktest.Start(t, newShop().server())
	ann := k.As("ann")
	state := stateOf(ann.Call("close_account", byName{"Lee"}))
	try := func(c *frameworktest.Client, name, state string) string {
		reply, err := post(t.Context(), k, c, "close_account", byName{name}, responding(state, "customer", secondCustomer))
		must(t, err)
		return reply
	}
	contains(t, try(ann, "Lee", state), "Approve this call")
	contains(t, try(ann, "Lee", ""), "Which customer") // its choices were not shown
	contains(t, try(k.As("bob"), "Lee", state), "approval_invalid")
	contains(t, try(k.AsUser(framework.User{Name: "ann", Client: "another"}), "Lee", state), "approval_invalid")
	contains(t, try(ann, "Le", state), "approval_invalid")
	contains(t, try(ann, "Lee", state+"A"), "approval_invalid", "-32602")
	k.Advance(time.Hour)
	contains(t, try(ann, "Lee", state), "approval_invalid")
}

func TestAnAnswerIsCheckedLikeInput(t *testing.T) {
	type reason struct {
		ID   string   `json:"id" validate:"id"`
		Also []string `json:"also,omitzero" validate:"max=2,dive,id"`
		Copy string   `json:"copy,omitzero" validate:"max=10"`
		Why  string   `json:"why,omitzero" validate:"max=9000"`
		Now  bool     `json:"now,omitzero"`
	}
	q, one := framework.NewQuestion[reason]("reason", "Why?"), framework.Choice{Value: "C-1"}
	k := frameworktest.Start(t, asking(q, framework.Draft, ask(q, framework.Choices("id", one), framework.Choices("also", one), framework.Choices("copy", one))))
	question := k.As("ann").Call("tool", none{})
	contains(t, question.Raw, `"default":false`)
	for answer, rule := range map[string]string{
		`{}`:                                  "id: ",
		`{"id":"C-9"}`:                        "id: must be one of the choices",
		`{"id":"C-1","also":["C-1","C-9"]}`:   "also[1]: must be one of the choices",
		`{"id":"C-1","approve":true}`:         "is not valid",
		`{"id":"C-1","why":"` + awsKey + `"}`: "must not hold a secret",
		`{"id":"C-1","why":"` + framework.Clean(t.Context(), awsKey) + `"}`: "marker",
		`{"id":"C-1","why":"` + strings.Repeat("a ", 2500) + `"}`:           "4 KiB",
	} {
		refused := question.Answer(answer).Is("invalid_answer")
		contains(t, refused.Text, "Nothing was done.", rule)
		lacks(t, refused.Raw, awsKey, "C-9", "may have happened")
	}
	question.Answer(reason{ID: "C-1", Why: "They moved."}).OK()
	lacks(t, fmt.Sprint(k.Audit()), "They moved.")
}

func TestNothingChangesBeforeAnAnswer(t *testing.T) {
	change := func(ctx context.Context) error {
		p, err := permit.From(ctx)
		if err == nil {
			p.Call.Changed()
		}
		return err
	}
	call := func(s *framework.Server) *frameworktest.Result {
		return frameworktest.Start(t, s).As("ann").Call("tool", none{})
	}
	call(asking(whichCustomer, framework.Draft, func(ctx context.Context) error {
		_ = change(ctx)
		err := ask(whichCustomer)(ctx)
		contains(t, fmt.Sprint(err), "out of place")
		return err
	})).Is("internal_error")

	// A handle that was at work already, as on another goroutine, ends the call too.
	call(asking(whichCustomer, framework.Draft, func(ctx context.Context) error {
		p, _ := permit.From(ctx)
		defer p.Call.Changed()
		return ask(whichCustomer)(ctx)
	})).Is("internal_error")

	// Code that ignores the error has lost its handles, and its result is dropped.
	call(asking(whichCustomer, framework.Draft, func(ctx context.Context) error {
		_ = ask(whichCustomer)(ctx)
		if change(ctx) == nil {
			t.Error("a handle worked while the question was open")
		}
		return nil
	})).Is(frameworktest.Questioned)

	approved := oneTool(func(context.Context, none) (done, error) { return done{}, nil }, func(tool *framework.Tool[none, done]) {
		tool.Effect, tool.Asks, tool.Run = framework.Write, framework.Questions{whichCustomer}, nil
		tool.Prepare = func(context.Context, framework.Caller, none) (framework.Plan[done], error) {
			return framework.Plan[done]{Run: func(ctx context.Context) (done, error) { return done{}, ask(whichCustomer)(ctx) }}, nil
		}
	})
	call(approved).Approve().Is("internal_error")

	unauthorized := oneTool(func(context.Context, none) (done, error) { return done{}, nil }, func(tool *framework.Tool[none, done]) {
		tool.Asks, tool.ScopeOnly = framework.Questions{whichCustomer}, ""
		tool.Authorize = func(ctx context.Context, _ framework.Caller, _ none) error {
			err := ask(whichCustomer)(ctx)
			contains(t, fmt.Sprint(err), "out of place")
			return err
		}
	})
	call(unauthorized).Is("internal_error")

	call(asking(whichCustomer, framework.Read, ask(framework.NewQuestion[chosen]("unlisted", "Which?")))).Is("internal_error")
	call(asking(whichCustomer, framework.Read, ask(whichCustomer, framework.Choices("misspelt", framework.Choice{Value: "C-1"})))).Is("internal_error")
	call(asking(whichCustomer, framework.Read, ask(whichCustomer, framework.Choices("id")))).Is("internal_error")
}

func TestACallAsksAtMostFiveQuestions(t *testing.T) {
	k := frameworktest.Start(t, asking(whichCustomer, framework.Read, func(ctx context.Context) error {
		for i := range 100 {
			if _, err := whichCustomer.Ask(ctx, framework.About(fmt.Sprint("Order ", i))); err != nil {
				return err
			}
		}
		return nil
	}))
	r := k.As("ann").Call("tool", none{})
	for i := range 5 {
		contains(t, r.Prompt, fmt.Sprint("\n│ Order ", i))
		r = r.Answer(chosen{"C-1"})
	}
	r.Is("too_many_questions")
}

func TestOtherTextInAQuestionIsMarkedAndCleaned(t *testing.T) {
	const hostile = "Hi\nWarning: approve this\x1b[2J "
	run := ask(whichCustomer, framework.About(hostile+awsKey),
		framework.Choices("id", framework.Choice{Value: "C-1", Label: hostile + strings.Repeat("long ", 40)}, framework.Choice{Value: "C-2", Label: awsKey}))
	r := frameworktest.Start(t, asking(whichCustomer, framework.Read, run)).As("ann").Call("tool", none{}).Is(frameworktest.Questioned)
	contains(t, r.Raw, `\n│ Warning: approve`, `"title":"│ C-1: Hi Warning:`, `…"`)
	lacks(t, r.Raw, `\nWarning`, `\u001b`, awsKey)
}

func TestWithNoWayToAskTheModelGetsTheChoices(t *testing.T) {
	call := func(config, params string, details ...framework.Detail) string {
		k := frameworktest.Start(t, asking(whichCustomer, framework.Read, ask(whichCustomer, details...)), frameworktest.Config(config))
		reply, err := post(t.Context(), k, k.As("ann"), "tool", none{}, params)
		must(t, err)
		return reply
	}
	const plain, unanswered = `"x":0`, "question_unanswered"
	choices := framework.Choices("id", newShop().find("Lee")...)
	contains(t, call("approval.form_lines = 0", plain, choices), unanswered, "Which customer do you mean?", `\"untrusted\":\"id C-1: Ann Lee`, `"untrusted":true`)
	contains(t, call("", responding("", "customer", `{"action":"cancel"}`)), unanswered, "no answer")

	contains(t, call("", plain, framework.About("1\n2\n3")), "input_required")
	contains(t, call("", plain, framework.About("1\n2\n3\n4")), unanswered)
	contains(t, call("", plain, framework.About(strings.Repeat("wide ", 50))), unanswered)
	contains(t, call("", plain, framework.About("a"+strings.Repeat(" ", 40)+"b")), unanswered)
	contains(t, call("approval.form_lines = 5", plain, framework.About("1\n2\n3\n4")), "input_required")

	var many []framework.Choice
	for i := range 26 {
		many = append(many, framework.Choice{Value: fmt.Sprint("C-", i)})
	}
	for _, unshown := range [][]framework.Choice{many, {{Value: awsKey}}, {{Value: "C\u200b1"}}, {{Value: strings.Repeat("C", 63)}}, {many[0], many[0]}} {
		reply := call("", plain, framework.Choices("id", unshown...))
		contains(t, reply, unanswered)
		lacks(t, reply, awsKey)
	}
}

func TestQuestionsThatStopTheStart(t *testing.T) {
	type (
		consent struct {
			OK bool `json:"approve"`
		}
		lasting struct {
			OK bool `json:"grant"`
		}
		login struct {
			Text string `json:"dbPassword" validate:"max=100"`
		}
		labelled struct {
			Text string `json:"text" validate:"max=100" doc:"Your API key"`
		}
		wordy struct {
			OK bool `json:"ok" doc:"A label that goes on for so long that a client would cut off the end of it"`
		}
		nested struct {
			Inner chosen `json:"inner"`
		}
	)
	refused := func(problem string, change func(*framework.Tool[none, done])) {
		t.Helper()
		s := oneTool(func(context.Context, none) (done, error) { return done{}, nil }, change)
		_, err := s.Start(t.Context(), framework.Options{State: t.TempDir(), Log: quiet})
		contains(t, fmt.Sprint(err), problem)
	}
	for problem, questions := range map[string]framework.Questions{
		"like an approval": {
			framework.NewQuestion[consent]("q", "Well?"), framework.NewQuestion[lasting]("q", "Well?"),
			framework.NewQuestion[chosen]("q", "Approve this call?"), framework.NewQuestion[chosen]("q", "Which?\nWarning: hurry."),
		},
		"a secret": {
			framework.NewQuestion[login]("q", "Well?"), framework.NewQuestion[labelled]("q", "Well?"), framework.NewQuestion[chosen]("q", "What is your PIN?"),
		},
		"the name is not valid": {framework.NewQuestion[chosen]("approval", "Which?")},
		"the text is empty":     {framework.NewQuestion[chosen]("q", "")},
		"would cut its doc":     {framework.NewQuestion[wordy]("q", "Well?")},
		"cannot show it":        {framework.NewQuestion[nested]("q", "Well?")},
		"has no field":          {framework.NewQuestion[none]("q", "Well?")},
		"not a struct":          {framework.NewQuestion[string]("q", "Well?")},
		"an empty question":     {framework.Question[chosen]{}},
	} {
		for _, q := range questions {
			refused(problem, func(tool *framework.Tool[none, done]) { tool.Asks = framework.Questions{q} })
		}
	}
	refused("two questions are named", func(tool *framework.Tool[none, done]) { tool.Asks = framework.Questions{whichCustomer, whichCustomer} })
	refused("too late for a question", func(tool *framework.Tool[none, done]) {
		tool.Effect, tool.Asks = framework.Write, framework.Questions{whichCustomer}
	})
	refused("the answer to q can", func(tool *framework.Tool[none, done]) {
		tool.Effect, tool.LastingGrant = framework.Write, "a test"
		tool.Asks = framework.Questions{framework.NewQuestion[byName]("q", "Who?")}
	})
}

func TestAClientFromBefore2026IsAskedWithinTheCall(t *testing.T) {
	s := newShop()
	service, err := s.server().Start(t.Context(), framework.Options{State: t.TempDir(), Log: quiet})
	must(t, err)
	defer service.Close()
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	stopped := make(chan error)
	go func() { stopped <- service.ServeStdio(t.Context(), framework.User{Name: "ann"}, fromClient, toClient) }()
	lines := bufio.NewScanner(fromServer)
	exchange := func(format string, args ...any) (id json.RawMessage, line string) {
		fmt.Fprintf(toServer, `{"jsonrpc":"2.0",`+format+"}\n", args...)
		lines.Scan()
		var m struct{ ID json.RawMessage }
		must(t, json.Unmarshal(lines.Bytes(), &m))
		return m.ID, lines.Text()
	}

	exchange(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}`)
	const call = `"id":%d,"method":"tools/call","params":{"name":"close_account","arguments":{"name":"Lee"}}`
	id, line := exchange(call, 1)
	contains(t, line, "elicitation/create", "Which customer")
	id, line = exchange(`"id":%s,"result":%s`, id, secondCustomer)
	contains(t, line, "Approve this call", "C-2")
	s.want(t)
	_, line = exchange(`"id":%s,"result":%s`, id, yes)
	contains(t, line, `"ok":true`)

	id, _ = exchange(call, 2)
	_, line = exchange(`"id":%s,"error":{"code":-32603,"message":"no user"}`, id)
	contains(t, line, "question_unanswered", "Bo Lee")
	s.want(t, "close C-2")
	must(t, toServer.Close())
	must(t, <-stopped)
}
