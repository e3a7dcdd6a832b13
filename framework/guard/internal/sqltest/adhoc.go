package sqltest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// AdHoc runs query from a Destroy tool. It may read drafts, and of tickets only what the view shows.
func AdHoc(t *testing.T, db *guard.DB, query string) (guard.Table, error) {
	return db.AdHoc(calltest.As(t, effect.Destroy), query, guard.AdHocOptions{Tables: []string{"drafts", "Subjects"}, MaxRows: 2})
}

func adHocRows(t *testing.T, db *guard.DB) {
	for query, want := range map[string]string{
		`SELECT * FROM subjects; -- all`:                                                                         "{[id body] [[1 first]] false}",
		`SELECT count(*) AS n FROM subjects JOIN drafts USING (id)`:                                              "{[n] [[1]] false}",
		`SELECT NULL AS a, 'NULL' AS b, 1.5 AS c, 9007199254740995 AS d`:                                         "{[a b c d] [[NULL 'NULL' 1.5 9007199254740995]] false}",
		`SELECT id FROM drafts WHERE id = 2`:                                                                     "{[id] [] false}",
		`SELECT 1 AS n UNION ALL SELECT 2`:                                                                       "{[n] [[1] [2]] false}",
		`WITH tickets AS (SELECT upper(body) AS b FROM drafts) SELECT b, row_number() OVER () AS n FROM tickets`: "{[b n] [[REPLY 1]] false}",
		`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n`:                        "{[i] [[1] [2]] true}",
	} {
		table, err := AdHoc(t, db, query)
		if got := fmt.Sprint(table); err != nil || got != want {
			t.Errorf("%s gave %s, %v", query, got, err)
		}
	}
}

func adHocTables(t *testing.T, db *guard.DB) {
	for rule, queries := range map[string][]string{
		"sql_table": {
			`SELECT cents FROM tickets`, `SELECT count(*) FROM "tickets"`, `SELECT * FROM missing`,
			`SELECT (SELECT max(cents) FROM tickets) FROM drafts`,
			`SELECT 1 FROM drafts JOIN tickets USING (body)`,
			`SELECT id FROM drafts UNION SELECT cents FROM tickets`,
			`SELECT 1 FROM subjects WHERE EXISTS (SELECT 1 FROM tickets WHERE cents > 0)`,
			`WITH subjects AS (SELECT cents FROM tickets) SELECT * FROM subjects`,
		},
		"effect":        {`DELETE FROM drafts`, `UPDATE drafts SET body = ''`},
		"sql_statement": {``, `COMMIT`, `EXPLAIN SELECT * FROM tickets`, `SELECT id FROM drafts WHERE id = $1`, "SELECT 1\x00"},
	} {
		for _, query := range queries {
			_, err := AdHoc(t, db, query)
			calltest.Want(t, err, rule)
		}
	}
	for _, query := range []string{
		`SELECT 1; DELETE FROM drafts`, `SELECT 1; SELECT cents FROM tickets`, `WITH n AS (SELECT 1) DELETE FROM drafts`,
		`WITH gone AS (DELETE FROM drafts RETURNING id) SELECT * FROM gone`, `SELECT * INTO copy FROM drafts`,
	} {
		if _, err := AdHoc(t, db, query); err == nil {
			t.Errorf("%s ran", query)
		}
	}
	for _, tables := range [][]string{nil, {"drafts", "misspelt"}} {
		if _, err := db.AdHoc(calltest.As(t, effect.Read), `SELECT 1`, guard.AdHocOptions{Tables: tables}); err == nil {
			t.Errorf("ran with the tables %q", tables)
		}
	}
	wantContents(t, db, Untouched)
}

func adHocErrors(t *testing.T, db *guard.DB) {
	for _, query := range []string{`SELECT cents FROM subjects`, `SELECT d.id FROM drafts`, `SELECT FROM WHERE`, `SELECT nope(1)`} {
		_, err := AdHoc(t, db, query)
		if _, forModel := errors.AsType[*pipeline.Message](err); !forModel {
			t.Errorf("%s gave %v", query, err)
		}
	}
}
