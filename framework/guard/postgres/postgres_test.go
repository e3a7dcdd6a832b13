//go:build unix

package postgres_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/postgres"
	"github.com/masugata-dev/masugata/internal/effect"
)

func TestPostgres(t *testing.T) {
	s := startServer(t)
	t.Run("engine", func(t *testing.T) {
		sqltest.Run(t, func(t *testing.T) *guard.DB {
			return s.open(t, sqltest.Schema, postgres.Options{Drafts: []string{"drafts"}})
		})
	})
	t.Run("indirect changes", s.indirectChanges)
	t.Run("honest changes", s.honestChanges)
	t.Run("upserts", s.upserts)
	t.Run("tenants", s.tenants)
	t.Run("unsafe set-up", s.unsafeSetUp)
	t.Run("additive", s.additive)
	t.Run("changes in the commit", s.changesInTheCommit)
	t.Run("foreign tables", s.foreignTables)
	t.Run("ignored policies", s.ignoredPolicies)
	t.Run("isolation", s.isolation)
	t.Run("declared tables", s.declaredTables)
	t.Run("fair shares", func(t *testing.T) { sqltest.FairShares(t, s.open(t, `SELECT 1`, postgres.Options{})) })
	t.Run("migrate", s.migrate)
	t.Run("procedures", s.procedures)
	t.Run("ad hoc", s.adHoc)
}

func (s *server) open(t *testing.T, schema string, options postgres.Options) *guard.DB {
	t.Helper()
	return openAt(t, s.Address("app", s.NewDatabase(t)), schema, options)
}

func openAt(t *testing.T, address, schema string, options postgres.Options) *guard.DB {
	t.Helper()
	options.Setup = func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, schema)
		return err
	}
	db, err := postgres.Open(t.Context(), address, options)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (s *server) indirectChanges(t *testing.T) {
	db := s.open(t, sqltest.Schema+`
		CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'TRUNCATE drafts';
		CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM drafts; RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER tidy AFTER UPDATE OF cents ON tickets INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tidy()`,
		postgres.Options{})
	for _, query := range []string{
		`WITH gone AS (DELETE FROM drafts RETURNING id) SELECT * FROM gone`,
		`SELECT wipe()`, `UPDATE tickets SET cents = 0`, `SELECT * INTO copy FROM tickets`,
	} {
		for _, e := range []effect.Effect{effect.Read, effect.Draft, effect.Write} {
			_, err := db.Exec(calltest.As(t, e), query)
			calltest.Want(t, err, "effect")
		}
	}
	for _, escape := range []string{
		`SET TRANSACTION READ WRITE`, `COMMIT AND CHAIN`,
		`SELECT set_config('transaction_read_only', 'off', true)`, `SELECT set_config('transaction_read_only', NULL, true)`,
	} {
		_ = db.Transact(calltest.As(t, effect.Read), func(ctx context.Context) error {
			_, _ = db.Exec(ctx, escape)
			_, _ = db.Exec(ctx, `DELETE FROM drafts`)
			return nil
		})
	}
	if got := sqltest.Contents(t, db); got != sqltest.Untouched {
		t.Errorf("left %q", got)
	}
}

func (s *server) honestChanges(t *testing.T) {
	db := s.open(t, `
		CREATE TABLE parts (id serial, body text) PARTITION BY RANGE (id);
		CREATE TABLE rest PARTITION OF parts DEFAULT`, postgres.Options{Drafts: []string{"parts"}, MaxConnections: 1})
	// Replacing a long value deletes rows in the table's TOAST storage.
	const long = `(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 1000) i)`
	for _, step := range []struct {
		effect effect.Effect
		query  string
	}{
		{effect.Destroy, `WITH made AS (INSERT INTO parts (body) VALUES ('a')) SELECT 1`},
		{effect.Destroy, `DELETE FROM parts`},
		{effect.Draft, `INSERT INTO parts (body) VALUES (` + long + `)`},
		{effect.Write, `UPDATE parts SET body = 'x' || ` + long},
	} {
		_, err := db.Exec(calltest.As(t, step.effect), step.query)
		calltest.Want(t, err, "")
	}
}

// The first index makes an upsert wait for a rival's lock after it has checked
// for a conflict, and before it claims the key.
const racedSchema = `
	CREATE TABLE hits (id int, n int);
	CREATE TABLE log (id int);
	CREATE FUNCTION pause(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
		IF current_setting('app.slow', true) = 'on' THEN PERFORM pg_advisory_xact_lock(id); END IF;
		RETURN id;
	END $$;
	CREATE INDEX ON hits (pause(id));
	CREATE UNIQUE INDEX ON hits (id);
	CREATE FUNCTION hit(int) RETURNS int LANGUAGE sql AS
		'INSERT INTO hits VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET n = hits.n + 1 RETURNING n'`

func (s *server) upserts(t *testing.T) {
	db := s.open(t, racedSchema, postgres.Options{})
	// lose runs first, and then an upsert that loses the race for id.
	lose := func(id int, first string) (got []int, err error) {
		done := make(chan error, 1)
		loser := calltest.As(t, effect.Write)
		check(t, db.Transact(calltest.As(t, effect.Destroy), func(rival context.Context) error {
			_, err := db.Exec(rival, `SELECT pg_advisory_xact_lock($1)`, id)
			go func() {
				done <- db.Transact(loser, func(ctx context.Context) error {
					_, err := db.Exec(ctx, first)
					if err == nil {
						got, err = guard.Select(ctx, db, func(r guard.Row) (n int, err error) {
							err = r.Scan(&n)
							return n, err
						}, `SELECT hit($1) FROM set_config('app.slow', 'on', true)`, id)
					}
					return err
				})
			}()
			for waits := false; err == nil && !waits && len(done) == 0; {
				err = db.QueryRow(rival, `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)`).Scan(&waits)
			}
			if err == nil {
				_, err = db.Exec(rival, `SELECT hit($1)`, id)
			}
			return err
		}))
		err = <-done
		return got, err
	}
	if got, err := lose(1, `INSERT INTO log VALUES (1)`); err != nil || len(got) != 1 || got[0] != 2 {
		t.Errorf("got %v, %v", got, err)
	}
	_, err := lose(2, `DELETE FROM hits WHERE id = 1`)
	calltest.Want(t, err, "effect")
	_, err = db.Exec(calltest.As(t, effect.Write), `WITH gone AS (DELETE FROM hits RETURNING id) INSERT INTO hits SELECT -id, 0 FROM gone`)
	calltest.Want(t, err, "effect")

	var left string
	check(t, db.QueryRow(calltest.As(t, effect.Read), `SELECT concat(array_agg(hits ORDER BY id), (SELECT count(*) FROM log)) FROM hits`).Scan(&left))
	if left != `{"(1,2)","(2,1)"}1` {
		t.Errorf("left %s", left)
	}
}

func (s *server) tenants(t *testing.T) {
	db := s.open(t, `
		CREATE TABLE invoices (tenant text, item text);
		INSERT INTO invoices VALUES ('north', 'nails'), ('south', 'sand');
		ALTER TABLE invoices ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		CREATE POLICY own ON invoices USING (tenant = current_setting('app.tenant'))`,
		postgres.Options{
			MaxConnections: 1,
			Begin: func(ctx context.Context, who framework.Caller, tx *sql.Tx) error {
				if who.Tenant == "" {
					return errors.New("no tenant")
				}
				_, err := tx.ExecContext(ctx, `SELECT set_config('app.tenant', $1, true)`, who.Tenant)
				return err
			},
		})
	ask := func(tenant string, e effect.Effect, query string) (answer string, err error) {
		ctx, call := calltest.Start(t, e)
		call.Caller.Tenant = tenant
		err = db.QueryRow(ctx, query).Scan(&answer)
		return answer, err
	}
	const items = `SELECT string_agg(item, ' ') FROM invoices`
	for _, step := range []struct {
		tenant      string
		effect      effect.Effect
		query, want string // want is empty for an error
	}{
		{"north", effect.Read, items, "nails"},
		{"south", effect.Read, items, "sand"},
		{"", effect.Read, `SELECT 'anything'`, ""},
		{"north", effect.Write, `INSERT INTO invoices VALUES ('south', 'nuts') RETURNING item`, ""},
		{"north", effect.Write, `UPDATE invoices SET item = 'nuts' RETURNING item`, "nuts"},
		{"south", effect.Read, items, "sand"},
		{"north", effect.Write, `SELECT set_config('app.note', 'left', false)`, "left"},
		{"south", effect.Read, `SELECT concat('[', current_setting('app.note', true), ']')`, "[]"},
	} {
		if got, err := ask(step.tenant, step.effect, step.query); got != step.want || (err != nil) != (step.want == "") {
			t.Errorf("%s as %q: got %q, %v", step.query, step.tenant, got, err)
		}
	}
}

func (s *server) unsafeSetUp(t *testing.T) {
	s.Admin(t, `CREATE ROLE bypass LOGIN BYPASSRLS; CREATE ROLE deputy LOGIN IN ROLE admin`)
	for _, role := range []string{"admin", "bypass", "deputy"} {
		if _, err := postgres.Open(t.Context(), s.Address(role, "postgres"), postgres.Options{}); err == nil || !strings.Contains(err.Error(), "superuser") {
			t.Errorf("as %s: %v", role, err)
		}
	}
	name := s.NewDatabase(t)
	s.Admin(t, "ALTER DATABASE "+name+" SET track_counts = off")
	db := openAt(t, s.Address("app", name), sqltest.Schema, postgres.Options{})
	if _, err := db.Exec(calltest.As(t, effect.Write), `DELETE FROM drafts`); err == nil || !strings.Contains(err.Error(), "track_counts") {
		t.Errorf("with no counts: %v", err)
	}
}

func (s *server) additive(t *testing.T) {
	db := s.open(t, sqltest.Schema+`
		CREATE TABLE closings (ticket bigint);
		CREATE FUNCTION blank() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE tickets SET body = NULL; RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER blank AFTER INSERT ON closings INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION blank();
		CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'TRUNCATE drafts'`, postgres.Options{})
	for _, c := range []struct{ query, rule string }{
		{`SELECT * FROM tickets FOR UPDATE`, ""},
		{`INSERT INTO closings VALUES (1)`, "effect"},
		{`WITH blanked AS (UPDATE tickets SET body = NULL) SELECT 1`, "effect"},
		{`SELECT wipe()`, "effect"},
	} {
		_, err := db.Exec(calltest.Additive(t), c.query)
		calltest.Want(t, err, c.rule)
	}
	if got := sqltest.Contents(t, db); got != sqltest.Untouched {
		t.Errorf("left %q", got)
	}
}

// A held cursor, and a trigger that is deferred again, would run after the last count.
func (s *server) changesInTheCommit(t *testing.T) {
	for _, query := range []string{`SELECT hold()`, `INSERT INTO steps VALUES (1)`} {
		db := s.open(t, sqltest.Schema+`
			CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM drafts';
			CREATE FUNCTION hold() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
				EXECUTE 'DECLARE held CURSOR WITH HOLD FOR SELECT wipe()';
			END $$;
			CREATE TABLE steps (n int);
			CREATE FUNCTION step() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				SET CONSTRAINTS ALL DEFERRED;
				IF NEW.n = 1 THEN INSERT INTO steps VALUES (2); ELSE PERFORM wipe(); END IF;
				RETURN NULL;
			END $$;
			CREATE CONSTRAINT TRIGGER step AFTER INSERT ON steps INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION step()`,
			postgres.Options{})
		_, err := db.Exec(calltest.As(t, effect.Write), query)
		if got := sqltest.Contents(t, db); got != sqltest.Untouched {
			t.Errorf("%s gave %v and left %q", query, err, got)
		}
	}
}

func (s *server) foreignTables(t *testing.T) {
	far, near := s.NewDatabase(t), s.NewDatabase(t)
	remote := openAt(t, s.Address("app", far), sqltest.Schema, postgres.Options{})
	s.AdminIn(t, near, fmt.Sprintf(`
		CREATE EXTENSION postgres_fdw;
		CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '5432', dbname '%s');
		CREATE USER MAPPING FOR app SERVER far OPTIONS (user 'app', password_required 'false');
		GRANT USAGE ON FOREIGN SERVER far TO app`, s.Dir, far))
	db := openAt(t, s.Address("app", near), `IMPORT FOREIGN SCHEMA public FROM SERVER far INTO public`, postgres.Options{Drafts: []string{"drafts"}})
	draft, additive, write := calltest.As(t, effect.Draft), calltest.Additive(t), calltest.As(t, effect.Write)
	for _, c := range []struct {
		ctx         context.Context
		query, rule string
	}{
		{draft, `SELECT * FROM tickets`, ""},
		{draft, `INSERT INTO drafts VALUES (2, 'new', 1)`, ""},
		{draft, `INSERT INTO tickets VALUES (3, 'new', 0)`, "effect"},
		{additive, `INSERT INTO tickets VALUES (2, 'new', 0)`, ""},
		{additive, `UPDATE tickets SET body = 'lost'`, "effect"},
		{write, `UPDATE tickets SET body = body || '!'`, ""},
		{write, `DELETE FROM drafts`, "effect"},
	} {
		_, err := db.Exec(c.ctx, c.query)
		calltest.Want(t, err, c.rule)
	}
	if got := sqltest.Contents(t, remote); got != "d1reply d2new t1first! t2new!" {
		t.Errorf("left %q", got)
	}
}

func beginWith(statement string) postgres.Options {
	return postgres.Options{Begin: func(ctx context.Context, _ framework.Caller, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}}
}

func (s *server) ignoredPolicies(t *testing.T) {
	s.Admin(t, `CREATE ROLE tenant ROLE app; CREATE ROLE stranger`)
	const schema = `
		CREATE TABLE invoices (tenant text);
		INSERT INTO invoices VALUES ('north'), ('south');
		GRANT SELECT ON invoices TO tenant;
		ALTER TABLE invoices ENABLE ROW LEVEL SECURITY;`
	const north = `SET LOCAL app.tenant = 'north';`
	for _, c := range []struct {
		to, begin string
		want      int // rows, or 0 for an error
	}{
		{"PUBLIC", north, 0},
		{"app", north, 0},
		{"PUBLIC", north + `SET LOCAL ROLE tenant`, 1},
		{"stranger", north, 2},
	} {
		db := s.open(t, schema+`CREATE POLICY own ON invoices TO `+c.to+` USING (tenant = current_setting('app.tenant'))`, beginWith(c.begin))
		var got int
		err := db.QueryRow(calltest.As(t, effect.Read), `SELECT count(*) FROM invoices`).Scan(&got)
		if got != c.want || c.want == 0 && !strings.Contains(fmt.Sprint(err), "ALTER TABLE invoices FORCE") {
			t.Errorf("a policy for %s, after %s: %d rows, %v", c.to, c.begin, got, err)
		}
	}
}

// The level can be set only before a transaction's first query.
func (s *server) isolation(t *testing.T) {
	db := s.open(t, `SELECT 1`, beginWith(`SET TRANSACTION ISOLATION LEVEL SERIALIZABLE`))
	var level string
	err := db.QueryRow(calltest.As(t, effect.Write), `SELECT current_setting('transaction_isolation')`).Scan(&level)
	if err != nil || level != "serializable" {
		t.Errorf("got %q, %v", level, err)
	}
}
