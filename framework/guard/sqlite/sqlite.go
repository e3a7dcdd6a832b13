// Package sqlite opens a SQLite file as a guard.DB. It needs no cgo.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
)

// Options adjust Open. The zero value is safe.
type Options struct {
	// Setup creates or migrates the schema, and adds first data. It runs at
	// every Open, with no guard, in a transaction that ends when it returns.
	// It may turn foreign keys off to rebuild a table; if it leaves one broken,
	// it is rolled back and Open fails.
	Setup func(context.Context, *sql.Tx) error
	// Drafts lists the tables into which a Draft tool may insert.
	Drafts []string
}

const (
	maxReaders = 8
	maxValue   = 16 << 20 // bytes in a string, blob or row
	lockWait   = 10 * time.Second
)

// Open opens the database at path. If there is none, it creates one that only
// this OS user can read. Foreign keys are enforced, and the journal is a
// write-ahead log. Transactions that may write run one at a time, also
// across processes.
func Open(ctx context.Context, path string, options Options) (*guard.DB, error) {
	d := &database{drafts: slices.Clone(options.Drafts)}
	if err := d.open(ctx, path, options.Setup); err != nil {
		_ = d.Close()
		return nil, fmt.Errorf("opening the SQLite database %q: %w", path, err)
	}
	engine.NoteDrafts(options.Drafts)
	return new(guard.DB(engine.NewHandle(d))), nil
}

type database struct {
	readers, writer *sql.DB
	drafts          []string
}

func (d *database) open(ctx context.Context, path string, setup func(context.Context, *sql.Tx) error) error {
	if path == "" || path == ":memory:" {
		return errors.New("name a file; in a test, one in t.TempDir()")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := create(path); err != nil {
		return err
	}
	// As a URL, so that '?' and '#' in the path stay part of it. modeof gives
	// the journal the permissions of the database.
	query := "modeof=" + strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	name := (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query}).String()
	settings, err := d.setUp(ctx, name, setup)
	if err != nil {
		return err
	}
	if d.writer, err = pool(name, 1, settings); err != nil {
		return err
	}
	d.readers, err = pool(name, maxReaders, settings+"PRAGMA query_only=on")
	return err
}

func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// pool returns connections that enforce foreign keys, and that start by running the pragmas in settings.
func pool(name string, size int, settings string) (*sql.DB, error) {
	db, err := driver.Open(name, func(c *sqlite3.Conn) error {
		c.Limit(sqlite3.LIMIT_ATTACHED, 0) // ATTACH and VACUUM INTO write files even under query_only
		c.Limit(sqlite3.LIMIT_LENGTH, maxValue)
		_, err := c.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
		return errors.Join(err, c.BusyTimeout(lockWait), c.Exec("PRAGMA foreign_keys=on;"+settings))
	})
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db, nil
}

// raw runs do on the SQLite connection behind conn.
func raw(conn *sql.Conn, do func(*sqlite3.Conn) error) error {
	return conn.Raw(func(c any) error { return do(c.(driver.Conn).Raw()) })
}

func (d *database) Close() error {
	var err error
	for _, db := range []*sql.DB{d.readers, d.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}
