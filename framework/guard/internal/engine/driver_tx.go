package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"time"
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
	go t.endWithCall(ctx)
	c.tx = t
	return ownTx{c, ctx, cancel}, nil
}

// endWithCall rolls back a transaction that its call left open, even one that
// was begun with a context that is never cancelled.
func (t *Transaction) endWithCall(ctx context.Context) {
	for !t.permit.Ended() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	t.Close()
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
