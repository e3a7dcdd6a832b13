package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"sync"
)

// Migrate hands do a *sql.DB that passes all to pool, with no guard. When do
// returns, pool and every connection taken from it are closed, and that *sql.DB
// is guarded like Std. So an ORM that probed the database through it can keep it.
func (db *Database) Migrate(ctx context.Context, pool *sql.DB, do func(context.Context, *sql.DB) error) error {
	m := &migration{pool: pool}
	m.ctx, m.cancel = context.WithCancel(context.WithoutCancel(ctx))
	defer m.end()
	db.migrated = sql.OpenDB(connector{db, m})
	if err := do(ctx, db.migrated); err != nil {
		return fmt.Errorf("in Migrate: %w", err)
	}
	return nil
}

type migration struct {
	pool   *sql.DB
	ctx    context.Context // ends with the migration, which rolls back what it left open
	cancel context.CancelFunc

	mu    sync.Mutex
	conns []*sql.Conn
}

func (m *migration) running() bool { return m != nil && m.ctx.Err() == nil }

func (m *migration) connect(ctx context.Context) (*sql.Conn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	direct, err := m.pool.Conn(ctx)
	if err == nil {
		m.conns = append(m.conns, direct)
	}
	return direct, err
}

func (m *migration) end() {
	m.cancel()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, direct := range m.conns {
		_ = direct.Close()
	}
	_ = m.pool.Close()
}

// connectDirect gives c a real connection of its own, since a migration tool
// counts on a session: for its locks, its settings and its transactions.
func (c *conn) connectDirect(ctx context.Context) (err error) {
	if c.direct == nil {
		c.direct, err = c.migration.connect(ctx)
	}
	return err
}

func (c *conn) execDirect(ctx context.Context, query string, args []any) (driver.Result, error) {
	if err := c.connectDirect(ctx); err != nil {
		return nil, err
	}
	return c.direct.ExecContext(ctx, query, args...)
}

func (c *conn) queryDirect(ctx context.Context, query string, args []any) (driver.Rows, error) {
	if err := c.connectDirect(ctx); err != nil {
		return nil, err
	}
	return readAll(c.direct.QueryContext(ctx, query, args...))
}

func (c *conn) beginDirect(ctx context.Context, options sql.TxOptions) (driver.Tx, error) {
	if err := c.connectDirect(ctx); err != nil {
		return nil, err
	}
	return c.direct.BeginTx(c.migration.ctx, &options)
}
