package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

func (c *conn) BeginTx(ctx context.Context, given driver.TxOptions) (driver.Tx, error) {
	options := sql.TxOptions{Isolation: sql.IsolationLevel(given.Isolation), ReadOnly: given.ReadOnly}
	if c.migration.running() {
		return c.beginDirect(ctx, options)
	}
	if outer := c.db.carried(ctx); outer != nil {
		c.tx = outer
		return innerTx{c}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	t, err := c.db.Begin(ctx, options)
	if err != nil {
		cancel()
		return nil, err
	}
	t.permit.AfterEnd(cancel) // which rolls back, even if the given context is never cancelled
	c.tx = t
	return ownTx{c, ctx, cancel}, nil
}

// An ownTx is a transaction that BeginTx began.
type ownTx struct {
	conn   *conn
	ctx    context.Context
	cancel context.CancelFunc
}

func (t ownTx) Commit() error {
	defer t.close()
	return t.conn.tx.commit(t.ctx)
}

func (t ownTx) Rollback() error {
	t.close()
	return nil
}

func (t ownTx) close() {
	t.conn.tx.Close()
	t.conn.tx = nil
	t.cancel()
}

// An innerTx is part of a Transact, which fails if it is rolled back.
type innerTx struct{ conn *conn }

func (t innerTx) Commit() error {
	t.conn.tx = nil
	return nil
}

func (t innerTx) Rollback() error {
	t.conn.tx.Fail()
	t.conn.tx = nil
	return nil
}
