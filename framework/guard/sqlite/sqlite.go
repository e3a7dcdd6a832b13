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
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// Options adjust Open. The zero value is safe.
type Options struct {
	// Migrate runs at every Open, before Setup. It is the place for a migration
	// tool, and to open an ORM. Its *sql.DB has no guard until Migrate returns,
	// and from then on is guarded like guard.DB.Std.
	Migrate func(context.Context, *sql.DB) error
	// Setup creates or migrates the schema, and adds first data. It runs at
	// every Open, with no guard, in a transaction that ends when it returns.
	// It may turn foreign keys off to rebuild a table; if it leaves one broken,
	// it is rolled back and Open fails.
	Setup func(context.Context, *sql.Tx) error
	// Drafts lists the tables into which a Draft tool may insert.
	Drafts []string
	// WriteDeletes lists the tables from which a Write tool may delete, each with
	// the reason, such as a table of tags that is replaced with its row.
	WriteDeletes map[string]string
	// TriggerUpdates lists the tables that a trigger may update when a Draft or
	// Additive tool inserts, each with the reason, such as a timestamp.
	TriggerUpdates map[string]string
}

func (o Options) declared() engine.Declared {
	return engine.Declared{Drafts: o.Drafts, WriteDeletes: o.WriteDeletes, TriggerUpdates: o.TriggerUpdates}
}

const (
	maxReaders = 8
	maxValue   = 16 << 20 // bytes in a string, a blob or a stored row
	lockWait   = 10 * time.Second
)

// Open opens the database at path. If there is none, it creates one that only
// this OS user can read. Foreign keys are enforced, and the journal is a
// write-ahead log. Transactions that may write run one at a time, also
// across processes.
func Open(ctx context.Context, path string, options Options) (*guard.DB, error) {
	d := &database{readerShare: engine.NewShare(maxReaders), writerShare: engine.NewShare(1)}
	db := engine.New(d)
	if err := d.open(ctx, db, path, options); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("opening the SQLite database %q: %w", path, err)
	}
	options.declared().Note()
	return new(guard.DB(engine.NewHandle(db))), nil
}

type database struct {
	readers, writer          *sql.DB
	adHoc                    *sql.DB // counts against readerShare
	readerShare, writerShare *engine.Share

	rules   engine.Rules[string]
	shadows []string // the tables in which full-text tables keep their data
}

func (d *database) Share(level power.Level) *engine.Share {
	if level == power.Read {
		return d.readerShare
	}
	return d.writerShare
}

func (d *database) open(ctx context.Context, db *engine.Database, path string, options Options) error {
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
	if options.Migrate != nil {
		if err := migrate(ctx, db, name, options.Migrate); err != nil {
			return err
		}
	}
	settings, err := d.setUp(ctx, name, options)
	if err != nil {
		return err
	}
	if d.writer, err = pool(name, 1, settings); err != nil {
		return err
	}
	name += "&_txlock=deferred" // a reader takes no write lock
	settings += "PRAGMA query_only=on;"
	if d.readers, err = pool(name, maxReaders, settings); err != nil {
		return err
	}
	d.adHoc, err = adHocPool(name, settings)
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
	inner, err := new(driver.SQLite).OpenConnector(name)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector{inner, settings})
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db, nil
}

func configure(ctx context.Context, c *sqlite3.Conn, settings string) error {
	previous := c.SetInterrupt(ctx)
	defer c.SetInterrupt(previous)
	c.Limit(sqlite3.LIMIT_ATTACHED, 0) // ATTACH and VACUUM INTO write files even under query_only
	c.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	_, err := c.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	return errors.Join(err, fts5.Register(c), c.BusyTimeout(lockWait), c.Exec("PRAGMA foreign_keys=on;"+settings))
}

// raw runs do on the SQLite connection behind conn.
func raw(conn *sql.Conn, do func(*sqlite3.Conn) error) error {
	return conn.Raw(func(c any) error {
		safe := c.(*safeConn)
		return safe.use(func() error { return do(safe.Raw()) })
	})
}

func (d *database) Close() error {
	var err error
	for _, db := range []*sql.DB{d.adHoc, d.readers, d.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}
