package sqlite_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
	"github.com/masugata-dev/masugata/internal/effect"
)

// series starts a query with a table n of the numbers i from 1 to last.
func series(last int) string {
	return fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) `, last)
}

func TestOutOfMemory(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(sqltest.Schema)})
	const greedy = `SELECT randomblob(15000000)`
	for _, e := range []effect.Effect{effect.Read, effect.Write} {
		ctx := sqlite3.WithMaxMemory(calltest.As(t, e), 4<<20)
		for range 10 { // more than there are connections
			_, err := db.Exec(ctx, greedy)
			calltest.Want(t, err, "too_large")
			calltest.Want(t, db.QueryRow(ctx, greedy).Scan(new([]byte)), "too_large")
			calltest.Want(t, db.Std().QueryRowContext(ctx, greedy).Scan(new([]byte)), "too_large")
		}
	}
	// A handler that ignores the error saves nothing, from before it or after.
	err := db.Transact(sqlite3.WithMaxMemory(calltest.As(t, effect.Write), 4<<20), func(ctx context.Context) error {
		for _, query := range []string{`UPDATE tickets SET body = 'x'`, greedy, `UPDATE drafts SET body = 'x'`} {
			_, _ = db.Exec(ctx, query)
		}
		return nil
	})
	calltest.Want(t, err, "too_large")
	if got := sqltest.Contents(t, db); got != sqltest.Untouched {
		t.Errorf("the tables hold %q", got)
	}
	_, err = db.Exec(calltest.As(t, effect.Write), `UPDATE tickets SET body = 'x'`)
	calltest.Want(t, err, "")
}

func TestAdHocLimits(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(sqltest.Schema + `UPDATE drafts SET body = hex(zeroblob(50000))`)})
	for query, want := range map[string]string{
		`SELECT body FROM drafts`:                                          "64 KiB",
		`SELECT rtrim('a', hex(zeroblob(200)))`:                            "too many characters",
		`SELECT unhex('00', '-')`:                                          "one argument",
		`SELECT zeroblob(70000)`:                                           "64 KiB",
		`SELECT 'a' LIKE hex(zeroblob(200))`:                               "pattern too complex",
		`SELECT 'a' GLOB hex(zeroblob(200))`:                               "pattern too complex",
		`SELECT 1` + strings.Repeat(", 1", 200):                            "too many columns",
		series(2000) + `SELECT i, hex(zeroblob(30000)) FROM n ORDER BY -i`: "too much memory", // and no temporary file
	} {
		if _, err := sqltest.AdHoc(t, db, query); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s gave %v, want %q", query, err, want)
		}
	}
	table, err := sqltest.AdHoc(t, db, `SELECT trim('éaé', 'é'), ltrim(101, id), rtrim(101, 1), trim('a', NULL), trim('a', 'a') FROM drafts`)
	if got := fmt.Sprint(table.Rows); got != "[[a 01 10 NULL ]]" {
		t.Errorf("got %s, %v", got, err)
	}
	// The author's own queries do not have these limits.
	err = db.QueryRow(calltest.As(t, effect.Read), `SELECT body FROM drafts WHERE body NOT LIKE hex(zeroblob(200))`).Scan(new(string))
	calltest.Want(t, err, "")
}

func TestAdHocGivesStoredValues(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(`
		CREATE TABLE events (day DATE, at DATETIME, stamp TIMESTAMP, done BOOLEAN, note TEXT, data BLOB);
		INSERT INTO events VALUES (20300101, '2030-01-01 10:00:00', 42.5, 1, '', NULL), ('a', 'b', 'c', 0, 'd', x'')`)})
	table, err := db.AdHoc(calltest.As(t, effect.Read), `SELECT * FROM events`, guard.AdHocOptions{Tables: []string{"events"}})
	const want = `[["20300101" "2030-01-01 10:00:00" "42.5" "1" "" "NULL"] ["a" "b" "c" "0" "d" ""]]`
	if got := fmt.Sprintf("%q", table.Rows.Value); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAdHocFitsTheResult(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(sqltest.Schema)})
	type query struct {
		SQL string `json:"sql" validate:"max=4000" doc:"One SELECT."`
	}
	s := framework.New("desk", "1.0.0")
	framework.Add(s, framework.Tool[query, guard.Table]{
		Name: "query", Description: "Runs a query.", Effect: framework.Read, MaxResult: 4096,
		Scopes: []string{"desk"}, ScopeOnly: "Every caller may read the drafts.",
		Run: func(ctx context.Context, _ framework.Caller, in query) (guard.Table, error) {
			return db.AdHoc(ctx, in.SQL, guard.AdHocOptions{Tables: []string{"drafts"}})
		},
	})
	ann := frameworktest.Start(t, s).As("ann", "desk")
	for _, columns := range []string{
		strings.Repeat(`, 'ordinary text'`, 12),
		strings.Repeat(`, '""""""""'`, 12), // doubles when escaped
		strings.Repeat(`, '<system>'`, 12),
		`, printf('%.*c', 9000, 'z')`, // one row is too long
	} {
		text := ann.Call("query", query{series(100) + `SELECT i` + columns + ` FROM n`}).OK().Text
		if !strings.Contains(text, `[["1",`) || !strings.Contains(text, `"cut":true`) {
			t.Errorf("%.30s gave %s", columns, text)
		}
	}
}
