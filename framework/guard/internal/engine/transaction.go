package engine

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A Transaction belongs to the call that began it.
type Transaction struct {
	tx     Tx
	permit *permit.Permit
	failed atomic.Bool

	end          func()
	stopWatching func() bool
}

var errOtherCall = &permit.Refusal{Rule: permit.RuleNoCall, Reason: "The server used a transaction that another call began."}

// admit refuses unless ctx holds the call that began t, and that call still runs.
func (t *Transaction) admit(ctx context.Context) error {
	p, err := power.Require(ctx, power.Read)
	if err == nil && p != t.permit {
		return errOtherCall
	}
	return err
}

// statement always prepares, because both drivers would run several statements
// from one string that comes with no arguments.
func (t *Transaction) statement(ctx context.Context, query string, run func(*sql.Stmt) error) error {
	if err := t.admit(ctx); err != nil {
		return err
	}
	t.permit.Call.Saw(false, true)
	s, err := t.tx.Prepare(ctx, query)
	if err != nil {
		return t.tx.Explain(err)
	}
	defer s.Close()
	return t.tx.Explain(t.tx.Run(ctx, func() error { return run(s) }))
}

func (t *Transaction) savepoint(ctx context.Context, statement string) error {
	if err := t.admit(ctx); err != nil {
		return err
	}
	return t.tx.Explain(t.tx.Savepoint(ctx, statement))
}

// Fail keeps t from being committed.
func (t *Transaction) Fail() { t.failed.Store(true) }

func (t *Transaction) commit(ctx context.Context) error {
	if t.failed.Load() {
		return errors.New("guard: rolled back, because an inner transaction failed")
	}
	if err := t.admit(ctx); err != nil {
		return err
	}
	changed, err := t.tx.Settle(ctx)
	if err != nil {
		return err
	}
	if changed {
		t.permit.Call.Changed()
	}
	return t.tx.Commit()
}

// Close rolls back what was not committed.
func (t *Transaction) Close() {
	t.stopWatching()
	t.end()
}
