package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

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
	tx    *sql.Tx
	level power.Level
	rules engine.Rules[int64]

	turn   chan struct{}    // held while a statement is judged; guards the rest
	before map[int64]counts // as the last statement left them
	need   power.Level      // by the statements so far

	wording wording // what stands in for the counts of a foreign table
}

func (d *database) Begin(ctx context.Context, level power.Level, isolation sql.IsolationLevel) (engine.Tx, error) {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: isolation, ReadOnly: level == power.Read})
	if err != nil {
		return nil, err
	}
	t := &transaction{tx: tx, level: level, rules: d.rules, turn: make(chan struct{}, 1), need: power.Read}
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
	// A procedure cannot commit inside a transaction, so it is judged as a function is.
	word := engine.FirstWord(query, true)
	if !engine.AboutRows(word) && word != "call" && word != "show" {
		return nil, engine.ErrStatement
	}
	if t.judged() {
		t.wording.note(query)
	}
	return t.tx.PrepareContext(ctx, query)
}

// The codes of the errors that mean something to the guard.
const (
	readOnlyTransaction = "25006"
	failedTransaction   = "25P02"
	undefinedTable      = "42P01"
)

func hasCode(err error, code string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == code
}

func (t *transaction) Explain(err error) error {
	if hasCode(err, readOnlyTransaction) && t.level == power.Read {
		return t.level.Allow(power.Write)
	}
	return err
}

// A change here gives the transaction an id, and one to a foreign table takes a lock.
const hasChanged = `SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL OR EXISTS (` + changedForeignTables + `)`

func (t *transaction) Settle(ctx context.Context) (changed bool, err error) {
	if t.level == power.Read {
		return false, nil
	}
	if t.judged() {
		if err := t.requireLevel(ctx); err != nil {
			return false, err
		}
	}
	err = t.tx.QueryRowContext(ctx, hasChanged).Scan(&changed)
	return changed, err
}

func (t *transaction) Commit() error {
	if t.level == power.Read {
		return t.tx.Rollback() // a commit would deliver notifications
	}
	return t.tx.Commit()
}

// requireLevel refuses if the transaction went beyond its level, and lets it change nothing more.
func (t *transaction) requireLevel(ctx context.Context) error {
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

func (t *transaction) takeTurn(ctx context.Context) error {
	select {
	case t.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Savepoint counts anew, because what a failed statement did stays in the counts once it is undone.
func (t *transaction) Savepoint(ctx context.Context, statement string) error {
	if err := t.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-t.turn }()
	if err := t.exec(ctx, statement); err != nil || !t.judged() {
		return err
	}
	now, err := t.count(ctx)
	if err == nil {
		t.before = now
	}
	return err
}

const maxRuns = 5

// Run adds what a statement did to what the transaction needs.
//
// An INSERT ... ON CONFLICT that loses a race for a new key takes its row back,
// which the server counts as an insert and a delete. Nothing tells that from a
// real delete, so such a statement is undone and run again, and then finds the
// winner's row. No statement that counted a forbidden delete is ever kept.
func (t *transaction) Run(ctx context.Context, run func() error) error {
	if !t.judged() {
		return run()
	}
	if err := t.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-t.turn }()
	accounted := false
	defer func() {
		if !accounted { // else a later statement's undoing could excuse this one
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
			// The server lets a failed transaction go on only from a savepoint before this statement.
			accounted = hasCode(err, failedTransaction)
			return cmp.Or(failure, err)
		}
		if need, raced := t.judge(after); !raced || runs == maxRuns {
			t.before, t.need, accounted = after, max(t.need, need), true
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
	// The counts do not say who updated a row. It was not a statement that has no such words.
	byTrigger := !t.wording.updates.Load()
	need = power.Read
	for id, now := range after {
		was := t.before[id]
		if now.catalog && now != was { // a function ran TRUNCATE or the like
			return power.Delete, false
		}
		if now.inserted != was.inserted {
			need = max(need, t.rules.ToInsert(id, now.root))
		}
		if now.updated != was.updated {
			need = max(need, t.rules.ToUpdate(byTrigger, id, now.root))
		}
		if now.deleted != was.deleted {
			toDelete := t.rules.ToDelete(id, now.root)
			need = max(need, toDelete)
			raced = raced || toDelete > t.level && now.inserted != was.inserted
		}
	}
	return need, raced
}
