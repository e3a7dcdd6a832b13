package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/masugata-dev/masugata/internal/permit"
)

// The database/sql driver judges nothing. Its connections and statements hold
// no power and no connection of the engine: each use goes to a Transaction, with
// the context of that use. So it is safe to pool them, and to keep them between calls.

type connector struct {
	db        *Database
	migration *migration // nil, except in the *sql.DB that Migrate hands out
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return &conn{connector: c}, nil }
func (c connector) Open(string) (driver.Conn, error)             { return &conn{connector: c}, nil }
func (c connector) Driver() driver.Driver                        { return c }

type conn struct {
	connector
	tx     *Transaction // from BeginTx until its end
	direct *sql.Conn    // unguarded, and closed when the migration ends
}

// CheckNamedValue leaves arguments for the engine's own driver to convert.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func arguments(values []driver.NamedValue) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = sql.Named(v.Name, v.Value)
	}
	return args
}

func (c *conn) statement(ctx context.Context, query string, run func(*sql.Stmt) error) error {
	if c.tx != nil {
		return c.tx.statement(ctx, query, run)
	}
	return c.db.Statement(ctx, query, run)
}

func (c *conn) ExecContext(ctx context.Context, query string, values []driver.NamedValue) (driver.Result, error) {
	if c.migration.running() {
		return c.execDirect(ctx, query, arguments(values))
	}
	if savepoint, ok := asSavepoint(query); ok && c.tx != nil {
		return driver.RowsAffected(0), c.tx.savepoint(ctx, savepoint)
	}
	var result sql.Result
	err := c.statement(ctx, query, func(s *sql.Stmt) (err error) {
		result, err = s.ExecContext(ctx, arguments(values)...)
		return err
	})
	return result, err
}

func (c *conn) QueryContext(ctx context.Context, query string, values []driver.NamedValue) (driver.Rows, error) {
	if c.migration.running() {
		return c.queryDirect(ctx, query, arguments(values))
	}
	p, err := permit.From(ctx)
	if err != nil {
		return nil, err
	}
	var result *rows
	err = c.statement(ctx, query, func(s *sql.Stmt) (err error) {
		result, err = readAll(s.QueryContext(ctx, arguments(values)...))
		return err
	})
	if err != nil {
		return nil, err
	}
	result.permit = p
	return result, nil
}

func (c *conn) Close() error {
	if c.direct != nil {
		_ = c.direct.Close()
	}
	return nil
}

// Prepare only keeps the text. Each use prepares it again, under that call's effect.
func (c *conn) Prepare(query string) (driver.Stmt, error) { return stmt{c, query}, nil }

type stmt struct {
	conn  *conn
	query string
}

func (s stmt) ExecContext(ctx context.Context, values []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, values)
}

func (s stmt) QueryContext(ctx context.Context, values []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, values)
}

func (stmt) NumInput() int { return -1 }
func (stmt) Close() error  { return nil }

// The interfaces ask for these, and database/sql calls their forms with a context.

func (*conn) Begin() (driver.Tx, error)                 { return nil, errors.ErrUnsupported }
func (stmt) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (stmt) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }
