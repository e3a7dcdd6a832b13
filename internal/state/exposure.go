package state

import (
	"context"
	"slices"
	"time"
)

// Expose implements Store.
//
// A reading is in the journal before Expose returns, unless the caller has had
// a burst of its kind. Then one a second is, which bounds the file and the cost,
// and Close writes the latest of the others.
func (m *Memory) Expose(_ context.Context, caller string, r Reading) error {
	pace := Limit{Name: r.kind() + " readings", Calls: MaxReadings, Per: MaxReadings * time.Second}
	due := false
	err := m.with(caller, func(e *entry, now time.Time) error {
		e.exposure.add(r)
		due = e.bucket(pace).TokensAt(now) >= 1
		e.unsaved = e.unsaved || !due
		return nil
	})
	if err != nil || !due {
		return err
	}
	if err := m.journal.append(caller, r); err != nil {
		return err
	}
	// Only a write that worked counts, or failures would excuse later readings.
	return m.with(caller, func(e *entry, now time.Time) error {
		e.bucket(pace).AllowN(now, 1)
		return nil
	})
}

// add appends r to the lists of its kinds, which keep only their latest readings.
func (e *Exposure) add(r Reading) {
	push := func(readings []Reading) []Reading {
		excess := max(0, len(readings)+1-MaxReadings)
		return append(slices.Delete(readings, 0, excess), r)
	}
	if r.Untrusted {
		e.Untrusted = push(e.Untrusted)
	}
	if r.Private {
		e.Private = push(e.Private)
	}
}

// with returns all the readings of e and those of others, oldest first and once each.
func (e Exposure) with(others []Reading) []Reading {
	var all []Reading
	for _, r := range slices.Concat(others, e.Untrusted, e.Private) {
		same := func(q Reading) bool { return q.Call == r.Call && q.Time.Equal(r.Time) && q.kind() == r.kind() }
		all = append(slices.DeleteFunc(all, same), r)
	}
	slices.SortStableFunc(all, func(a, b Reading) int { return a.Time.Compare(b.Time) })
	return all
}

// Update implements Store.
func (m *Memory) Update(_ context.Context, caller string, change func(Exposure, []byte) ([]byte, error)) error {
	saved, err := m.journal.read(caller, m.now())
	if err != nil {
		return err
	}
	return m.with(caller, func(e *entry, now time.Time) error {
		var exposure Exposure
		for _, r := range e.exposure.with(saved) {
			exposure.add(r)
		}
		ledger, err := change(exposure.At(now), e.ledger)
		if err == nil && ledger != nil {
			e.ledger = ledger
		}
		return err
	})
}

// Close implements Store.
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for caller, e := range m.callers {
		if !e.unsaved {
			continue
		}
		for _, r := range e.exposure.with(nil) {
			if err := m.journal.append(caller, r); err != nil {
				return err
			}
		}
	}
	return nil
}
