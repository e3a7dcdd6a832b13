package state

import (
	"time"

	"golang.org/x/time/rate"
)

// An entry is what a Memory knows of one caller.
type entry struct {
	key      string
	buckets  []bucket
	exposure Exposure
	unsaved  bool // some of exposure is not in the journal
	ledger   []byte

	keep  time.Time // when it was last used, or when its limits will have refilled
	index int       // in the queue
	size  int       // as last measured
}

type bucket struct {
	name    string
	limiter *rate.Limiter
}

func (e *entry) bucket(l Limit) *rate.Limiter {
	for _, b := range e.buckets {
		if b.name == l.Name {
			return b.limiter
		}
	}
	limiter := rate.NewLimiter(rate.Limit(float64(l.Calls)/l.Per.Seconds()), l.Calls)
	e.buckets = append(e.buckets, bucket{l.Name, limiter})
	return limiter
}

func (e *entry) keepUntil(t time.Time) {
	if t.After(e.keep) {
		e.keep = t
	}
}

// itemBytes is about what a bucket, reading or value takes, besides its texts.
const itemBytes = 128

// measure returns about how many bytes e takes.
func (e *entry) measure() int {
	n := itemBytes*(2+len(e.buckets)) + len(e.key) + cap(e.ledger)
	for _, readings := range [][]Reading{e.exposure.Untrusted, e.exposure.Private} {
		for _, r := range readings {
			n += itemBytes + len(r.Call) + len(r.Tool)
		}
	}
	return n
}

// A queue is a heap of entries, with the first that may be forgotten on top.
type queue []*entry

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].keep.Before(q[j].keep) }

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	e := x.(*entry)
	e.index, *q = len(*q), append(*q, e)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	e := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return e
}
