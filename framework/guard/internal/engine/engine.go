// Package engine is what guard.DB needs of a database.
package engine

import (
	"context"
	"database/sql"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// An Engine is a database that can hold a transaction to a level.
type Engine interface {
	Begin(context.Context, power.Level) (Tx, error)
	Close() error
}

// A Handle is what a guard.DB is made of. Only the guard's own packages can make one.
type Handle struct{ engine Engine }

// NewHandle returns the handle of e.
func NewHandle(e Engine) Handle { return Handle{e} }

// Engine returns nil for the zero Handle.
func (h Handle) Engine() Engine { return h.engine }

// A Tx is a transaction that is held to a level.
type Tx interface {
	// Prepare accepts exactly one statement that reads or changes rows.
	Prepare(ctx context.Context, query string) (*sql.Stmt, error)
	// Run has run execute a statement. It may undo that and call run again.
	Run(ctx context.Context, run func() error) error
	// Explain returns the refusal behind a statement's error, or else the error.
	Explain(error) error
	// Commit refuses if the transaction went beyond its level.
	Commit(context.Context) error
	// Close rolls back what was not committed. It may be called more than
	// once, and while a statement runs.
	Close()
}

// ErrStatement refuses a statement that does something other than read or change rows.
var ErrStatement = &permit.Refusal{
	Rule:   "sql_statement",
	Reason: "Only a single SQL statement that reads or changes rows is allowed.",
}

// NoteDrafts lists, among the opt-outs, the tables that a Draft tool may add to.
func NoteDrafts(tables []string) {
	for _, table := range tables {
		permit.NoteOptOut("SQL: a Draft tool inserts into " + table + " unasked")
	}
}
