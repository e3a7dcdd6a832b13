package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// setUp runs Setup on a connection that serves no call, so that its temporary
// tables and loosened checks end with it. It returns the pragmas that are to last.
func (d *database) setUp(ctx context.Context, name string, setup func(context.Context, *sql.Tx) error) (settings string, err error) {
	db, err := pool(name, 2, "") // the second is for checkKeys
	if err != nil {
		return "", err
	}
	defer db.Close()
	if err := useWAL(ctx, db); err != nil {
		return "", err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = tx.Rollback() }()

	var m migration
	if setup != nil {
		if err := m.run(conn, func() error { return setup(ctx, tx) }); err != nil {
			return "", fmt.Errorf("in Setup: %w", err)
		}
	}
	if m.unchecked {
		if err := checkKeys(ctx, db, tx); err != nil {
			return "", fmt.Errorf("in Setup, which was rolled back: %w", err)
		}
	}
	if err := d.findDrafts(ctx, tx); err != nil {
		return "", err
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return m.settings, tx.Commit()
}

// useWAL waits by itself, as SQLite does not when two processes switch a new file at once.
func useWAL(ctx context.Context, db *sql.DB) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode=wal")
		if !errors.Is(err, sqlite3.BUSY) || time.Since(start) > lockWait {
			return err
		}
	}
}

// findDrafts spells each drafts table as the schema does.
func (d *database) findDrafts(ctx context.Context, tx *sql.Tx) error {
	const find = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE`
	for i, table := range d.drafts {
		if err := tx.QueryRowContext(ctx, find, table).Scan(&d.drafts[i]); err != nil {
			return fmt.Errorf("finding the drafts table %q: %w", table, err)
		}
	}
	return nil
}
