package audit

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func refusal(i int, subject, rule string) *Record {
	return &Record{
		Kind: KindOutcome, Call: fmt.Sprintf("%016x", i), Issuer: "https://issuer.example", Subject: subject,
		Client: "desk", Tool: fmt.Sprint("tool_", i), Decision: DecisionRefused, Rule: rule,
	}
}

// tally returns how many refusals the records stand for, by caller and rule, and how many are whole.
func tally(records []Record) (all, whole map[string]int) {
	all, whole = map[string]int{}, map[string]int{}
	for _, r := range records {
		key := r.Subject + " " + r.Rule
		all[key] += r.Count
		if r.Kind == KindOutcome {
			all[key]++
			whole[key]++
		}
	}
	return all, whole
}

func TestAFloodOfRefusalsIsFolded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		l := open(t, dir, Options{})
		rules := []string{"rate_limited", "unavailable", "unknown_tool", "invalid_arguments"}
		for i := range 100_000 {
			r := refusal(i, "ann", rules[i%len(rules)])
			if r.Rule == "unavailable" {
				r.Args = []Arg{{Path: "id", Value: r.Call}}
			}
			must(t, l.Write(r))
			if i%10_000 == 0 {
				time.Sleep(time.Second)
			}
		}
		must(t, l.Write(refusal(100_000, "bob", "rate_limited")))
		must(t, l.Close())

		size := len(contents(t, filesIn(t, dir)[0]))
		t.Logf("the log has %d bytes", size)
		if size > 50_000 {
			t.FailNow()
		}
		all, whole := tally(intact(t, dir, nil))
		for _, rule := range rules {
			if all["ann "+rule] != 25_000 {
				t.Errorf("%d refusals under %s", all["ann "+rule], rule)
			}
		}
		if whole["ann rate_limited"] != 1 || whole["bob rate_limited"] != 1 {
			t.Errorf("written whole: %v", whole)
		}
		var trace strings.Builder
		must(t, WriteTrace(&trace, dir, "0000000000000000"))
		if !strings.Contains(trace.String(), "tool tool_0") || !strings.Contains(trace.String(), "24999 more times") {
			t.Error(&trace)
		}
		if l.Write(refusal(0, "ann", "rate_limited")) == nil {
			t.Error("a refusal was taken after Close")
		}
	})
}

func TestWhatRanOrHasDetailIsNeverFolded(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, Options{})
	changes := []func(*Record){
		func(r *Record) { r.Outcome = OutcomeError },
		func(r *Record) { r.Decision = DecisionAllowed },
		func(r *Record) { r.Approval = "a1" },
		func(r *Record) { r.Private = true },
		func(r *Record) { r.Rule, r.Args = "authorize", []Arg{{Path: "id", Value: "7"}} },
		func(r *Record) { r.Rule, r.To = "destination_not_allowed", []string{"a.test"} },
	}
	for i := range 100 * len(changes) {
		r := refusal(i, "ann", "unavailable")
		changes[i%len(changes)](r)
		must(t, l.Write(r))
	}
	if got := len(intact(t, dir, nil)); got != 1+100*len(changes) {
		t.Errorf("%d records", got)
	}
}

func TestFoldedCountsOutlastAFullDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		l := open(t, dir, Options{})
		d := inject(l, new(faultyDisk))
		for range 10 {
			must(t, l.Write(refusal(0, "ann", "rate_limited")))
		}
		d.full.Store(true)
		nextUpkeep()
		nextUpkeep()
		d.full.Store(false)
		nextUpkeep()
		nextUpkeep()
		must(t, l.Write(refusal(1, "ann", "rate_limited"))) // after a pause, it is whole again
		got := intact(t, dir, nil)
		if len(got) != 4 || got[2].Count != 9 || got[2].Tool != "tool_0" || got[3].Kind != KindOutcome {
			t.Errorf("got %+v", got)
		}
	})
}

func TestFoldingHoldsABoundedNumberOfCallers(t *testing.T) {
	total := 0
	f := refusalFolder{callers: map[callerKey]*refusals{}, write: func(r *Record) error {
		total += max(1, r.Count)
		return nil
	}}
	for i := range 6 * maxFoldedCallers {
		must(t, f.add(refusal(i, fmt.Sprint(i/3), "rate_limited")))
	}
	must(t, f.close())
	if len(f.callers) > maxFoldedCallers || total != 6*maxFoldedCallers {
		t.Errorf("%d callers are held, and %d refusals were written", len(f.callers), total)
	}
}
