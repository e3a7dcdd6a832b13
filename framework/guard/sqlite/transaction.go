package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// A transaction is watched by two of SQLite's hooks. The authorizer judges a
// statement as it is compiled, triggers and cascades included. It is not told
// of the rows that REPLACE deletes, so the pre-update hook looks out for those,
// and for an update that drops a secret.
type transaction struct {
	db    *database
	level power.Level

	// These are used only while the connection is held.
	earlier  int64           // the rows that the connection had changed before
	updated  map[string]bool // the tables that a statement set out to update
	readable []string        // for an ad-hoc query, the tables that it may describe

	mu   sync.Mutex // keeps Prepare out while the hooks are off
	conn *sql.Conn
	tx   *sql.Tx

	refusal atomic.Pointer[error] // the first; once set, nothing is committed
}

// Begin takes any isolation level, since SQLite always gives the strictest.
func (d *database) Begin(ctx context.Context, level power.Level, _ sql.IsolationLevel) (engine.Tx, error) {
	if level == power.Read {
		return d.begin(ctx, d.readers, level)
	}
	return d.begin(ctx, d.writer, level)
}

func (d *database) begin(ctx context.Context, pool *sql.DB, level power.Level) (engine.Tx, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Close does the rollback: the authorizer would deny that of database/sql.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	t := &transaction{db: d, level: level, updated: map[string]bool{}, conn: conn, tx: tx}
	if err := errors.Join(raw(conn, t.restartCounters), t.watch(true)); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// restartCounters keeps last_insert_rowid(), changes() and total_changes() from
// telling of earlier transactions. A call can leave nothing else on a connection.
func (t *transaction) restartCounters(c *sqlite3.Conn) error {
	c.SetLastInsertRowID(0)
	earlier := c.TotalChanges()
	t.earlier = earlier
	if earlier == 0 {
		return nil
	}
	total := func(result sqlite3.Context, _ ...sqlite3.Value) {
		result.ResultInt64(c.TotalChanges() - earlier)
	}
	last := func(result sqlite3.Context, _ ...sqlite3.Value) {
		if c.TotalChanges() == earlier {
			result.ResultInt64(0)
			return
		}
		result.ResultInt64(c.Changes())
	}
	return errors.Join(
		c.CreateFunction("total_changes", 0, sqlite3.INNOCUOUS, total),
		c.CreateFunction("changes", 0, sqlite3.INNOCUOUS, last),
	)
}

func (t *transaction) watch(on bool) error {
	return raw(t.conn, func(c *sqlite3.Conn) error {
		if !on {
			c.PreUpdateHook(nil)
			return c.SetAuthorizer(nil)
		}
		c.PreUpdateHook(func(row sqlite3.PreUpdateData) { t.note(t.judgeRow(row)) })
		return c.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, name, detail, _, trigger string) sqlite3.AuthorizerReturnCode {
			if err := t.judge(action, name, detail, trigger); err != nil {
				t.note(err)
				return sqlite3.AUTH_DENY
			}
			return sqlite3.AUTH_OK
		})
	})
}

func (t *transaction) note(refusal error) {
	if refusal != nil {
		t.refusal.CompareAndSwap(nil, &refusal)
	}
}

func (t *transaction) Explain(err error) error {
	if refusal := t.refusal.Load(); refusal != nil {
		return *refusal
	}
	return err
}

func (t *transaction) Prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	word := engine.FirstWord(query, false)
	if !engine.AboutRows(word) && word != "pragma" { // the driver panics on an empty statement
		return nil, engine.ErrStatement
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tx.PrepareContext(ctx, query)
}

func (*transaction) Run(_ context.Context, run func() error) error { return run() }

func (t *transaction) Savepoint(ctx context.Context, statement string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, err := t.tx.ExecContext(ctx, statement)
	return err
}

func (t *transaction) Settle(context.Context) (changed bool, err error) {
	err = raw(t.conn, func(c *sqlite3.Conn) error {
		changed = c.TotalChanges() != t.earlier
		return nil
	})
	return changed, t.Explain(err)
}

func (t *transaction) Commit() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.Explain(t.watch(false)); err != nil {
		return err
	}
	return t.tx.Commit()
}

func (t *transaction) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// These fail when already done; the driver drops a connection that it could not roll back.
	_ = t.watch(false)
	_ = t.tx.Rollback()
	_ = t.conn.Close()
}
