package pipeline_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// purges returns n calls that differ.
func (b *bench) purges(n int, who pipeline.Person, page pipeline.Page) (calls []pipeline.Invocation) {
	for i := range n {
		in := b.purge(who)
		in.Page, in.Arguments = page, fmt.Appendf(nil, `{"n":%d}`, i)
		in.Endpoint.Rate = config.Rate{Calls: n, Per: time.Hour}
		calls = append(calls, in)
	}
	return calls
}

func rules(outcomes []pipeline.Outcome) map[string]int {
	counts := map[string]int{}
	for _, o := range outcomes {
		counts[o.Rule]++
	}
	return counts
}

func TestCallsThatFitAreOneForm(t *testing.T) {
	for choice, want := range map[approval.Choice]string{
		approval.Approve: approval.RuleApproved, approval.Decline: approval.RuleDeclined, approval.NoAnswer: approval.RuleNoRoute,
	} {
		b, ann := newBench(t), &person{waits: true, choice: choice}
		got := rules(b.InvokeAll(t.Context(), b.purges(3, ann, anyPage{})))
		if got[want] != 3 || ann.asked.Calls != 3 || (b.runs == 3) != (choice == approval.Approve) {
			t.Errorf("%s: %v, with %d runs after %+v", choice, got, b.runs, ann.asked)
		}
	}
}

func TestAClientThatCannotWaitRepeatsTheBatch(t *testing.T) {
	b := newBench(t)
	calls := b.purges(2, &person{}, anyPage{})
	question := b.InvokeAll(t.Context(), calls)[1].Question
	calls[0].Answer = pipeline.Answer{ID: question.ID, Choice: approval.Approve}
	calls[1].Arguments = []byte(`{"n":99}`)
	if got := b.InvokeAll(t.Context(), calls); got[0].Value == nil || got[1].Value != nil || b.runs != 1 {
		t.Errorf("%v, with %d runs", rules(got), b.runs)
	}
}

type anyPage struct{}

func (anyPage) Offer(id string) (string, error) { return "https://desk.example/" + id, nil }
func (anyPage) Index() (string, error)          { return "https://desk.example/", nil }

// A visitor decides on the page while the calls are held. Their client says yes to anything.
type visitor struct {
	person
	decide func()
}

func (v *visitor) Hold(context.Context, time.Duration, func(context.Context)) *pipeline.Refusal {
	v.decide()
	return nil
}

func TestABatchOnThePageIsOneQuestionWithAnAnswerForEach(t *testing.T) {
	b, ann := newBench(t), &visitor{person: person{waits: true, choice: approval.Approve}}
	calls := b.purges(40, ann, anyPage{})
	caller := calls[0].Caller.Key()
	ann.decide = func() {
		overview, _ := b.Desk.List(t.Context(), caller)
		for i, p := range overview.Waiting[:39] {
			choice := map[bool]approval.Choice{true: approval.Approve, false: approval.Decline}[i < 9]
			if _, err := b.Desk.Choose(t.Context(), caller, p.ID, choice); err != nil {
				t.Error(err)
			}
		}
	}
	got := rules(b.InvokeAll(t.Context(), calls))
	if got[approval.RuleApproved] != 9 || got[approval.RuleDeclined] != 30 || got[approval.RulePage] != 1 || b.runs != 9 || ann.asked != nil {
		t.Errorf("%v, with %d runs", got, b.runs)
	}
}

func TestABatchThatNothingCanShowIsRefused(t *testing.T) {
	b := newBench(t)
	outcomes := b.InvokeAll(t.Context(), b.purges(5, &person{waits: true, choice: approval.Approve}, nil))
	if got := rules(outcomes); got[approval.RuleNoRoute] != 5 || b.runs != 0 {
		t.Errorf("%v, with %d runs", got, b.runs)
	}
}

func TestABatchThatWasHandedBackRunsWhenRepeated(t *testing.T) {
	b, ann := newBench(t), &visitor{person: person{waits: true}, decide: func() {}}
	calls := b.purges(10, ann, anyPage{})
	calls[0].Endpoint.Rate.Calls = 100
	caller := calls[0].Caller.Key()
	b.InvokeAll(t.Context(), calls)
	overview, _ := b.Desk.List(t.Context(), caller)
	for _, p := range overview.Waiting[:7] {
		if _, err := b.Desk.Choose(t.Context(), caller, p.ID, approval.Approve); err != nil {
			t.Fatal(err)
		}
	}
	b.InvokeAll(t.Context(), calls)
	if overview, _ = b.Desk.List(t.Context(), caller); b.runs != 7 || len(overview.Waiting) != 3 {
		t.Errorf("%d ran, and %d wait", b.runs, len(overview.Waiting))
	}
}
