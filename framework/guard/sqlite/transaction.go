package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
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
	level  power.Level
	drafts []string

	mu   sync.Mutex // keeps Prepare out while the hooks are off
	conn *sql.Conn
	tx   *sql.Tx

	refusal atomic.Pointer[error] // the first; once set, nothing is committed
}

func (d *database) Begin(ctx context.Context, level power.Level) (engine.Tx, error) {
	pool := d.writer
	if level == power.Read {
		pool = d.readers
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Close does the rollback: the authorizer would deny that of database/sql.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	t := &transaction{level: level, drafts: d.drafts, conn: conn, tx: tx}
	if err := errors.Join(raw(conn, restartCounters), t.watch(true)); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// restartCounters keeps last_insert_rowid(), changes() and total_changes() from
// telling of earlier transactions. A call can leave nothing else on a connection.
func restartCounters(c *sqlite3.Conn) error {
	c.SetLastInsertRowID(0)
	earlier := c.TotalChanges()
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
		c.PreUpdateHook(func(row sqlite3.PreUpdateData) {
			if row.Op == sqlite3.AUTH_DELETE {
				t.note(t.level.Allow(power.Delete))
			}
			if row.Op == sqlite3.AUTH_UPDATE && t.level < power.Delete {
				t.note(keepSecrets(row))
			}
		})
		return c.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, table, _, _, _ string) sqlite3.AuthorizerReturnCode {
			if err := t.judge(action, table); err != nil {
				t.note(err)
				return sqlite3.AUTH_DENY
			}
			return sqlite3.AUTH_OK
		})
	})
}

func (t *transaction) judge(action sqlite3.AuthorizerActionCode, table string) error {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return nil
	case sqlite3.AUTH_INSERT:
		return t.level.Allow(power.ToAdd(slices.Contains(t.drafts, table)))
	case sqlite3.AUTH_UPDATE:
		return t.level.Allow(power.Write)
	case sqlite3.AUTH_DELETE:
		return t.level.Allow(power.Delete)
	}
	return engine.ErrStatement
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
	if !engine.AboutRows(query, false) { // the driver panics on an empty statement
		return nil, engine.ErrStatement
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tx.PrepareContext(ctx, query)
}

func (*transaction) Run(_ context.Context, run func() error) error { return run() }

func (t *transaction) Commit(context.Context) error {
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
