package guard

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A DB is a SQL database that the engine itself holds to the call's effect.
// Get one from package sqlite or postgres. Each query is one statement, and
// runs in a transaction of its own unless it is inside Transact.
//
// What is read counts as private data. Whether it is untrusted too is for the
// tool's output type to say.
type DB engine.Handle

func (db *DB) engine() engine.Engine { return engine.Handle(*db).Engine() }

// Close closes the database.
func (db *DB) Close() error {
	if db.engine() == nil {
		return nil
	}
	return db.engine().Close()
}

// A Row is one row of a result. Scan converts as database/sql does.
type Row interface{ Scan(dest ...any) error }

type rowFunc func(dest ...any) error

func (f rowFunc) Scan(dest ...any) error { return f(dest...) }

// Exec runs a statement and returns how many rows it changed. To learn a new
// row's id, use QueryRow with RETURNING.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = db.statement(ctx, query, func(ctx context.Context, s *sql.Stmt) error {
		result, err := s.ExecContext(ctx, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// QueryRow returns the first row of a query, which runs when Scan is called.
// With no row, Scan's error is both framework.ErrNotFound and sql.ErrNoRows.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Row {
	return rowFunc(func(dest ...any) error {
		return notFound(db.statement(ctx, query, func(ctx context.Context, s *sql.Stmt) error {
			return s.QueryRowContext(ctx, args...).Scan(dest...)
		}), sql.ErrNoRows)
	})
}

const maxRows = 100_000

// Select runs a query and returns what scan makes of each row. More than
// 100,000 rows are refused. The database is busy while scan runs: make further
// queries after Select returns. A query that is run again is scanned again.
func Select[T any](ctx context.Context, db *DB, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := db.statement(ctx, query, func(ctx context.Context, s *sql.Stmt) error {
		all = nil
		rows, err := s.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if _, err := permit.From(ctx); err != nil {
				return err
			}
			if len(all) == maxRows {
				return tooLarge("The query has more than 100,000 rows. Narrow it.")
			}
			item, err := scan(rowFunc(rows.Scan))
			if err != nil {
				return err
			}
			all = append(all, item)
		}
		return rows.Err()
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Transact runs do in one transaction, which every query joins that is given
// do's context. It commits if do returns nil while the call is still running.
// A Transact inside another is part of the outer one, and if it fails, so does
// the outer one.
func (db *DB) Transact(ctx context.Context, do func(context.Context) error) error {
	return db.within(ctx, func(ctx context.Context, t *transaction) error {
		err := do(ctx)
		if err != nil {
			t.failed.Store(true)
		}
		return err
	})
}

type transaction struct {
	engine.Tx
	permit *permit.Permit
	failed atomic.Bool
}

type transactionKey struct{ db *DB }

// within runs do in the transaction that ctx carries, or else in a new one.
func (db *DB) within(ctx context.Context, do func(context.Context, *transaction) error) error {
	p, err := power.Require(ctx, power.Read)
	if err != nil {
		return err
	}
	if db.engine() == nil {
		return errNotOpen
	}
	if t, ok := ctx.Value(transactionKey{db}).(*transaction); ok && t.permit == p {
		return do(ctx, t)
	}
	tx, err := db.engine().Begin(ctx, power.Granted(p))
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", err)
	}
	defer tx.Close()
	// A handler that hangs past its deadline must not keep its locks.
	defer context.AfterFunc(ctx, tx.Close)()

	t := &transaction{Tx: tx, permit: p}
	if err := do(context.WithValue(ctx, transactionKey{db}, t), t); err != nil {
		return err
	}
	if t.failed.Load() {
		return errors.New("guard: rolled back, because an inner Transact failed")
	}
	if _, err := power.Require(ctx, power.Read); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// statement always prepares, because both drivers would run several statements
// from one string that comes with no arguments.
func (db *DB) statement(ctx context.Context, query string, run func(context.Context, *sql.Stmt) error) error {
	return db.within(ctx, func(ctx context.Context, t *transaction) error {
		if strings.ContainsRune(query, 0) { // an engine would stop reading there
			return engine.ErrStatement
		}
		t.permit.Call.Saw(false, true)
		s, err := t.Prepare(ctx, query)
		if err != nil {
			return t.Explain(err)
		}
		defer s.Close()
		return t.Explain(t.Run(ctx, func() error { return run(ctx, s) }))
	})
}
