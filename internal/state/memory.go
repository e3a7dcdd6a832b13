package state

import (
	"container/heap"
	"context"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// What a Memory holds at most, in bytes. The last part of each budget is held
// back: for callers who are already known, and for small values.
const (
	maxCallerBytes   = 48 << 20
	maxNewcomerBytes = 32 << 20

	maxValueBytes      = 32 << 20
	maxLargeValueBytes = 24 << 20
	largeValue         = 16 << 10
)

// Memory is the Store of a single process. Exposure, histories and daily budgets go to disk.
type Memory struct {
	now      func() time.Time
	dir      string
	journal  journal
	rotating sync.Mutex // held while a history's file is moved

	mu          sync.Mutex
	callers     map[string]*entry
	queue       queue
	callerBytes int
	values      map[string]value
	valueBytes  int
}

type value struct {
	data    []byte
	expires time.Time
	size    int
}

// NewMemory returns an empty store that keeps its files under dir.
func NewMemory(dir string, o Options) *Memory {
	return &Memory{
		now: o.Now, dir: dir, journal: journal{filepath.Join(dir, "exposure")},
		callers: map[string]*entry{}, values: map[string]value{},
	}
}

// with runs f on the caller's entry, under the lock.
//
// To make room it forgets the callers who were seen longest ago, but none whose
// limits are still refilling: a crowd of newcomers resets nobody's limit.
func (m *Memory) with(caller string, f func(*entry, time.Time) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	for m.callerBytes >= maxNewcomerBytes && !m.queue[0].keep.After(now) {
		old := heap.Pop(&m.queue).(*entry)
		delete(m.callers, old.key)
		m.callerBytes -= old.size
	}
	e := m.callers[caller]
	if m.callerBytes >= maxCallerBytes || e == nil && m.callerBytes >= maxNewcomerBytes {
		return ErrFull
	}
	if e == nil {
		e = &entry{key: caller, keep: now}
		m.callers[caller] = e
		heap.Push(&m.queue, e)
	}
	err := f(e, now)
	e.keepUntil(now)
	heap.Fix(&m.queue, e.index)
	size := e.measure()
	m.callerBytes, e.size = m.callerBytes-e.size+size, size
	return err
}

// Take implements Store.
func (m *Memory) Take(_ context.Context, caller string, limits ...Limit) (name string, wait time.Duration, err error) {
	err = m.with(caller, func(e *entry, now time.Time) error {
		for _, l := range limits {
			b := e.bucket(l)
			if !b.AllowN(now, 1) {
				name, wait = l.Name, max(time.Millisecond, refill(b, now, 1))
				break
			}
			e.keepUntil(now.Add(refill(b, now, l.Calls)))
		}
		return nil
	})
	return name, wait, err
}

// refill returns how long it takes from now until b holds that many calls.
func refill(b *rate.Limiter, now time.Time, calls int) time.Duration {
	return time.Duration((float64(calls) - b.TokensAt(now)) / float64(b.Limit()) * float64(time.Second))
}

// Put implements Store.
func (m *Memory) Put(_ context.Context, key string, data []byte, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(data) == 0 || ttl <= 0 {
		m.valueBytes -= m.values[key].size
		delete(m.values, key)
		return nil
	}
	now := m.now()
	v, room := value{data, now.Add(ttl), itemBytes + len(key) + len(data)}, maxValueBytes
	if len(data) > largeValue {
		room = maxLargeValueBytes
	}
	total := func() int { return m.valueBytes - m.values[key].size + v.size }
	if total() > room {
		m.dropExpired(now)
	}
	if total() > room {
		return ErrFull
	}
	m.valueBytes = total()
	m.values[key] = v
	return nil
}

func (m *Memory) dropExpired(now time.Time) {
	maps.DeleteFunc(m.values, func(_ string, v value) bool {
		if now.Before(v.expires) {
			return false
		}
		m.valueBytes -= v.size
		return true
	})
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if v := m.values[key]; m.now().Before(v.expires) {
		return v.data, nil
	}
	return nil, nil
}

// Ping implements Store.
func (m *Memory) Ping(context.Context) error {
	now := m.now()
	_, err := m.journal.write(m.journal.path(date(now), "", "ping"), now, nil)
	return err
}
