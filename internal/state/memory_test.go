package state_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/state"
	"github.com/masugata-dev/masugata/internal/state/statetest"
)

var must = statetest.Must

func TestMemory(t *testing.T) {
	dir := t.TempDir()
	statetest.Run(t, func(_ *testing.T, o state.Options) state.Store {
		return state.NewMemory(filepath.Join(dir, o.Server), o)
	})
}

func newMemory(t *testing.T) (*state.Memory, *statetest.Clock) {
	clock := new(statetest.Clock)
	return state.NewMemory(t.TempDir(), state.Options{Now: clock.Now}), clock
}

func heapBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestACrowdResetsNobodysLimit(t *testing.T) {
	m, clock := newMemory(t)
	daily := state.Limit{Calls: 1, Per: 24 * time.Hour}
	for i := range 100 {
		_, _, err := m.Take(t.Context(), "early"+strconv.Itoa(i), daily)
		must(t, err)
	}
	before := heapBytes()
	for i := range 100_000 {
		clock.Advance(time.Millisecond)
		caller := "https://issuer.example|" + strconv.Itoa(i)
		_, _, err := m.Take(t.Context(), caller, state.Limit{Calls: 600, Per: time.Minute}, state.Limit{Name: "get", Calls: 120, Per: time.Minute})
		must(t, err)
		must(t, m.Expose(t.Context(), caller, state.Reading{Time: clock.Now(), Call: strings.Repeat("c", 26), Untrusted: true, Private: true}))
	}
	if grown := heapBytes() - before; grown > 40<<20 {
		t.Errorf("the crowd takes %d MiB", grown>>20)
	}
	for i := range 100 {
		if _, wait, err := m.Take(t.Context(), "early"+strconv.Itoa(i), daily); wait == 0 {
			t.Fatalf("the limit of caller %d was reset (error: %v)", i, err)
		}
	}
}

func TestAFullStoreTurnsAwayNewcomersFirst(t *testing.T) {
	m, clock := newMemory(t)
	take := func(caller string) error {
		_, _, err := m.Take(t.Context(), caller, state.Limit{Calls: 2, Per: time.Hour})
		return err
	}
	grow := func(caller string, size int) error {
		return m.Update(t.Context(), caller, func(state.Exposure, []byte) ([]byte, error) { return make([]byte, size), nil })
	}
	known := 0
	for ; take(strconv.Itoa(known)) == nil; known++ {
		if must(t, grow(strconv.Itoa(known), 1<<20)); known > 40 {
			t.Fatal("newcomers are admitted without bound")
		}
	}
	must(t, take("0"))

	var err error
	for i := 0; i < known && err == nil; i++ {
		err = grow(strconv.Itoa(i), 2<<20)
	}
	if !errors.Is(err, state.ErrFull) {
		t.Errorf("known callers grow without bound: %v", err)
	}
	clock.Advance(time.Hour)
	must(t, take("newcomer"))
}

func TestValuesAreBounded(t *testing.T) {
	m, clock := newMemory(t)
	fill := func(size int) (total int) {
		value := make([]byte, size)
		for ; total < 64<<20; total += size {
			if err := m.Put(t.Context(), strconv.Itoa(size)+"/"+strconv.Itoa(total), value, time.Minute); errors.Is(err, state.ErrFull) {
				break
			}
		}
		return total
	}
	large, smaller, small := fill(1<<20), fill(17<<10), fill(4<<10)
	if large < 16<<20 || small < 4<<20 || large+smaller+small > 32<<20 {
		t.Errorf("it took %d bytes of large values, and then %d of small ones", large+smaller, small)
	}
	clock.Advance(time.Minute)
	if again := fill(1<<20 + 1); again < large {
		t.Errorf("expired values still take room: only %d bytes fit", again)
	}
}

func TestABudgetThatCannotBeCountedAllowsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	if ok, err := state.NewMemory(file, state.Options{Now: time.Now}).Spend(t.Context(), "bot", 1); ok || err == nil {
		t.Errorf("Spend = %t, %v", ok, err)
	}
}

func TestKey(t *testing.T) {
	dir, keys := t.TempDir(), make([][]byte, 16)
	statetest.AtOnce(t, len(keys), func(i int) (ok bool, err error) {
		keys[i], err = state.Key(dir)
		return true, err
	})
	for _, key := range keys {
		if len(key) != 32 || !bytes.Equal(key, keys[0]) {
			t.Fatalf("starts at once got the keys %x and %x", keys[0], key)
		}
	}
	if other, err := state.Key(t.TempDir()); err != nil || bytes.Equal(other, keys[0]) {
		t.Errorf("another folder got the same key, or the error %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "key.v1"), []byte("short"), 0o600))
	if _, err := state.Key(dir); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged key gives %v", err)
	}
}

func TestExposureOnDisk(t *testing.T) {
	dir, clock := t.TempDir(), new(statetest.Clock)
	open := func() *state.Memory { return state.NewMemory(dir, state.Options{Now: clock.Now}) }
	expose := func(m *state.Memory, call string) error {
		return m.Expose(t.Context(), "ann", state.Reading{Time: clock.Now(), Call: call, Untrusted: true})
	}
	latest := func() string {
		e, _ := statetest.Read(t, open(), "ann")
		return e.Untrusted[len(e.Untrusted)-1].Call
	}

	m, obstacle := open(), filepath.Join(dir, "exposure")
	must(t, os.WriteFile(obstacle, nil, 0o600))
	for range 20 {
		if expose(m, "unwritten") == nil || m.Ping(t.Context()) == nil {
			t.Fatal("a reading that is not on disk was allowed")
		}
	}
	must(t, os.Remove(obstacle))

	clock.Advance(11 * time.Hour) // an hour before midnight
	for i := range 5000 {
		must(t, expose(m, strconv.Itoa(i)))
	}
	must(t, m.Close())
	files, _ := filepath.Glob(filepath.Join(obstacle, "*", "*"))
	if text, err := os.ReadFile(files[0]); err != nil || len(text) > 4<<10 {
		t.Errorf("a flood wrote %d bytes (error: %v)", len(text), err)
	}
	clock.Advance(2 * time.Hour)
	if got := latest(); got != "4999" {
		t.Errorf("after midnight, the latest reading is %q", got)
	}

	clock.Advance(24 * time.Hour)
	must(t, expose(m, "later"))
	if days, _ := os.ReadDir(obstacle); len(days) != 1 || latest() != "later" {
		t.Errorf("two days on, the folder holds %v", days)
	}
}
