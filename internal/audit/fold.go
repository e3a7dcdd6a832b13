package audit

import (
	"maps"
	"slices"
	"sync"
)

const (
	// wholeRefusals is how many refusals with no detail a caller gets written
	// whole, before they are folded too.
	wholeRefusals = 64
	// maxFoldedCallers bounds memory. One more pushes another out, with its counts written.
	maxFoldedCallers = 10_000
)

// A refusalFolder keeps a signed-in caller from filling the disk with refusals.
// The first under each rule is written whole. Its repeats are counted, until
// the caller has had no refusal from one flush to the next.
type refusalFolder struct {
	write func(*Record) error

	mu      sync.Mutex // held during a write, so that a count never comes before its first record
	callers map[callerKey]*refusals
	closed  bool
}

type callerKey struct{ issuer, subject, tenant string }

// refusals are the recent ones of a caller.
type refusals struct {
	whole  int
	recent bool               // there was one since the last flush
	counts map[string]*Record // by rule: the count record to write next
}

// unlimited reports whether a caller can be refused under rule at any rate.
// Every other refusal is charged to the caller's rate limit.
func unlimited(rule string) bool { return rule == "rate_limited" || rule == "unavailable" }

// foldable reports whether a count can stand for r. It cannot if anything ran,
// was approved or was handed out, or if r says what a refused call was after.
func foldable(r *Record) bool {
	if r.Kind != KindOutcome || r.Decision != DecisionRefused || r.Outcome != "" || r.Approval != "" || r.Untrusted || r.Private {
		return false
	}
	return unlimited(r.Rule) || len(r.Args) == 0 && len(r.To) == 0
}

// add writes r, or counts it.
func (f *refusalFolder) add(r *Record) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return errClosed
	}
	caller, err := f.find(callerKey{r.Issuer, r.Subject, r.Tenant})
	if err != nil {
		return err
	}
	caller.recent = true
	count := caller.counts[r.Rule]
	if count != nil && (unlimited(r.Rule) || caller.whole >= wholeRefusals) {
		addTo(count, r)
		return nil
	}
	if err := f.write(r); err != nil {
		return err
	}
	caller.whole++
	if len(caller.counts) < maxCountedRules {
		caller.counts[r.Rule] = &Record{
			Kind: KindCount, Call: r.Call, Issuer: r.Issuer, Subject: r.Subject, Tenant: r.Tenant,
			Decision: DecisionRefused, Rule: r.Rule,
		}
	}
	return nil
}

// addTo counts r. A count names a tool or a client only if all its refusals do.
func addTo(count, r *Record) {
	if count.Count == 0 {
		count.Tool, count.Client = r.Tool, r.Client
	}
	if count.Tool != r.Tool {
		count.Tool = ""
	}
	if count.Client != r.Client {
		count.Client = ""
	}
	count.Count++
}

func (f *refusalFolder) find(key callerKey) (*refusals, error) {
	if caller := f.callers[key]; caller != nil {
		return caller, nil
	}
	for other, caller := range f.callers {
		if len(f.callers) < maxFoldedCallers {
			break
		}
		if err := f.writeCounts(caller); err != nil {
			return nil, err
		}
		delete(f.callers, other)
	}
	f.callers[key] = &refusals{counts: map[string]*Record{}}
	return f.callers[key], nil
}

// flush writes the counts, and forgets the callers that have stopped. What it
// cannot write, it keeps for the next time.
func (f *refusalFolder) flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for key, caller := range f.callers {
		if err := f.writeCounts(caller); err != nil {
			return err
		}
		if !caller.recent {
			delete(f.callers, key)
		}
		caller.recent = false
	}
	return nil
}

func (f *refusalFolder) writeCounts(caller *refusals) error {
	for _, rule := range slices.Sorted(maps.Keys(caller.counts)) {
		count := caller.counts[rule]
		if count.Count == 0 {
			continue
		}
		if err := f.write(count); err != nil {
			return err
		}
		count.Count = 0
	}
	return nil
}

// close writes the last counts. No refusal is taken after them.
func (f *refusalFolder) close() error {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	return f.flush()
}
