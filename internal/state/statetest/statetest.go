// Package statetest is the test suite that every state.Store must pass.
package statetest

import (
	"bytes"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/state"
)

// A Clock moves only when it is told to. Its zero value is at noon, UTC.
type Clock struct{ passed atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	return time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC).Add(time.Duration(c.passed.Load()))
}

// Advance moves the clock, also backwards.
func (c *Clock) Advance(d time.Duration) { c.passed.Add(int64(d)) }

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// AtOnce runs f in n goroutines, and returns how many reported true.
func AtOnce(t testing.TB, n int, f func(i int) (bool, error)) int {
	var (
		wg    sync.WaitGroup
		count atomic.Int32
	)
	for i := range n {
		wg.Go(func() {
			if ok, err := f(i); err != nil {
				t.Error(err)
			} else if ok {
				count.Add(1)
			}
		})
	}
	wg.Wait()
	return int(count.Load())
}

// Eventually waits for something that another process, or real time, brings about.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Run tests a kind of store. Each call of open is a start of the named server:
// it finds whatever the last one of that name left in lasting storage.
func Run(t *testing.T, open func(*testing.T, state.Options) state.Store) {
	for name, test := range map[string]func(*suite){
		"limits refill evenly":             (*suite).refill,
		"limits are charged in turn":       (*suite).inTurn,
		"limits hold against fifty":        (*suite).fiftyTakes,
		"exposure keeps the latest":        (*suite).exposure,
		"a history says when it drops":     (*suite).history,
		"a ledger changes only on success": (*suite).ledger,
		"no update is lost":                (*suite).fiftyUpdates,
		"values expire":                    (*suite).values,
		"budgets survive a restart":        (*suite).budgets,
		"budgets hold against fifty":       (*suite).fiftySpends,
	} {
		t.Run(name, func(t *testing.T) {
			s := &suite{t: t}
			s.open = func() state.Store {
				store := open(t, state.Options{Server: name, Now: s.clock.Now})
				t.Cleanup(func() { Must(t, store.Close()) })
				return store
			}
			s.store = s.open()
			Must(t, s.store.Ping(t.Context()))
			test(s)
		})
	}
}

type suite struct {
	t     *testing.T
	clock Clock
	store state.Store
	open  func() state.Store
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// drain takes calls until one is refused.
func (s *suite) drain(caller string, limits ...state.Limit) (taken int, name string, wait time.Duration) {
	for ; taken < 100; taken++ {
		name, wait, err := s.store.Take(s.t.Context(), caller, limits...)
		if Must(s.t, err); wait > 0 {
			return taken, name, wait.Round(time.Millisecond)
		}
	}
	return taken, "", 0
}

func (s *suite) refill() {
	for _, step := range []struct {
		after, wait time.Duration
		calls       int
	}{
		{0, 20 * time.Second, 3},
		{15 * time.Second, 5 * time.Second, 0}, // a refusal costs nothing
		{5 * time.Second, 20 * time.Second, 1},
		{time.Hour, 20 * time.Second, 3}, // and never more than the limit is saved up
		{-time.Hour, 20 * time.Second, 0},
		{time.Hour, 20 * time.Second, 0},
	} {
		s.clock.Advance(step.after)
		calls, _, wait := s.drain("ann", state.Limit{Name: "tool", Calls: 3, Per: time.Minute})
		equal(s.t, "calls after "+step.after.String(), calls, step.calls)
		equal(s.t, "wait after "+step.after.String(), wait, step.wait)
	}
}

func (s *suite) inTurn() {
	all := state.Limit{Calls: 5, Per: time.Hour}
	for _, step := range []struct {
		caller, tool, stoppedBy string
		calls                   int
	}{
		{"ann", "a:b", "a:b", 3},
		{"ann", "c", "", 1}, // the call that a:b refused was charged to all
		{"ann:a", "b", "b", 3},
	} {
		calls, name, _ := s.drain(step.caller, all, state.Limit{Name: step.tool, Calls: 3, Per: time.Hour})
		equal(s.t, "calls to "+step.tool, calls, step.calls)
		equal(s.t, "the limit that stopped "+step.tool, name, step.stoppedBy)
	}
	calls, _, _ := s.drain("ann", state.Limit{Name: "c", Calls: 3, Per: time.Hour})
	equal(s.t, "calls left of a limit after the one that refused", calls, 2)
}

func (s *suite) fiftyTakes() {
	equal(s.t, "calls", AtOnce(s.t, 50, func(int) (bool, error) {
		_, wait, err := s.store.Take(s.t.Context(), "ann", state.Limit{Calls: 7, Per: time.Hour})
		return wait == 0, err
	}), 7)
}

// Read returns what a store holds for a caller.
func Read(t testing.TB, store state.Store, caller string) (exposure state.Exposure, ledger string) {
	t.Helper()
	Must(t, store.Update(t.Context(), caller, func(e state.Exposure, l []byte) ([]byte, error) {
		exposure, ledger = e, string(l)
		return nil, nil
	}))
	return exposure, ledger
}

func (s *suite) exposure() {
	both := state.Reading{Time: s.clock.Now(), Call: "first", Tool: "\"東\n京\"%1", Untrusted: true, Private: true}
	Must(s.t, s.store.Expose(s.t.Context(), "ann", both))
	s.clock.Advance(time.Hour)
	var later []state.Reading
	for i := range state.MaxReadings + 2 {
		later = append(later, state.Reading{Time: s.clock.Now(), Call: strconv.Itoa(i), Private: true})
		Must(s.t, s.store.Expose(s.t.Context(), "ann", later[i]))
	}
	e, _ := Read(s.t, s.store, "ann")
	equal(s.t, "exposure", e, state.Exposure{Untrusted: []state.Reading{both}, Private: later[2:]})
	e, _ = Read(s.t, s.store, "bob")
	equal(s.t, "another caller's readings", len(e.Untrusted)+len(e.Private), 0)

	e, _ = Read(s.t, s.open(), "ann")
	equal(s.t, "what another process finds", []int{len(e.Untrusted), len(e.Private)}, []int{1, state.MaxReadings})

	s.clock.Advance(state.Retention - time.Hour)
	e, _ = Read(s.t, s.store, "ann")
	equal(s.t, "readings after the first has lapsed", []int{len(e.Untrusted), len(e.Private)}, []int{0, state.MaxReadings})
}

func (s *suite) history() {
	remember := func(entry string) { Must(s.t, s.store.Remember(s.t.Context(), "ann", []byte(entry))) }
	recall := func(caller string) (string, bool) {
		entries, dropped, err := s.open().Recall(s.t.Context(), caller)
		Must(s.t, err)
		return string(bytes.Join(entries, []byte("|"))), dropped
	}
	remember("one two")
	remember("three")
	all, dropped := recall("ann")
	equal(s.t, "history", all, "one two|three")
	equal(s.t, "dropped", dropped, false)
	all, _ = recall("bob")
	equal(s.t, "another caller's history", all, "")

	for i := 70; i < 100; i++ {
		remember(strings.Repeat("x", 100<<10) + strconv.Itoa(i))
		all, dropped = recall("ann")
		if !dropped && !strings.HasPrefix(all, "one two") || len(all) > state.MaxHistoryBytes*5/4 {
			s.t.Fatalf("%d bytes are kept, and nothing is said to be dropped", len(all))
		}
	}
	equal(s.t, "after a flood", dropped && strings.HasSuffix(all, "x99") && len(all) >= state.MaxHistoryBytes/2, true)
	s.clock.Advance(state.Retention)
	_, dropped = recall("ann")
	equal(s.t, "dropped, once all that would have lapsed", dropped, false)
}

func (s *suite) ledger() {
	refusal := errors.New("no")
	for _, step := range []struct {
		next []byte
		err  error
		want string
	}{
		{nil, nil, ""},
		{[]byte("one\x00\xff"), nil, "one\x00\xff"},
		{nil, nil, "one\x00\xff"},
		{[]byte("two"), refusal, "one\x00\xff"},
		{[]byte("three"), nil, "three"},
	} {
		err := s.store.Update(s.t.Context(), "ann", func(state.Exposure, []byte) ([]byte, error) { return step.next, step.err })
		equal(s.t, "the error is change's", errors.Is(err, step.err), true)
		_, ledger := Read(s.t, s.store, "ann")
		equal(s.t, "ledger", ledger, step.want)
	}
	Must(s.t, s.store.Update(s.t.Context(), "bob", func(_ state.Exposure, ledger []byte) ([]byte, error) {
		equal(s.t, "another caller's ledger", ledger, nil)
		return nil, nil
	}))
}

func (s *suite) fiftyUpdates() {
	AtOnce(s.t, 50, func(i int) (bool, error) {
		return true, errors.Join(
			s.store.Expose(s.t.Context(), "ann", state.Reading{Time: s.clock.Now(), Call: strconv.Itoa(i), Untrusted: true}),
			s.store.Update(s.t.Context(), "ann", func(_ state.Exposure, ledger []byte) ([]byte, error) {
				return append(bytes.Clone(ledger), '.'), nil
			}))
	})
	e, ledger := Read(s.t, s.store, "ann")
	equal(s.t, "updates", len(ledger), 50)
	equal(s.t, "readings", len(e.Untrusted), state.MaxReadings)
}

func (s *suite) values() {
	get := func(key string) []byte {
		value, err := s.store.Get(s.t.Context(), key)
		Must(s.t, err)
		return value
	}
	for _, step := range []struct {
		value, want []byte
		ttl         time.Duration
	}{
		{[]byte("one"), []byte("one"), time.Hour},
		{nil, nil, time.Hour},
		{[]byte("two"), []byte("two"), time.Hour},
		{[]byte("for ever?"), nil, 0},
	} {
		Must(s.t, s.store.Put(s.t.Context(), "key", step.value, step.ttl))
		equal(s.t, "value", get("key"), step.want)
		equal(s.t, "another key's value", get("other"), nil)
	}
	Must(s.t, s.store.Put(s.t.Context(), "key", []byte("brief"), time.Millisecond))
	s.clock.Advance(time.Millisecond)
	Eventually(s.t, "the value expires", func() bool { return get("key") == nil })
}

// SpendAll tries ten calls of a budget, and returns how many it allowed.
func SpendAll(t testing.TB, store state.Store, key string, perDay int) (spent int) {
	t.Helper()
	for range 10 {
		ok, err := store.Spend(t.Context(), key, perDay)
		if Must(t, err); ok {
			spent++
		}
	}
	return spent
}

func (s *suite) budgets() {
	equal(s.t, "calls", SpendAll(s.t, s.store, "../bot", 3), 3)
	equal(s.t, "calls of another budget", SpendAll(s.t, s.store, "other", 3), 3)
	restarted := s.open()
	equal(s.t, "calls after a restart", SpendAll(s.t, restarted, "../bot", 3), 0)
	equal(s.t, "calls after the budget was raised", SpendAll(s.t, restarted, "../bot", 5), 2)
	s.clock.Advance(12 * time.Hour)
	equal(s.t, "calls at midnight", SpendAll(s.t, restarted, "../bot", 3), 3)
	s.clock.Advance(-time.Second)
	equal(s.t, "calls after the clock went back", SpendAll(s.t, restarted, "../bot", 5), 0)
}

func (s *suite) fiftySpends() {
	stores := []state.Store{s.store, s.open()}
	equal(s.t, "calls", AtOnce(s.t, 50, func(i int) (bool, error) { return stores[i%2].Spend(s.t.Context(), "bot", 7) }), 7)
}
