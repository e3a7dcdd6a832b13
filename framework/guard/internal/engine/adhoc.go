package engine

import (
	"context"
	"database/sql"
	"strings"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// ErrPlaceholder refuses an ad-hoc query that expects arguments.
var ErrPlaceholder = &permit.Refusal{Rule: "sql_statement", Reason: "The query has a placeholder. Write the value in its place."}

// NotReadable refuses an ad-hoc query that names something other than tables.
// It says the same of a table that is hidden and of one that is missing.
func NotReadable(tables []string) error {
	return &permit.Refusal{Rule: "sql_table", Reason: "The query may read only these tables: " + strings.Join(tables, ", ") + "."}
}

// RequireQuery refuses a statement whose first word is not that of a query.
func RequireQuery(word string) error {
	switch {
	case queryWords[word]:
		return nil
	case changeWords[word]:
		return power.Read.Allow(power.Write)
	}
	return &permit.Refusal{Rule: "sql_statement", Reason: "Only a single SELECT is allowed, which may start with WITH."}
}

// AdHoc has read take up to limit rows of a query that a model wrote, in a
// read-only transaction of its own. A mistake in the query is worded for the model.
func (db *Database) AdHoc(ctx context.Context, query string, tables []string, limit int, read func(*sql.Rows) error) error {
	t, err := db.begin(ctx, true, func(power.Level) (Tx, error) { return db.engine.BeginAdHoc(ctx) })
	if err != nil {
		return err
	}
	defer t.Close()
	t.permit.Call.Saw(true, true)
	s, err := t.tx.PrepareAdHoc(ctx, query, tables, limit)
	if err != nil {
		return t.explainToModel(err)
	}
	defer s.Close()
	rows, err := s.QueryContext(ctx)
	if err != nil {
		return t.explainToModel(err)
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return t.explainToModel(err)
	}
	if err := rows.Err(); err != nil {
		return t.explainToModel(err)
	}
	return t.admit(ctx)
}

// explainToModel passes the database's message as an argument, which marks it: it may quote a stored value.
func (t *Transaction) explainToModel(err error) error {
	err = t.tx.Explain(err)
	if message, ok := t.tx.Mistake(err); ok {
		return framework.Errorf("The database could not run the query: %s", message)
	}
	return err
}
