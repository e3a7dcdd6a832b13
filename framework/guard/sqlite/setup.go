package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
)

// migrate runs Migrate with foreign keys off, as plain SQLite has them. A tool
// cannot turn them off inside its transaction, so its rebuild of a table would
// otherwise delete the table's children.
func migrate(ctx context.Context, db *engine.Database, name string, do func(context.Context, *sql.DB) error) error {
	unguarded, err := pool(name, maxReaders, "PRAGMA foreign_keys=off")
	if err != nil {
		return err
	}
	defer unguarded.Close()
	if err := useWAL(ctx, unguarded); err != nil {
		return err
	}
	return db.Migrate(ctx, unguarded, do)
}

// setUp runs Setup on a connection that serves no call, so that its temporary
// tables and loosened checks end with it. It returns the pragmas that are to last.
func (d *database) setUp(ctx context.Context, name string, options Options) (settings string, err error) {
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
	if options.Setup != nil {
		if err := m.run(conn, func() error { return options.Setup(ctx, tx) }); err != nil {
			return "", fmt.Errorf("in Setup: %w", err)
		}
	}
	if m.unchecked {
		if err := checkKeys(ctx, db, tx); err != nil {
			return "", fmt.Errorf("in Setup, which was rolled back: %w", err)
		}
	}
	if err := d.findTables(ctx, tx, options.declared()); err != nil {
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

// findTables learns the tables that have rules of their own, spelled as the schema does.
func (d *database) findTables(ctx context.Context, tx *sql.Tx, declared engine.Declared) (err error) {
	d.shadows, err = texts(ctx, tx, `SELECT name FROM pragma_table_list WHERE type = 'shadow'`)
	if err != nil {
		return err
	}
	d.rules, err = engine.NewRules(declared, func(table string) (name string, err error) {
		const find = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE`
		err = tx.QueryRowContext(ctx, find, table).Scan(&name)
		return name, err
	})
	return err
}

// texts returns the one column of a query.
func texts(ctx context.Context, tx *sql.Tx, query string, args ...any) ([]string, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []string
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		all = append(all, text)
	}
	return all, rows.Err()
}
