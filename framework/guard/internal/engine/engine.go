// Package engine holds a database's transactions to the effect of a call. It is
// the one path behind guard.DB and its database/sql driver.
package engine

import (
	"context"
	"database/sql"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// An Engine is a database that can hold a transaction to a level.
type Engine interface {
	Begin(context.Context, power.Level, sql.IsolationLevel) (Tx, error)
	// BeginAdHoc starts a read-only transaction for one use of PrepareAdHoc.
	BeginAdHoc(context.Context) (Tx, error)
	// Share returns what divides the connections for a level among callers.
	Share(power.Level) *Share
	Close() error
}

// A Tx is a transaction that is held to a level.
type Tx interface {
	// Prepare accepts exactly one statement that reads or changes rows.
	Prepare(ctx context.Context, query string) (*sql.Stmt, error)
	// PrepareAdHoc accepts a query that names only the given tables. No more
	// than limit rows will be read.
	PrepareAdHoc(ctx context.Context, query string, tables []string, limit int) (*sql.Stmt, error)
	// Run has run execute a statement. It may undo that and call run again.
	Run(ctx context.Context, run func() error) error
	// Savepoint runs a statement that makes, releases or returns to a savepoint.
	Savepoint(ctx context.Context, statement string) error
	// Explain returns the refusal behind a statement's error, or else the error.
	Explain(error) error
	// Mistake returns the database's words for an error that a query's own text caused.
	Mistake(error) (message string, ok bool)
	// Settle refuses if the transaction went beyond its level. Otherwise it
	// reports whether there is anything to save.
	Settle(context.Context) (changed bool, err error)
	// Commit follows Settle.
	Commit() error
	// Close rolls back what was not committed. It may be called more than
	// once, and while a statement runs.
	Close()
}

// A Handle is what a guard.DB is made of. Only the guard's own packages can make one.
type Handle struct{ db *Database }

// NewHandle returns the handle of db.
func NewHandle(db *Database) Handle { return Handle{db} }

// Database returns nil for the zero Handle.
func (h Handle) Database() *Database { return h.db }
