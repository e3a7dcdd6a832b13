package audit

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// Read yields the records of all chains in dir, a state folder or its audit
// folder, merged by time. Each chain keeps its own order. Only [Verify] can check
// a keyed chain.
//
// A line that is not a record yields a [*Problem], as does the first break in a
// chain that has no key, and reading can go on. A torn last line is skipped.
// Only chains that overlap in time are open at once.
func Read(dir string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		waiting, _, err := list(dir)
		if err != nil {
			yield(Record{}, err)
			return
		}
		var open []*cursor // by the time of their next record
		defer func() {
			for _, c := range open {
				c.stop()
			}
		}()
		for len(open)+len(waiting) > 0 {
			var c *cursor
			if len(open) == 0 || len(waiting) > 0 && !waiting[0].start.After(open[0].record.Time) {
				c = new(cursor)
				c.next, c.stop = iter.Pull2(waiting[0].records())
				waiting = waiting[1:]
			} else {
				c = open[0]
				if !yield(c.record, c.err) {
					return
				}
				open = slices.Delete(open, 0, 1)
			}
			var ok bool
			c.record, c.err, ok = c.next()
			if ok {
				i, _ := slices.BinarySearchFunc(open, c.record.Time, func(o *cursor, t time.Time) int { return o.record.Time.Compare(t) })
				open = slices.Insert(open, i, c)
			}
		}
	}
}

// A cursor is an open chain and what it yields next.
type cursor struct {
	next   func() (Record, error, bool)
	stop   func()
	record Record
	err    error
}

// maxDamaged bounds the work that a file of junk can cause.
const maxDamaged = 10_000

func (c storedChain) records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		v := verifier{sealer: newSealer(c.name, nil), Chain: Chain{Name: c.name}}
		damaged := 0
		for l, err := range c.lines() {
			if err != nil {
				yield(Record{}, err)
				return
			}
			var broken *Problem // only the first break in a chain can be told
			if v.Problem == nil {
				broken = v.check(l)
				v.Problem = broken
			}
			r, ok := l.record()
			switch {
			case !ok && l.open && l.cutShort():
				return
			case !ok:
				err = l.unreadable()
				damaged++
			case broken != nil && broken.Cause != Unchecked:
				if !yield(Record{}, broken) {
					return
				}
			}
			if !yield(r, err) {
				return
			}
			if damaged == maxDamaged {
				yield(Record{}, fmt.Errorf("the chain %s has %d lines that are not records, and was read no further", c.name, maxDamaged))
				return
			}
		}
	}
}

func (l line) record() (r Record, ok bool) {
	if _, framed := parseFrame(l.text); !framed || json.Unmarshal(l.text, &r) != nil {
		return Record{}, false
	}
	return r, true
}
