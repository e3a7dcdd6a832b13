package pipeline_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/question"
	"github.com/masugata-dev/masugata/internal/seal"
)

func TestOnlyACallThatAClientMadeItselfPutsAQuestion(t *testing.T) {
	var answer struct {
		Count int `json:"count"`
	}
	q := question.New("count", "How many?", reflect.TypeOf(answer))
	run := func(ctx context.Context, _ jsontext.Value) ([]string, error) {
		return nil, pipeline.Ask(ctx, question.Form{Question: q}, reflect.ValueOf(&answer).Elem())
	}
	b := newBench(t)
	b.Dialogs = seal.New(make([]byte, seal.MinKeySize), "dialog")
	direct := b.purge(&person{})
	spec := direct.Endpoint.Spec
	spec.Effect, spec.Asks = effect.Read, []*question.Question{q}
	direct.Endpoint = catalog.NewEndpoint(spec, catalog.FromSchema([]byte(`{"type":"object"}`), catalog.Handler{Run: run}))
	alone := direct
	direct.Respondent = struct{ pipeline.Respondent }{}
	child := direct
	child.Parent = "script-1"

	if outcome := b.Invoke(t.Context(), direct); outcome.Question == nil {
		t.Fatalf("no question: %+v", outcome.Refusal)
	}
	for name, outcome := range map[string]pipeline.Outcome{
		"with no respondent": b.Invoke(t.Context(), alone),
		"with a parent":      b.Invoke(t.Context(), child),
		"in a batch":         b.InvokeAll(t.Context(), []pipeline.Invocation{direct})[0],
	} {
		if outcome.Refusal == nil || outcome.Refusal.Code != pipeline.CodeUnanswered {
			t.Errorf("%s: %+v", name, outcome)
		}
	}
}
