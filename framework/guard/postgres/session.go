package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// A session keeps what one transaction leaves behind, such as a caller's
// tenant, from reaching the next.
//
// A pooler such as PgBouncer lends a server's connection for one transaction,
// so a reset that is sent by itself may reach another connection. A session
// sends its reset in the same message as each BEGIN, COMMIT and ROLLBACK.
type session struct{ *stdlib.Conn }

// reset is DISCARD ALL, which cannot share a message, written out.
const reset = `CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ROLE; RESET ALL; DEALLOCATE ALL; UNLISTEN *;
	SELECT pg_catalog.pg_advisory_unlock_all(); DISCARD PLANS; DISCARD TEMP; DISCARD SEQUENCES;`

// A COMMIT that fails skips the rest of its message, and undoes neither
// prepared statements nor the session's advisory locks. So beforeCommit drops
// the first, and hands the second to the transaction, with which they then end.
// It closes cursors because the commit would run those WITH HOLD.
const beforeCommit = `SET CONSTRAINTS ALL IMMEDIATE; CLOSE ALL; DEALLOCATE ALL;
	SELECT CASE
		WHEN objsubid = 1 AND mode = 'ShareLock' THEN pg_catalog.pg_advisory_xact_lock_shared(classid::bigint << 32 | objid::bigint)
		WHEN objsubid = 1 THEN pg_catalog.pg_advisory_xact_lock(classid::bigint << 32 | objid::bigint)
		WHEN mode = 'ShareLock' THEN pg_catalog.pg_advisory_xact_lock_shared(classid::int, objid::int)
		ELSE pg_catalog.pg_advisory_xact_lock(classid::int, objid::int)
	END FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid();
	SELECT pg_catalog.pg_advisory_unlock_all();`

const rollbackWait = 5 * time.Second

type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return session{conn.(*stdlib.Conn)}, nil
}

var isolations = []sql.IsolationLevel{sql.LevelReadUncommitted, sql.LevelReadCommitted, sql.LevelRepeatableRead, sql.LevelSerializable}

// BeginTx resets first, because the pooler's other clients may not clean up.
func (s session) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	begin := "BEGIN"
	if isolation := sql.IsolationLevel(options.Isolation); isolation != sql.LevelDefault {
		if !slices.Contains(isolations, isolation) {
			return nil, fmt.Errorf("postgres: there is no isolation level %s", isolation)
		}
		begin += " ISOLATION LEVEL " + isolation.String()
	}
	if options.ReadOnly {
		begin += " READ ONLY"
	}
	conn := s.Conn.Conn().PgConn()
	conn.Frontend().SetMaxBodyLen(0) // lifts the limit of an ad-hoc query
	if err := conn.Exec(ctx, "BEGIN;"+reset+"COMMIT;"+begin).Close(); err != nil {
		return nil, errors.Join(err, driver.ErrBadConn) // nothing has run, so another connection may be tried
	}
	return sessionTx{ctx, conn}, nil
}

type sessionTx struct {
	ctx  context.Context
	conn *pgconn.PgConn
}

func (t sessionTx) Commit() error {
	results, err := t.conn.Exec(t.ctx, beforeCommit+"COMMIT;"+reset).ReadAll()
	if err != nil {
		_ = t.Rollback()
	}
	if slices.ContainsFunc(results, func(r *pgconn.Result) bool { return r.CommandTag.String() == "COMMIT" }) {
		return nil // the changes are saved, whatever became of the reset
	}
	return err
}

// Rollback also works after the call's context has ended.
func (t sessionTx) Rollback() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), rollbackWait)
	defer cancel()
	err := t.conn.Exec(ctx, "ROLLBACK;"+reset).Close()
	if err != nil {
		_ = t.conn.Close(ctx)
	}
	return err
}
