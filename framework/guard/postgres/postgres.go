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
)

// Options adjust Open. The zero value is safe.
type Options struct {
	// Setup creates or migrates the schema, and adds first data. It runs at
	// every Open, with no guard, in a transaction that ends when it returns.
	Setup func(context.Context, *sql.Tx) error
	// Drafts lists the tables into which a Draft tool may insert, as SQL names them.
	Drafts []string
	// Begin runs at the start of every transaction of a call, which is refused
	// if it fails. It is the place to tell row-level security who is asking.
	// The call is also refused if the role that Begin leaves in force would
	// ignore a policy, as a table's owner does without FORCE ROW LEVEL SECURITY.
	Begin func(context.Context, framework.Caller, *sql.Tx) error
	// MaxConnections caps the pool. The default is 8.
	MaxConnections int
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
	d := &database{pool: sql.OpenDB(connector{stdlib.GetConnector(*config)}), begin: options.Begin}
	size := cmp.Or(max(0, options.MaxConnections), 8)
	d.pool.SetMaxOpenConns(size)
	d.pool.SetMaxIdleConns(size)
	if err := d.setUp(ctx, options); err != nil {
		_ = d.Close()
		return nil, fmt.Errorf("opening the PostgreSQL database: %w", err)
	}
	engine.NoteDrafts(options.Drafts)
	return new(guard.DB(engine.NewHandle(d))), nil
}

type database struct {
	pool   *sql.DB
	begin  func(context.Context, framework.Caller, *sql.Tx) error
	drafts []int64 // table ids
}

func (d *database) Close() error { return d.pool.Close() }

const isMighty = `SELECT EXISTS (SELECT FROM pg_catalog.pg_roles
	WHERE (rolsuper OR rolbypassrls OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
	AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))`

func (d *database) setUp(ctx context.Context, options Options) error {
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
	if options.Setup != nil {
		if err := options.Setup(ctx, tx); err != nil {
			return fmt.Errorf("in Setup: %w", err)
		}
	}
	d.drafts = make([]int64, len(options.Drafts))
	for i, table := range options.Drafts {
		if err := tx.QueryRowContext(ctx, `SELECT $1::text::regclass::oid::bigint`, table).Scan(&d.drafts[i]); err != nil {
			return fmt.Errorf("finding the drafts table %q: %w", table, err)
		}
	}
	return tx.Commit()
}
