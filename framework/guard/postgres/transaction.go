package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// A transaction that may only read is READ ONLY, and is never committed.
// PostgreSQL has no such mode for drafts or writes, so those are judged before
// the commit by the server's own counts of the rows that they changed, which
// take in triggers, cascades and functions.
type transaction struct {
	tx     *sql.Tx
	level  power.Level
	drafts []int64

	turn   chan struct{}    // held while a statement is judged; guards the rest
	before map[int64]counts // as the last statement left them
	need   power.Level      // by the statements so far

	wording wording // what stands in for the counts of a foreign table
}

func (d *database) Begin(ctx context.Context, level power.Level) (engine.Tx, error) {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: level == power.Read})
	if err != nil {
		return nil, err
	}
	t := &transaction{tx: tx, level: level, drafts: d.drafts, turn: make(chan struct{}, 1), need: power.Read}
	if err := t.start(ctx, d.begin); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *transaction) start(ctx context.Context, hook func(context.Context, framework.Caller, *sql.Tx) error) (err error) {
	if hook != nil {
		who, ok := framework.CallerFrom(ctx)
		if !ok {
			return context.Canceled // the call ended since it was checked
		}
		if err := hook(ctx, who, t.tx); err != nil {
			return fmt.Errorf("in Begin: %w", err)
		}
		if err := checkPolicies(ctx, t.tx); err != nil {
			return err
		}
	}
	if t.judged() {
		// The counts start with what the session's earlier transactions have not yet reported.
		t.before, err = t.count(ctx)
	}
	return err
}

func (t *transaction) judged() bool { return power.Read < t.level && t.level < power.Delete }

func (t *transaction) Prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if !engine.AboutRows(query, true) {
		return nil, engine.ErrStatement
	}
	if t.judged() {
		t.wording.note(query)
	}
	return t.tx.PrepareContext(ctx, query)
}

func (t *transaction) Explain(err error) error {
	const readOnlyTransaction = "25006"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == readOnlyTransaction && t.level == power.Read {
		return t.level.Allow(power.Write)
	}
	return err
}

func (t *transaction) Commit(ctx context.Context) error {
	if t.level == power.Read {
		return t.tx.Rollback() // a commit would deliver notifications
	}
	if t.judged() {
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	return t.tx.Commit()
}

// settle refuses if the transaction went beyond its level, and lets it change nothing more.
func (t *transaction) settle(ctx context.Context) error {
	// Deferred triggers would otherwise run after the last count.
	err := t.Run(ctx, func() error { return t.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE") })
	if err != nil {
		return err
	}
	if err := t.level.Allow(t.need); err != nil {
		return err
	}
	if err := t.judgeForeignTables(ctx); err != nil {
		return err
	}
	// A trigger can defer another one again, which then runs in the commit.
	return t.exec(ctx, "SET TRANSACTION READ ONLY")
}

func (t *transaction) Close() { _ = t.tx.Rollback() }

func (t *transaction) exec(ctx context.Context, query string) error {
	_, err := t.tx.ExecContext(ctx, query)
	return err
}

const maxRuns = 5

// Run adds what a statement did to what the transaction needs.
//
// An INSERT ... ON CONFLICT that loses a race for a new key takes its row back,
// which the server counts as an insert and a delete. Nothing tells that from a
// real delete, so such a statement is undone and run again, and then finds the
// winner's row. No statement that counted a delete is ever kept.
func (t *transaction) Run(ctx context.Context, run func() error) error {
	if !t.judged() {
		return run()
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	counted := false
	defer func() {
		if !counted { // else a later statement's undoing could excuse this one
			t.Close()
		}
	}()
	if err := t.exec(ctx, "SAVEPOINT guard"); err != nil {
		return err
	}
	for runs := 1; ; runs++ {
		failure := run() // even so it may have changed rows, as with sql.ErrNoRows
		after, err := t.count(ctx)
		if err != nil {
			return cmp.Or(failure, err)
		}
		if need, raced := t.judge(after); !raced || runs == maxRuns {
			t.before, t.need, counted = after, max(t.need, need), true
			return cmp.Or(failure, t.exec(ctx, "RELEASE guard"))
		}
		if err := t.exec(ctx, "ROLLBACK TO guard"); err != nil {
			return err
		}
		if t.before, err = t.count(ctx); err != nil { // what was undone stays in the counts
			return err
		}
	}
}

// judge returns the level that the changes since t.before need, and whether a
// lost race could be the cause of a delete among them.
func (t *transaction) judge(after map[int64]counts) (need power.Level, raced bool) {
	need = power.Read
	for id, now := range after {
		switch was := t.before[id]; {
		case now == was:
		case now.catalog: // a function ran TRUNCATE or the like
			return power.Delete, false
		case now.deleted != was.deleted:
			need, raced = power.Delete, raced || now.inserted != was.inserted
		case now.updated != was.updated:
			need = max(need, power.Write)
		default:
			need = max(need, power.ToAdd(t.forDrafts(id, now.root)))
		}
	}
	return need, raced
}

// forDrafts reports whether a table, or the one that it is a partition of, is listed in Drafts.
func (t *transaction) forDrafts(id, root int64) bool {
	return slices.Contains(t.drafts, id) || slices.Contains(t.drafts, root)
}
