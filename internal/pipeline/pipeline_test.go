package pipeline_test

import (
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
)

// The guards are tested through package framework. These tests show that the
// pipeline works as a function, with no transport.

type bench struct {
	*pipeline.Pipeline
	dir  string
	runs int
}

func newBench(t *testing.T) *bench {
	b := &bench{dir: t.TempDir()}
	log, err := audit.Open(b.dir, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	store := state.NewMemory(b.dir, state.Options{Now: time.Now})
	keeper, err := provenance.NewKeeper(store, []byte("key"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	b.Pipeline = &pipeline.Pipeline{
		Server: "desk", Asks: true, Config: config.Default(), Store: store, Audit: log, Hasher: audit.NewHasher([]byte("key")),
		Desk: &approval.Desk{Store: store, Provenance: keeper, Now: time.Now, Expires: time.Minute},
		Log:  slog.New(slog.DiscardHandler), Now: time.Now,
	}
	return b
}

// purge returns an invocation of a tool that needs approval.
func (b *bench) purge(person pipeline.Person) pipeline.Invocation {
	run := func(context.Context, jsontext.Value) ([]string, error) {
		b.runs++
		return []string{"gone"}, nil
	}
	spec := catalog.Spec{Kind: catalog.Tool, Name: "purge", Description: "Purges.", Effect: effect.Destroy, Scopes: []string{"use"}, ScopeOnly: "a test"}
	return pipeline.Invocation{
		Caller: &identity.Caller{Subject: "ann", Scopes: []string{"use"}}, Person: person,
		Endpoint: catalog.NewEndpoint(spec, catalog.FromSchema([]byte(`{"type":"object","properties":{"n":{"type":"integer"}}}`), catalog.Handler{Run: run})),
	}
}

// A person answers each form in the same way.
type person struct {
	pipeline.Person
	waits   bool
	choice  approval.Choice
	refusal *pipeline.Refusal
	asked   *pipeline.Question
}

func (p *person) Client() pipeline.Client { return pipeline.Client{Form: true, Waits: p.waits} }

func (p *person) Ask(_ context.Context, q *pipeline.Question) (approval.Choice, *pipeline.Refusal) {
	p.asked = q
	return p.choice, p.refusal
}

func TestInvokeWaitsForAPersonAndRecordsTheParent(t *testing.T) {
	b := newBench(t)
	in := b.purge(&person{waits: true, choice: approval.Approve})
	in.Parent = "script-1"
	outcome := b.Invoke(t.Context(), in)
	if outcome.Value == nil || !strings.Contains(string(outcome.Value.JSON), `"untrusted":"gone"`) || !outcome.Labels.Untrusted || b.runs != 1 {
		t.Fatalf("%d runs, and %+v", b.runs, outcome)
	}
	var records []string
	for r := range audit.Read(b.dir) {
		records = append(records, fmt.Sprint(r.Kind, " ", r.Decision, " ", r.Parent))
	}
	const want = "outcome asked script-1, intent allowed script-1, outcome allowed script-1"
	if got := strings.Join(records[1:], ", "); got != want {
		t.Errorf("the records: %s", got)
	}
}

func TestInvokeReturnsTheQuestionToAClientThatCannotWait(t *testing.T) {
	b := newBench(t)
	in := b.purge(&person{})
	question := b.Invoke(t.Context(), in).Question
	if question == nil || b.runs != 0 {
		t.Fatalf("%d runs, and the question %v", b.runs, question)
	}
	in.Answer = pipeline.Answer{ID: question.ID, Choice: approval.Approve}
	if outcome := b.Invoke(t.Context(), in); outcome.Value == nil {
		t.Errorf("%+v", outcome.Refusal)
	}
}

func TestAFormThatIsAbandonedCannotBeAnswered(t *testing.T) {
	b := newBench(t)
	gone := &person{waits: true, choice: approval.Approve, refusal: &pipeline.Refusal{Code: pipeline.CodeCancelled}}
	first := b.Invoke(t.Context(), b.purge(gone))
	in := b.purge(&person{})
	in.Answer = pipeline.Answer{ID: gone.asked.ID, Choice: approval.Approve}
	second := b.Invoke(t.Context(), in)
	if first.Rule != pipeline.CodeCancelled || second.Rule != approval.RuleInvalid || b.runs != 0 {
		t.Errorf("%d runs, and the rules %s and %s", b.runs, first.Rule, second.Rule)
	}
}

func TestWithNobodyToAskACallIsRefused(t *testing.T) {
	b := newBench(t)
	if outcome := b.Invoke(t.Context(), b.purge(nil)); outcome.Rule != approval.RuleNoRoute || b.runs != 0 {
		t.Errorf("%d runs, and %+v", b.runs, outcome)
	}
}

func TestThePipelineLinksNoTransport(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(linked)) {
		if path == "net/http" || strings.Contains(path, "mcp-go") || strings.HasSuffix(path, "/gate") {
			t.Errorf("it links %s", path)
		}
	}
}
