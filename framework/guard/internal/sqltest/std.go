package sqltest

import (
	"context"
	"database/sql"
	"testing"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

type execer interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func stdExec(ctx context.Context, db execer, query string) error {
	_, err := db.ExecContext(ctx, query)
	return err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContents(t *testing.T, db *guard.DB, want string) {
	t.Helper()
	if got := Contents(t, db); got != want {
		t.Errorf("left %q, want %q", got, want)
	}
}

func stdEffects(t *testing.T, db *guard.DB) {
	conn, err := db.Std().Conn(t.Context())
	must(t, err)
	defer conn.Close()
	for _, std := range []execer{db.Std(), conn} {
		calltest.Want(t, stdExec(calltest.As(t, effect.Write), std, `UPDATE tickets SET body = body || '+'`), "")
		calltest.Want(t, stdExec(calltest.As(t, effect.Read), std, change), "effect")
		calltest.Want(t, stdExec(calltest.As(t, effect.Write), std, `DELETE FROM drafts`), "effect")
		calltest.Want(t, stdExec(t.Context(), std, `SELECT 1`), "no_call")
		for _, query := range []string{`BEGIN`, `SAVEPOINT a`, `DROP TABLE drafts`} {
			calltest.Want(t, stdExec(calltest.As(t, effect.Destroy), std, query), "sql_statement")
		}
	}
	var id int
	calltest.Want(t, db.Std().QueryRowContext(calltest.As(t, effect.Write), `DELETE FROM drafts RETURNING id`).Scan(&id), "effect")
	must(t, db.Std().QueryRowContext(calltest.As(t, effect.Draft), `INSERT INTO drafts VALUES (2, $1, 1) RETURNING id`, "new").Scan(&id))
	wantContents(t, db, "d1reply d2new t1first++")

	ctx, call := calltest.Start(t, effect.Read)
	rows, err := db.Std().QueryContext(ctx, `SELECT id, NULL AS nothing_here FROM drafts`)
	must(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	must(t, err)
	var null sql.NullString
	rows.Next()
	must(t, rows.Scan(&id, &null))
	if null.Valid || columns[0].DatabaseTypeName() == "" || columns[1].Name() != "nothing_here" || !call.Private {
		t.Errorf("got %v in %v, private %t", null, columns, call.Private)
	}
	call.End()
	rows.Next()
	calltest.Want(t, rows.Err(), "no_call")
}

func stdStatements(t *testing.T, db *guard.DB) {
	s, err := db.Std().PrepareContext(t.Context(), `UPDATE tickets SET body = body || $1`)
	must(t, err)
	defer s.Close()
	for _, step := range []struct {
		ctx  context.Context
		rule string
	}{
		{calltest.As(t, effect.Write), ""}, {calltest.As(t, effect.Read), "effect"}, {t.Context(), "no_call"},
		{calltest.Additive(t), "effect"}, {calltest.As(t, effect.Write), ""},
	} {
		_, err := s.ExecContext(step.ctx, "+")
		calltest.Want(t, err, step.rule)
	}
	wantContents(t, db, Untouched+"++")
}

func stdTransactions(t *testing.T, db *guard.DB) {
	_, err := db.Std().BeginTx(t.Context(), nil)
	calltest.Want(t, err, "no_call")

	ctx := calltest.As(t, effect.Write)
	tx, err := db.Std().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	must(t, err)
	calltest.Want(t, stdExec(ctx, tx, change), "effect")
	must(t, tx.Rollback())

	tx, err = db.Std().BeginTx(ctx, nil)
	must(t, err)
	must(t, stdExec(ctx, tx, change))
	_ = stdExec(ctx, tx, `DELETE FROM drafts`)
	calltest.Want(t, tx.Commit(), "effect")
	wantContents(t, db, Untouched)

	tx, err = db.Std().BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable})
	must(t, err)
	for _, other := range []context.Context{calltest.As(t, effect.Read), calltest.As(t, effect.Destroy), t.Context()} {
		calltest.Want(t, stdExec(other, tx, `UPDATE drafts SET body = 'borrowed'`), "no_call")
		calltest.Want(t, stdExec(other, tx, `SAVEPOINT a`), "no_call")
	}
	calltest.Want(t, stdExec(ctx, tx, `COMMIT`), "sql_statement")
	must(t, stdExec(ctx, tx, change))
	must(t, tx.Commit())
	wantContents(t, db, "d1reply t1changed")
}

func stdLeftOpen(t *testing.T, db *guard.DB) {
	ctx, call := calltest.Start(t, effect.Write)
	tx, err := db.Std().BeginTx(context.WithoutCancel(ctx), nil)
	must(t, err)
	must(t, stdExec(ctx, tx, change))
	call.End()
	must(t, exec(calltest.As(t, effect.Write), db, `UPDATE tickets SET body = body || '!'`)) // waits for the rollback
	calltest.Want(t, tx.Commit(), "no_call")
	wantContents(t, db, Untouched+"!")
}

func stdSavepoints(t *testing.T, db *guard.DB) {
	ctx := calltest.As(t, effect.Write)
	tx, err := db.Std().BeginTx(ctx, nil)
	must(t, err)
	must(t, stdExec(ctx, tx, change))
	must(t, stdExec(ctx, tx, `SAVEPOINT guard`))
	must(t, stdExec(ctx, tx, `INSERT INTO drafts VALUES (2, 'undone', 1)`))
	if stdExec(ctx, tx, `INSERT INTO drafts VALUES (1, 'taken', 1)`) == nil {
		t.Error("a key was used twice")
	}
	must(t, stdExec(ctx, tx, `ROLLBACK TO SAVEPOINT guard`))
	must(t, stdExec(ctx, tx, `INSERT INTO drafts VALUES (3, 'kept', 1)`))
	must(t, stdExec(ctx, tx, `release "guard";`))
	must(t, tx.Commit())
	wantContents(t, db, "d1reply d3kept t1changed")

	// A later savepoint excuses no earlier delete.
	tx, err = db.Std().BeginTx(ctx, nil)
	must(t, err)
	for _, query := range []string{`DELETE FROM drafts`, `SAVEPOINT a`, `ROLLBACK TO a`} {
		_ = stdExec(ctx, tx, query)
	}
	calltest.Want(t, tx.Commit(), "effect")
}

func stdInTransact(t *testing.T, db *guard.DB) {
	err := db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
		must(t, stdExec(ctx, db.Std(), change))
		tx, err := db.Std().BeginTx(ctx, nil)
		must(t, err)
		return tx.Rollback()
	})
	if err == nil {
		t.Error("committed after an inner rollback")
	}
	wantContents(t, db, Untouched)
}
