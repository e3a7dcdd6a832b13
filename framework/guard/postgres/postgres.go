// Package postgres opens a PostgreSQL database as a guard.DB.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/masugata-dev/masugata/framework"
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
	Setup func(context.Context, *sql.Tx) error
	// Drafts lists the tables into which a Draft tool may insert, as SQL names them.
	Drafts []string
	// WriteDeletes lists the tables from which a Write tool may delete, each with
	// the reason, such as a table of tags that is replaced with its row.
	WriteDeletes map[string]string
	// TriggerUpdates lists the tables that a trigger may update when a Draft or
	// Additive tool inserts, each with the reason, such as a timestamp.
	TriggerUpdates map[string]string
	// Begin runs at the start of every transaction of a call, which is refused
	// if it fails. It is the place to tell row-level security who is asking.
	// The call is also refused if the role that Begin leaves in force would
	// ignore a policy, as a table's owner does without FORCE ROW LEVEL SECURITY.
	Begin func(context.Context, framework.Caller, *sql.Tx) error
	// MaxConnections caps the pool. The default is 8. One caller holds at most half.
	MaxConnections int
}

func (o Options) declared() engine.Declared {
	return engine.Declared{Drafts: o.Drafts, WriteDeletes: o.WriteDeletes, TriggerUpdates: o.TriggerUpdates}
}

// Open connects with a URL or a keyword/value string. It refuses a role that
// could leave a read-only transaction's bounds or ignore row-level security: a
// superuser, one with BYPASSRLS, one that may use the server's files or
// programs, and a member of any of those.
func Open(ctx context.Context, connection string, options Options) (*guard.DB, error) {
	config, err := pgx.ParseConfig(connection)
	if err != nil {
		// The cause is left out: it quotes the string, which may hold a password.
		return nil, errors.New("opening the PostgreSQL database: the connection string, or a file that it names, is not valid")
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // caches nothing that the end of a transaction would drop
	config.OnNotice = keepParseTree
	size := cmp.Or(max(0, options.MaxConnections), 8)
	d := &database{pool: sql.OpenDB(connector{stdlib.GetConnector(*config)}), share: engine.NewShare(size), begin: options.Begin}
	d.pool.SetMaxOpenConns(size)
	d.pool.SetMaxIdleConns(size)
	db := engine.New(d)
	if err := d.open(ctx, db, config, options); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("opening the PostgreSQL database: %w", err)
	}
	options.declared().Note()
	return new(guard.DB(engine.NewHandle(db))), nil
}

type database struct {
	pool  *sql.DB
	share *engine.Share
	begin func(context.Context, framework.Caller, *sql.Tx) error
	rules engine.Rules[int64] // by table id
}

func (d *database) Share(power.Level) *engine.Share { return d.share }

func (d *database) Close() error { return d.pool.Close() }

const isMighty = `SELECT EXISTS (SELECT FROM pg_catalog.pg_roles
	WHERE (rolsuper OR rolbypassrls OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
	AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))`

func (d *database) open(ctx context.Context, db *engine.Database, config *pgx.ConnConfig, options Options) error {
	if err := d.checkRole(ctx); err != nil {
		return err
	}
	if options.Migrate != nil {
		// These connections are not reset, since a migration tool keeps its lock in the session.
		if err := db.Migrate(ctx, stdlib.OpenDB(*config), options.Migrate); err != nil {
			return err
		}
	}
	return d.setUp(ctx, options)
}

// checkRole asks in a transaction, for which a pooler lends one clean connection.
func (d *database) checkRole(ctx context.Context) error {
	tx, err := d.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var mighty bool
	if err := tx.QueryRowContext(ctx, isMighty).Scan(&mighty); err != nil {
		return err
	}
	if mighty {
		return errors.New("the role is a superuser or has like powers; connect as an ordinary one (CREATE ROLE name LOGIN)")
	}
	return nil
}

func (d *database) setUp(ctx context.Context, options Options) error {
	tx, err := d.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if options.Setup != nil {
		if err := options.Setup(ctx, tx); err != nil {
			return fmt.Errorf("in Setup: %w", err)
		}
	}
	d.rules, err = engine.NewRules(options.declared(), func(table string) (id int64, err error) {
		err = tx.QueryRowContext(ctx, `SELECT $1::text::regclass::oid::bigint`, table).Scan(&id)
		return id, err
	})
	if err != nil {
		return err
	}
	return tx.Commit()
}
