//go:build unix

package postgres_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/postgres"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/pgtest"
)

// startPooler puts a PgBouncer in transaction mode before a new database, and
// returns the addresses of the database through it and direct.
func (s *server) startPooler(t *testing.T, size int) (pooled, direct string) {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		t.Skip("PgBouncer is not installed: no pgbouncer on PATH or in /usr/sbin")
	}
	name := s.NewDatabase(t)
	s.poolers++
	port := 6000 + s.poolers // it only names a socket in s.Dir
	config := filepath.Join(s.Dir, name+".ini")
	check(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
%s = %s
[pgbouncer]
unix_socket_dir = %s
listen_port = %d
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
`, name, s.Address("app", name), s.Dir, port, size), 0o644))

	cmd := exec.Command(program, config)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: pgtest.Unprivileged(t, s.Dir)}
	log, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var last string
	for lines := bufio.NewScanner(log); !strings.Contains(last, "process up"); last = lines.Text() {
		if !lines.Scan() {
			t.Fatalf("PgBouncer ended: %s", last)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return fmt.Sprintf("host=%s port=%d user=app dbname=%s", s.Dir, port, name), s.Address("app", name)
}

func TestPooler(t *testing.T) {
	s := startServer(t)
	s.Admin(t, `CREATE ROLE other ROLE app`)
	t.Run("engine", func(t *testing.T) {
		sqltest.Run(t, func(t *testing.T) *guard.DB {
			pooled, _ := s.startPooler(t, 2)
			return openAt(t, pooled, sqltest.Schema, postgres.Options{Drafts: []string{"drafts"}})
		})
	})
	t.Run("calls at once", s.callsAtOnce)
	t.Run("nothing is left", s.nothingIsLeft)
}

func (s *server) callsAtOnce(t *testing.T) {
	pooled, _ := s.startPooler(t, 3)
	db := openAt(t, pooled, `SELECT 1`, postgres.Options{})
	var calls sync.WaitGroup
	for range 100 {
		calls.Go(func() {
			var seen, set string
			const query = `SELECT concat(current_setting('app.tenant', true)), set_config('app.tenant', 'a', false)`
			if err := db.QueryRow(calltest.As(t, effect.Write), query).Scan(&seen, &set); err != nil || seen != "" {
				t.Errorf("saw %q, %v", seen, err)
			}
		})
	}
	calls.Wait()
}

const litterSchema = `
	CREATE TABLE slots (n int UNIQUE INITIALLY DEFERRED);
	CREATE FUNCTION litter() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
		SET app.tenant = 'a';
		SET search_path = litter, public;
		PERFORM pg_advisory_lock(-1), pg_advisory_lock(-1, 2), pg_advisory_lock_shared(3), pg_advisory_lock_shared(4, -5);
		EXECUTE 'PREPARE litter AS SELECT 1';
		EXECUTE 'DECLARE litter CURSOR WITH HOLD FOR SELECT 1';
		IF current_setting('transaction_read_only') = 'off' THEN
			LISTEN litter;
			CREATE TEMP TABLE litter (n int);
		END IF;
		SET ROLE other;
	END $$;
	GRANT ALL ON slots TO other;`

// leftovers names each thing that litter() has left in the session.
const leftovers = `SELECT concat_ws(' ',
	nullif(current_setting('app.tenant', true), ''),
	nullif(current_user, session_user),
	substring(current_setting('search_path') FROM 'litter'),
	(SELECT 'lock' FROM pg_locks WHERE locktype = 'advisory' LIMIT 1),
	(SELECT 'prepared' FROM pg_prepared_statements WHERE name = 'litter'),
	(SELECT 'cursor' FROM pg_cursors WHERE name = 'litter'),
	(SELECT 'listening' FROM pg_listening_channels()),
	(SELECT 'table' FROM pg_class WHERE relname = 'litter'))`

// The pooler has one connection to the server, which another client looks into.
func (s *server) nothingIsLeft(t *testing.T) {
	pooled, direct := s.startPooler(t, 1)
	db := openAt(t, pooled, litterSchema+`SELECT litter()`, beginWith(`SET TRANSACTION ISOLATION LEVEL SERIALIZABLE`))
	neighbour := connect(t, pooled+" default_query_exec_mode=simple_protocol")
	wantClean := func(after string) {
		t.Helper()
		var left string
		check(t, neighbour.QueryRow(t.Context(), leftovers).Scan(&left))
		if left != "" {
			t.Errorf("%s left: %s", after, left)
		}
	}
	wantClean("Setup")

	run := func(query string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := db.Exec(ctx, query)
			return err
		}
	}
	const skew = `INSERT INTO slots SELECT count(*) FROM slots`
	lose := func(ctx context.Context) error {
		check(t, run(skew)(ctx))
		_, err := connect(t, direct).Exec(ctx, `BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO slots SELECT count(*) + 9 FROM slots; COMMIT`)
		check(t, err)
		return nil
	}
	for _, c := range []struct {
		name   string
		effect effect.Effect
		then   func(context.Context) error
		fails  bool
	}{
		{"a read", effect.Read, run(`SELECT 1`), false},
		{"a commit", effect.Destroy, run(`SELECT 1`), false},
		{"a refusal", effect.Write, run(`DELETE FROM slots`), true},
		{"a failed statement", effect.Destroy, run(`SELECT 1 / count(*) FROM slots WHERE false`), true},
		{"a handler's error", effect.Destroy, func(context.Context) error { return errors.New("stop") }, true},
		{"a deferred constraint", effect.Destroy, run(`INSERT INTO slots VALUES (1), (1)`), true},
		{"a commit that cannot be serialized", effect.Destroy, lose, true},
	} {
		err := db.Transact(calltest.As(t, c.effect), func(ctx context.Context) error {
			check(t, run(`SELECT litter()`)(ctx))
			return c.then(ctx)
		})
		if (err != nil) != c.fails {
			t.Errorf("%s gave %v", c.name, err)
		}
		wantClean(c.name)
	}

	_, err := neighbour.Exec(t.Context(), `SELECT litter()`)
	check(t, err)
	var left string
	check(t, db.QueryRow(calltest.As(t, effect.Read), leftovers).Scan(&left))
	if left != "" {
		t.Errorf("a call saw what another client left: %s", left)
	}
}

func connect(t *testing.T, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}
