package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// A Database starts the transactions of calls. A nil one refuses them all.
type Database struct {
	engine   Engine
	std      *sql.DB
	migrated *sql.DB // what Migrate handed out, if it ran
}

var errNotOpen = errors.New("guard: the handle was never opened")

// New returns the Database of e.
func New(e Engine) *Database {
	db := &Database{engine: e}
	db.std = sql.OpenDB(connector{db: db})
	return db
}

// Std returns db as a *sql.DB.
func (db *Database) Std() *sql.DB {
	if db == nil {
		return sql.OpenDB(connector{})
	}
	return db.std
}

// Close closes the engine, and each *sql.DB over it.
func (db *Database) Close() error {
	if db == nil {
		return nil
	}
	if db.migrated != nil {
		_ = db.migrated.Close()
	}
	return errors.Join(db.std.Close(), db.engine.Close())
}

// Begin starts a transaction for the call in ctx. The caller must close it.
func (db *Database) Begin(ctx context.Context, options sql.TxOptions) (*Transaction, error) {
	return db.begin(ctx, options.ReadOnly, func(level power.Level) (Tx, error) {
		return db.engine.Begin(ctx, level, options.Isolation)
	})
}

// begin waits for the caller's turn at a connection, and then calls start.
func (db *Database) begin(ctx context.Context, readOnly bool, start func(power.Level) (Tx, error)) (*Transaction, error) {
	p, err := power.Require(ctx, power.Read)
	if err != nil {
		return nil, err
	}
	if db == nil {
		return nil, errNotOpen
	}
	level := power.Granted(p)
	if readOnly {
		level = power.Read
	}
	release, err := db.engine.Share(level).take(ctx, p.Caller.Key())
	if err != nil {
		return nil, fmt.Errorf("waiting for a connection: %w", err)
	}
	tx, err := start(level)
	if err != nil {
		release()
		return nil, fmt.Errorf("starting a transaction: %w", err)
	}
	t := &Transaction{tx: tx, permit: p}
	t.end = sync.OnceFunc(func() {
		defer release()
		tx.Close()
	})
	// A handler that hangs past its deadline must not keep its locks.
	t.stopWatching = context.AfterFunc(ctx, t.end)
	return t, nil
}

type transactionKey struct{ db *Database }

// carried returns the transaction that Within put in ctx for the same call, or nil.
func (db *Database) carried(ctx context.Context) *Transaction {
	t, ok := ctx.Value(transactionKey{db}).(*Transaction)
	if !ok || t.admit(ctx) != nil {
		return nil
	}
	return t
}

// Within runs do in the transaction that ctx carries, or else in a new one.
func (db *Database) Within(ctx context.Context, do func(context.Context, *Transaction) error) error {
	if t := db.carried(ctx); t != nil {
		return do(ctx, t)
	}
	t, err := db.Begin(ctx, sql.TxOptions{})
	if err != nil {
		return err
	}
	defer t.Close()
	if err := do(context.WithValue(ctx, transactionKey{db}, t), t); err != nil {
		return err
	}
	return t.commit(ctx)
}

// Statement has run execute query, in the transaction that Within picks.
func (db *Database) Statement(ctx context.Context, query string, run func(*sql.Stmt) error) error {
	return db.Within(ctx, func(ctx context.Context, t *Transaction) error {
		return t.statement(ctx, query, run)
	})
}
