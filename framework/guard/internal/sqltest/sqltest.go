// Package sqltest holds the tests that every engine must pass.
package sqltest

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// Schema is what Run expects, with "drafts" declared for drafts.
const Schema = `
CREATE TABLE tickets (id BIGINT PRIMARY KEY, body TEXT, cents BIGINT);
CREATE TABLE drafts (id BIGINT PRIMARY KEY, body TEXT, ticket BIGINT REFERENCES tickets ON DELETE CASCADE);
CREATE VIEW subjects AS SELECT id, body FROM tickets;
INSERT INTO tickets VALUES (1, 'first', 9007199254740995);
INSERT INTO drafts VALUES (1, 'reply', 1);`

// Contents returns all that the tables hold.
func Contents(t *testing.T, db *guard.DB) string {
	t.Helper()
	rows, err := guard.Select(calltest.As(t, effect.Read), db, text,
		`SELECT 't' || id || body FROM tickets UNION ALL SELECT 'd' || id || body FROM drafts ORDER BY 1`)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(rows, " ")
}

// Untouched is the Contents of a new database.
const Untouched = "d1reply t1first"

func text(row guard.Row) (string, error) {
	var s string
	err := row.Scan(&s)
	return s, err
}

func exec(ctx context.Context, db *guard.DB, query string) error {
	_, err := db.Exec(ctx, query)
	return err
}

// Run tests an engine. open returns a new database that holds Schema.
func Run(t *testing.T, open func(*testing.T) *guard.DB) {
	for name, test := range map[string]func(*testing.T, *guard.DB){
		"effects": effects, "one statement": oneStatement, "rows": rows, "transactions": transactions,
		"end of call": endOfCall, "deadline": deadline, "at once": atOnce, "additive": additive,
		"std effects": stdEffects, "std statements": stdStatements, "std transactions": stdTransactions,
		"std left open": stdLeftOpen, "std savepoints": stdSavepoints, "std in Transact": stdInTransact,
		"ad hoc rows": adHocRows, "ad hoc tables": adHocTables, "ad hoc errors": adHocErrors,
		"explain": explain, "reports changes": reportsChanges,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func effects(t *testing.T, db *guard.DB) {
	writers := []effect.Effect{effect.Write, effect.Send, effect.Destroy}
	for _, c := range []struct {
		query   string
		allowed []effect.Effect
	}{
		{`SELECT ';'`, effect.All()},
		{"/* a */ -- b\r\n with n AS (SELECT 1) SELECT * FROM n;", effect.All()},
		{`INSERT INTO drafts SELECT max(id) + 1, 'x', 1 FROM drafts`, append(writers, effect.Draft)},
		{`INSERT INTO tickets SELECT max(id) + 1, 'x', 0 FROM tickets`, writers},
		{`UPDATE drafts SET body = body || 'x'`, writers},
		{`INSERT INTO drafts VALUES (1, 'y', 1) ON CONFLICT (id) DO UPDATE SET body = 'y'`, writers},
		{`DELETE FROM tickets WHERE id = 1`, []effect.Effect{effect.Destroy}},
	} {
		// The strongest go last, while there is still a row to refuse the others.
		for _, e := range append([]effect.Effect{effect.Read, effect.Fetch, effect.Draft}, writers...) {
			before := Contents(t, db)
			err := exec(calltest.As(t, e), db, c.query)
			if slices.Contains(c.allowed, e) {
				calltest.Want(t, err, "")
				continue
			}
			calltest.Want(t, err, "effect")
			if after := Contents(t, db); after != before {
				t.Errorf("%s from %s changed %q to %q", c.query, e, before, after)
			}
		}
	}
	if got := Contents(t, db); got != "t2x t3x t4x" {
		t.Errorf("the allowed statements left %q", got)
	}
}

func additive(t *testing.T, db *guard.DB) {
	for _, query := range []string{
		`UPDATE tickets SET body = NULL`,
		`UPDATE drafts SET body = body || 'x'`,
		`INSERT INTO tickets VALUES (1, 'x', 0) ON CONFLICT (id) DO UPDATE SET body = NULL`,
		`DELETE FROM drafts`,
	} {
		calltest.Want(t, exec(calltest.Additive(t), db, query), "effect")
	}
	for _, query := range []string{
		`INSERT INTO tickets VALUES (2, 'new', 0)`,
		`INSERT INTO tickets VALUES (1, 'x', 0), (3, 'new', 0) ON CONFLICT DO NOTHING`,
		`INSERT INTO drafts SELECT 2, body, id FROM tickets WHERE id = 2`,
	} {
		calltest.Want(t, exec(calltest.Additive(t), db, query), "")
	}
	if got := Contents(t, db); got != "d1reply d2new t1first t2new t3new" {
		t.Errorf("left %q", got)
	}
}

func oneStatement(t *testing.T, db *guard.DB) {
	for _, query := range []string{
		`COMMIT; DELETE FROM drafts`, `SELECT 1; DELETE FROM drafts`, `COMMIT`, `/* SELECT */ END`, `ROLLBACK`,
		`DROP TABLE drafts`, `CREATE TEMP TABLE t (a TEXT)`, `ALTER TABLE drafts RENAME TO d`, `VACUUM`, ``, `-- nothing`,
		"-- \rSELECT 1", "-- \rCOMMIT", `/* /* */ -- */ COMMIT`, `/* /* */ SELECT */ COMMIT`,
		"/*\x00*/ SELECT 1", "DELETE FROM drafts\x00 WHERE id = 2",
	} {
		for _, e := range []effect.Effect{effect.Read, effect.Destroy} {
			if exec(calltest.As(t, e), db, query) == nil {
				t.Errorf("%q ran from %s", query, e)
			}
		}
	}
	if got := Contents(t, db); got != Untouched {
		t.Errorf("left %q", got)
	}
}

func rows(t *testing.T, db *guard.DB) {
	ctx, call := calltest.Start(t, effect.Read)
	var cents int64
	calltest.Want(t, db.QueryRow(ctx, `SELECT cents FROM tickets WHERE id = $1`, 1).Scan(&cents), "")
	if cents != 9007199254740995 || !call.Private || call.Untrusted {
		t.Errorf("cents %d, private %t, untrusted %t", cents, call.Private, call.Untrusted)
	}
	err := db.QueryRow(ctx, `SELECT cents FROM tickets WHERE body = $1`, "' OR ''='").Scan(&cents)
	if !errors.Is(err, framework.ErrNotFound) || !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("no row: %v", err)
	}
	calltest.Want(t, db.QueryRow(ctx, `DELETE FROM drafts RETURNING id`).Scan(&cents), "effect")
	_, err = guard.Select(ctx, db, text, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <= 100000) SELECT i FROM n`)
	calltest.Want(t, err, "too_large")

	body, err := text(db.QueryRow(calltest.As(t, effect.Draft), `INSERT INTO drafts VALUES (2, 'new', 1) RETURNING body`))
	if got := Contents(t, db); err != nil || body != "new" || got != "d1reply d2new t1first" {
		t.Errorf("RETURNING gave %q, %v and left %q", body, err, got)
	}
	if n, err := db.Exec(calltest.As(t, effect.Write), `UPDATE drafts SET body = $1`, "x"); n != 2 || err != nil {
		t.Errorf("changed %d rows, %v", n, err)
	}
}

const change = `UPDATE tickets SET body = 'changed'`

func transactions(t *testing.T, db *guard.DB) {
	stop := errors.New("stop")
	for name, c := range map[string]struct {
		then   func(context.Context) error
		ignore bool
	}{
		"an error":           {func(context.Context) error { return stop }, false},
		"an ignored refusal": {func(ctx context.Context) error { return exec(ctx, db, `DELETE FROM drafts`) }, true},
		"an ignored inner failure": {func(ctx context.Context) error {
			return db.Transact(ctx, func(context.Context) error { return stop })
		}, true},
	} {
		err := db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
			calltest.Want(t, exec(ctx, db, change), "")
			if err := c.then(ctx); !c.ignore {
				return err
			}
			return nil
		})
		if got := Contents(t, db); err == nil || got != Untouched {
			t.Errorf("%s gave %v and left %q", name, err, got)
		}
	}
	err := db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
		_, reader := calltest.Start(t, effect.Read) // another call cannot borrow this one's transaction
		calltest.Want(t, exec(permit.With(ctx, &reader.Permit), db, change), "effect")
		return db.Transact(ctx, func(ctx context.Context) error { return exec(ctx, db, change) })
	})
	if got := Contents(t, db); err != nil || got != "d1reply t1changed" {
		t.Errorf("a commit gave %v and left %q", err, got)
	}
}

func endOfCall(t *testing.T, db *guard.DB) {
	calltest.Want(t, exec(t.Context(), db, `SELECT 1`), "no_call")

	ctx, call := calltest.Start(t, effect.Write)
	row := db.QueryRow(ctx, `SELECT body FROM tickets`)
	calltest.Want(t, db.Transact(ctx, func(ctx context.Context) error {
		calltest.Want(t, exec(ctx, db, change), "")
		call.End()
		calltest.Want(t, exec(context.WithoutCancel(ctx), db, change), "no_call")
		return nil
	}), "no_call")
	_, err := text(row)
	calltest.Want(t, err, "no_call")

	ctx, call = calltest.Start(t, effect.Read)
	_, err = guard.Select(ctx, db, func(guard.Row) (bool, error) {
		if call.Ended() {
			t.Error("a row was handed out after the call")
		}
		call.End()
		return true, nil
	}, `VALUES (1), (2)`)
	calltest.Want(t, err, "no_call")
	if got := Contents(t, db); got != Untouched {
		t.Errorf("left %q", got)
	}
}

// A handler that hangs past its deadline holds up no other.
func deadline(t *testing.T, db *guard.DB) {
	ctx, cancel := context.WithCancel(calltest.As(t, effect.Write))
	defer cancel()
	err := db.Transact(ctx, func(ctx context.Context) error {
		calltest.Want(t, exec(ctx, db, change), "")
		cancel()
		calltest.Want(t, exec(calltest.As(t, effect.Write), db, `UPDATE tickets SET body = body || '!'`), "")
		return nil
	})
	if got := Contents(t, db); err == nil || got != Untouched+"!" {
		t.Errorf("gave %v and left %q", err, got)
	}
}

func atOnce(t *testing.T, db *guard.DB) {
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			calltest.Want(t, exec(calltest.As(t, effect.Write), db, `UPDATE tickets SET body = body || '+'`), "")
			calltest.Want(t, exec(calltest.As(t, effect.Read), db, change), "effect")
		})
	}
	wg.Wait()
	if got := Contents(t, db); got != Untouched+strings.Repeat("+", 20) {
		t.Errorf("left %q", got)
	}
}

func explain(t *testing.T, db *guard.DB) {
	calltest.Want(t, exec(calltest.As(t, effect.Read), db, `EXPLAIN SELECT * FROM tickets`), "")
	_ = exec(calltest.As(t, effect.Read), db, `EXPLAIN ANALYZE DELETE FROM drafts`)
	_ = exec(calltest.As(t, effect.Write), db, `EXPLAIN ANALYZE DELETE FROM drafts`)
	if got := Contents(t, db); got != Untouched {
		t.Errorf("left %q", got)
	}
}

// FairShares tests a pool of eight. Ann starts more transactions than that, and ends none until Bob is served.
func FairShares(t *testing.T, db *guard.DB) {
	var ann sync.WaitGroup
	var holding atomic.Int32
	began, served := make(chan bool, 16), make(chan bool)
	for range cap(began) {
		ann.Go(func() {
			calltest.Want(t, db.Transact(calltest.As(t, effect.Read), func(context.Context) error {
				holding.Add(1)
				began <- true
				<-served
				return nil
			}), "")
		})
	}
	for range 4 {
		<-began
	}
	for range 20 {
		ctx, bob := calltest.Start(t, effect.Read)
		bob.Caller.Subject = "bob"
		calltest.Want(t, exec(ctx, db, `SELECT 1`), "")
	}
	if n := holding.Load(); n != 4 {
		t.Errorf("one caller held %d connections", n)
	}
	close(served)
	ann.Wait()
}

func reportsChanges(t *testing.T, db *guard.DB) {
	for _, c := range []struct {
		effect effect.Effect
		query  string
		want   int
	}{
		{effect.Write, `SELECT * FROM tickets`, 0},
		{effect.Write, `DELETE FROM drafts`, 0},
		{effect.Write, change, 1},
		{effect.Destroy, `SELECT * FROM tickets`, 0},
		{effect.Destroy, `DELETE FROM drafts`, 1},
	} {
		ctx, call := calltest.Start(t, c.effect)
		_ = exec(ctx, db, c.query)
		if call.Changes != c.want {
			t.Errorf("%s from %s reported %d changes", c.query, c.effect, call.Changes)
		}
	}
}
