package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	sqlitedriver "github.com/ncruces/go-sqlite3/driver"

	"github.com/masugata-dev/masugata/internal/permit"
)

// The SQLite driver panics when a connection runs out of memory, and database/sql
// cannot recover from that: it keeps its locks, or panics again in a goroutine of
// its own. So these types stand between the two, and turn a panic into errMemory.

var errMemory = &permit.Refusal{Rule: "too_large", Reason: "The query needs too much memory. Narrow it."}

// catch runs do, and turns its panic into errMemory.
func catch(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (panic: %v)", errMemory, cause)
		}
	}()
	return do()
}

// These are the methods of the driver's own types that are passed on.
type (
	driverConn interface {
		sqlitedriver.Conn
		driver.ExecerContext
		driver.NamedValueChecker
		driver.Validator
	}
	driverStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
		driver.NamedValueChecker
	}
	driverRows interface {
		driver.RowsColumnTypeDatabaseTypeName
		driver.RowsColumnTypeNullable
		driver.RowsColumnTypeScanType
		NextRow() error
		ColumnsRaw(dest ...any) error
	}
)

type connector struct {
	driver.Connector
	settings string // the pragmas that each connection starts with
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &safeConn{driverConn: inner.(driverConn)}
	if err := conn.use(func() error { return configure(ctx, conn.Raw(), c.settings) }); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// A safeConn does no more work after a panic, since SQLite may have rolled its
// transaction back. The pool then closes it.
type safeConn struct {
	driverConn
	broken error
	stored bool // rows give values as they are stored, with no decoding of times and booleans
}

// use runs do, unless c is broken.
func (c *safeConn) use(do func() error) error {
	if c.broken != nil {
		return c.broken
	}
	return c.release(do)
}

// release runs do also if c is broken. It is for freeing what c holds.
func (c *safeConn) release(do func() error) error {
	err := catch(do)
	if errors.Is(err, errMemory) {
		c.broken = err
	}
	return err
}

// get is use for a function with a result.
func get[T any](c *safeConn, do func() (T, error)) (result T, err error) {
	err = c.use(func() error {
		result, err = do()
		return err
	})
	return result, err
}

func (c *safeConn) IsValid() bool { return c.broken == nil && c.driverConn.IsValid() }
func (c *safeConn) Close() error  { return c.release(c.driverConn.Close) }

func (c *safeConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return get(c, func() (driver.Result, error) { return c.driverConn.ExecContext(ctx, query, args) })
}

func (c *safeConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := get(c, func() (driver.Tx, error) { return c.driverConn.BeginTx(ctx, options) })
	if err != nil {
		return nil, err
	}
	return safeTx{tx, c}, nil
}

func (c *safeConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s, err := get(c, func() (driver.Stmt, error) { return c.driverConn.PrepareContext(ctx, query) })
	if err != nil {
		return nil, err
	}
	return safeStmt{s.(driverStmt), c}, nil
}

type safeTx struct {
	tx   driver.Tx
	conn *safeConn
}

func (t safeTx) Commit() error   { return t.conn.use(t.tx.Commit) }
func (t safeTx) Rollback() error { return t.conn.release(t.tx.Rollback) }

type safeStmt struct {
	driverStmt
	conn *safeConn
}

func (s safeStmt) Close() error { return s.conn.release(s.driverStmt.Close) }

func (s safeStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return get(s.conn, func() (driver.Result, error) { return s.driverStmt.ExecContext(ctx, args) })
}

func (s safeStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return get(s.conn, func() (driver.Rows, error) {
		rows, err := s.driverStmt.QueryContext(ctx, args)
		if err != nil {
			return nil, err
		}
		rows.Columns() // the driver keeps the names, so asking later cannot panic
		return safeRows{rows.(driverRows), s.conn}, nil
	})
}

type safeRows struct {
	driverRows
	conn *safeConn
}

func (r safeRows) Close() error { return r.conn.release(r.driverRows.Close) }

func (r safeRows) Next(dest []driver.Value) error {
	return r.conn.use(func() error {
		if r.conn.stored {
			return r.nextStored(dest)
		}
		return r.driverRows.Next(dest)
	})
}

// nextStored gives each value as nil, an int64, a float64 or bytes.
func (r safeRows) nextStored(dest []driver.Value) error {
	if err := r.NextRow(); err != nil {
		return err
	}
	values := make([]any, len(dest))
	if err := r.ColumnsRaw(values...); err != nil {
		return err
	}
	for i, value := range values {
		dest[i] = value
	}
	return nil
}
