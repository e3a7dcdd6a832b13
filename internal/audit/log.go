package audit

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/masugata-dev/masugata/internal/buffer"
)

const (
	defaultFileBytes = 64 << 20
	upkeepInterval   = 3 * time.Second
	maxCountedRules  = 64
)

var errClosed = errors.New("audit log is closed")

// Options are the settings of a [Log]. The zero value is ready to use.
type Options struct {
	// Key, if not empty, seals the chain with HMAC-SHA-256, so that only its
	// holders can rewrite the chain unnoticed.
	Key []byte
	// MaxFileBytes is the size at which the next file begins; 64 MiB if zero.
	// No file is ever deleted.
	MaxFileBytes int64
	// Now is the clock; time.Now if nil.
	Now func() time.Time
}

// A Log writes one chain. It is safe for concurrent use.
type Log struct {
	now     func() time.Time
	syncing chan struct{} // holds a token while a sync runs
	quit    chan struct{}
	upkeep  sync.WaitGroup
	closing func() error

	mu       sync.Mutex // not held during the sync of a batch
	files    *series
	sealer   *sealer
	seq      int64
	line     []byte
	batch    *batch // the records that no sync has begun on; nil if none
	writeErr error

	countMu sync.Mutex
	counts  map[string]int // of refusals before sign-in, by rule

	refusals refusalFolder
}

// A batch is the records that share one sync.
type batch struct {
	file *file // the one that holds them
	done chan struct{}
	err  error
}

// Open starts a new chain in stateDir/audit.
func Open(stateDir string, o Options) (*Log, error) {
	if o.MaxFileBytes < 0 {
		return nil, errors.New("audit log: MaxFileBytes is negative")
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	var id [6]byte
	rand.Read(id[:])
	chain := fmt.Sprintf("%s-%x", o.Now().UTC().Format(chainTimeLayout), id)
	l := &Log{
		now:     o.Now,
		syncing: make(chan struct{}, 1),
		quit:    make(chan struct{}),
		files:   &series{dir: filepath.Join(stateDir, folder), chain: chain, limit: cmp.Or(o.MaxFileBytes, defaultFileBytes)},
		sealer:  newSealer(chain, o.Key),
		counts:  map[string]int{},
	}
	l.refusals = refusalFolder{write: l.writeWhole, callers: map[callerKey]*refusals{}}
	l.closing = sync.OnceValue(l.close)
	if err := l.wait(l.append(&Record{Kind: KindStart})); err != nil {
		return nil, errors.Join(err, l.files.close())
	}
	l.upkeep.Go(l.keepUp)
	return l, nil
}

// Write hands r to the operating system, so it survives the death of the
// process. It reaches the disk within a few seconds. After an error, r is not
// in the log, and the next write tries afresh. Write does not keep or change r.
//
// A refusal that its caller keeps repeating is only counted, and the count is
// written within a few seconds.
func (l *Log) Write(r *Record) error {
	if foldable(r) {
		return l.refusals.add(r)
	}
	return l.writeWhole(r)
}

func (l *Log) writeWhole(r *Record) error {
	_, err := l.add(r)
	return err
}

// WriteDurable writes r whole, and returns once it is on disk. Concurrent
// callers share a sync. If only the sync failed, r may be in the log.
func (l *Log) WriteDurable(r *Record) error {
	l.mu.Lock()
	l.files.lost() // a record in a file that was deleted would not be on disk
	l.mu.Unlock()
	return l.wait(l.add(r))
}

// Count notes a refusal before sign-in. Every few seconds each rule gets one
// record, so a stranger cannot fill the disk.
func (l *Log) Count(rule string) { l.count(rule, 1) }

// Err reports why the log is failing, or nil. A failing log tries the disk
// every few seconds, so Err clears without a write.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.writeErr, describe(l.files.current.syncErr()))
}

// Close writes the last counts and the stop record, and syncs them.
func (l *Log) Close() error { return l.closing() }

func (l *Log) close() error {
	close(l.quit)
	l.upkeep.Wait()
	err := errors.Join(l.writeCounts(), l.refusals.close(), l.wait(l.append(&Record{Kind: KindStop})))
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(err, l.files.close())
}

func (l *Log) add(r *Record) (*batch, error) {
	if r.Kind == "" || r.Kind == KindStart || r.Kind == KindStop {
		return nil, fmt.Errorf("audit log: cannot write a record of kind %q", r.Kind)
	}
	return l.append(r)
}

// append writes r as the next record, and returns the batch that it is in.
func (l *Log) append(r *Record) (*batch, error) {
	fields := buffer.Get()
	defer fields.Free()
	var err error
	fields.B, err = appendFields(fields.B, r)
	if err != nil {
		return nil, err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(l.writeErr, errClosed) {
		return nil, errClosed
	}
	t := r.Time
	if t.IsZero() {
		t = l.now()
	}
	l.line = append(l.sealer.appendLine(l.line[:0], l.seq+1, t, fields.B), '\n')
	err = l.files.write(l.line)
	if err == nil {
		l.seq++
		l.sealer.advance(l.line[:len(l.line)-1])
	}
	l.writeErr = describe(err)
	if r.Kind == KindStop {
		l.writeErr = errClosed
	}
	return l.openBatch(), describe(err)
}

func (l *Log) openBatch() *batch {
	if l.batch == nil || l.batch.file != l.files.current {
		l.batch = &batch{file: l.files.current, done: make(chan struct{})}
	}
	return l.batch
}

// wait returns once b is on disk. The first waiter to find the disk idle syncs
// for all of them, while later records gather in the next batch.
func (l *Log) wait(b *batch, err error) error {
	if err != nil || b == nil {
		return err
	}
	select {
	case <-b.done:
	case l.syncing <- struct{}{}:
		l.sync(b)
		<-l.syncing
	}
	return b.err
}

func (l *Log) sync(b *batch) {
	select {
	case <-b.done: // synced while the caller took its turn
		return
	default:
	}
	l.mu.Lock()
	if l.batch == b {
		l.batch = nil
	}
	l.mu.Unlock()

	b.err = describe(b.file.sync())
	close(b.done)
}

// keepUp does what must happen even when no call arrives. Its failures show in
// Err, and the next round tries again.
func (l *Log) keepUp() {
	tick := time.NewTicker(upkeepInterval)
	defer tick.Stop()
	for {
		select {
		case <-l.quit:
			return
		case <-tick.C:
			_ = l.writeCounts()
			_ = l.refusals.flush()
			_ = l.wait(l.checkDisk())
		}
	}
}

// checkDisk finds out whether a failing log can write again, and returns the
// batch that is due for a sync.
func (l *Log) checkDisk() (*batch, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.files.lost() || l.writeErr != nil || l.files.current.syncErr() != nil {
		l.writeErr = describe(l.files.probe())
		l.openBatch()
	}
	return l.batch, nil
}

func (l *Log) count(rule string, n int) {
	l.countMu.Lock()
	defer l.countMu.Unlock()
	if l.counts[rule] == 0 && len(l.counts) >= maxCountedRules {
		rule = "other"
	}
	l.counts[rule] += n
}

// writeCounts keeps the counts that it cannot write for the next time.
func (l *Log) writeCounts() (err error) {
	l.countMu.Lock()
	counts := maps.Clone(l.counts)
	clear(l.counts)
	l.countMu.Unlock()
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		if failed := l.Write(&Record{Kind: KindCount, Decision: DecisionRefused, Rule: rule, Count: counts[rule]}); failed != nil {
			l.count(rule, counts[rule])
			err = failed
		}
	}
	return err
}

func describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("audit log: %w", err)
}
