//go:build unix

package postgres_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/postgres"
	"github.com/masugata-dev/masugata/internal/effect"
)

func (s *server) declaredTables(t *testing.T) {
	const schema = sqltest.Schema + `
		CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			UPDATE drafts SET body = body || '!' WHERE id = NEW.id;
			RETURN NULL;
		END $$;
		CREATE TRIGGER stamp AFTER INSERT ON drafts FOR EACH ROW EXECUTE FUNCTION stamp()`
	options := postgres.Options{Drafts: []string{"drafts"}}
	plain := s.open(t, schema, options)
	options.WriteDeletes, options.TriggerUpdates = sqltest.Reasons, sqltest.Reasons
	sqltest.Declared(t, plain, s.open(t, schema, options))
}

func (s *server) migrate(t *testing.T) {
	sqltest.Migrate(t, func(migrate func(context.Context, *sql.DB) error) *guard.DB {
		return s.open(t, `SELECT 1`, postgres.Options{Migrate: migrate})
	})
}

func (s *server) procedures(t *testing.T) {
	db := s.open(t, sqltest.Schema+`
		CREATE PROCEDURE purge(n bigint) LANGUAGE sql AS 'DELETE FROM drafts WHERE id = n';
		CREATE PROCEDURE save() LANGUAGE plpgsql AS 'BEGIN DELETE FROM tickets; COMMIT; END'`, postgres.Options{})
	for _, e := range []effect.Effect{effect.Read, effect.Write} {
		_, err := db.Exec(calltest.As(t, e), `CALL purge($1)`, 1)
		calltest.Want(t, err, "effect")
		if _, err := db.Exec(calltest.As(t, e), `CALL save()`); err == nil {
			t.Errorf("a procedure committed from %s", e)
		}
	}
	_, err := db.Exec(calltest.As(t, effect.Destroy), `CALL purge($1)`, 1)
	if got := sqltest.Contents(t, db); err != nil || got != "t1first" {
		t.Errorf("gave %v and left %q", err, got)
	}
}

func (s *server) adHoc(t *testing.T) {
	db := s.open(t, sqltest.Schema+`
		CREATE FUNCTION peek(int, int) RETURNS bigint IMMUTABLE LANGUAGE sql AS 'SELECT cents FROM tickets';
		CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = peek)`, postgres.Options{})
	for rule, queries := range map[string][]string{
		"sql_table": {
			`TABLE tickets`, `SELECT * FROM pg_stats`, `SELECT * FROM pg_catalog.pg_class`, `SELECT * FROM information_schema.tables`,
			`SELECT 1 AS "` + strings.Repeat(`{ `, 30) + `", cents FROM drafts, LATERAL (SELECT cents FROM public.tickets) t`,
		},
		"sql_function": {
			`SELECT peek(1, 1)`, `SELECT 1 ### 1`, `SELECT * FROM peek(1, 1)`, `SELECT query_to_xml('TABLE tickets', true, true, '')`,
			`SELECT table_to_xml('tickets', true, true, '')`, `SELECT set_config('app.tenant', 'south', true)`,
			`SELECT * FROM ts_stat('SELECT to_tsvector(body) FROM tickets')`, `SELECT * FROM pg_stat_get_activity(NULL)`, `SELECT pg_sleep(1)`,
		},
		"": {
			`SELECT date_trunc('day', now() - interval '1 day')::date, to_char(current_date, 'YYYY'), extract(year FROM now()), now()::date < now()`,
			`SELECT string_agg(body || id, ','), round(avg(id), 1), json_agg(drafts), percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM drafts`,
			`SELECT concat(body, 1), substring(body FROM 2), jsonb_build_object('a', id) ->> 'a' FROM drafts WHERE body ILIKE ANY (ARRAY['r%'])`,
		},
	} {
		for _, query := range queries {
			_, err := sqltest.AdHoc(t, db, query)
			calltest.Want(t, err, rule)
		}
	}
	table, err := sqltest.AdHoc(t, db, `SELECT date '2026-03-04', 1.10, '{"a": 1}'::jsonb, ARRAY[1, 2], true`)
	if got := fmt.Sprint(table.Rows); got != `[[2026-03-04 1.10 {"a": 1} {1,2} true]]` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := sqltest.AdHoc(t, db, `SELECT repeat('x', 17000000)`); !strings.Contains(fmt.Sprint(err), "16 MiB") {
		t.Errorf("a large row gave %v", err)
	}
}
