package guard

import (
	"context"
	"database/sql"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
)

// A DB is a SQL database that the engine itself holds to the call's effect.
// Get one from package sqlite or postgres. Each query is one statement, and
// runs in a transaction of its own unless it is inside Transact.
//
// What is read counts as private data. Whether it is untrusted too is for the
// tool's output type to say.
type DB engine.Handle

func (db *DB) database() *engine.Database { return engine.Handle(*db).Database() }

// Close closes the database.
func (db *DB) Close() error { return db.database().Close() }

// Std returns the same guarded database as a *sql.DB, for sqlc, sqlx and GORM.
// Each use obeys the call in its own context, so use the methods that take one.
// A statement may be prepared at start and shared by all calls. A transaction
// serves only the call that began it, and is rolled back when that call ends.
//
// A query's rows are read whole before they are handed out. More than 100,000
// rows or 256 MiB are refused.
func (db *DB) Std() *sql.DB { return db.database().Std() }

// A Row is one row of a result. Scan converts as database/sql does.
type Row interface{ Scan(dest ...any) error }

type rowFunc func(dest ...any) error

func (f rowFunc) Scan(dest ...any) error { return f(dest...) }

// Exec runs a statement and returns how many rows it changed. To learn a new
// row's id, use QueryRow with RETURNING.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = db.database().Statement(ctx, query, func(s *sql.Stmt) error {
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
		return notFound(db.database().Statement(ctx, query, func(s *sql.Stmt) error {
			return s.QueryRowContext(ctx, args...).Scan(dest...)
		}), sql.ErrNoRows)
	})
}

// Select runs a query and returns what scan makes of each row. More than
// 100,000 rows are refused. The database is busy while scan runs: make further
// queries after Select returns. A query that is run again is scanned again.
func Select[T any](ctx context.Context, db *DB, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := db.database().Statement(ctx, query, func(s *sql.Stmt) error {
		all = nil
		return eachRow(ctx, s, args, func(row Row) error {
			if len(all) == engine.MaxRows {
				return engine.ErrTooManyRows
			}
			item, err := scan(row)
			all = append(all, item)
			return err
		})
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
	return db.database().Within(ctx, func(ctx context.Context, t *engine.Transaction) error {
		err := do(ctx)
		if err != nil {
			t.Fail()
		}
		return err
	})
}
