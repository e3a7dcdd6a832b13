package sqltest

import (
	"context"
	"database/sql"
	"slices"
	"testing"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// Reasons declares the table "drafts".
var Reasons = map[string]string{"drafts": "It is a test."}

// Declared tests two databases that hold Schema, and a trigger that updates each
// new draft. Only the second has Reasons as its WriteDeletes and TriggerUpdates.
func Declared(t *testing.T, plain, declared *guard.DB) {
	const add = `INSERT INTO drafts VALUES (2, 'new', 1)`
	replace := func(ctx context.Context, db *guard.DB) error {
		return db.Transact(ctx, func(ctx context.Context) error {
			if err := exec(ctx, db, `DELETE FROM drafts`); err != nil {
				return err
			}
			return exec(ctx, db, add)
		})
	}
	draft, write := calltest.As(t, effect.Draft), calltest.As(t, effect.Write)
	calltest.Want(t, exec(draft, plain, add), "effect")
	calltest.Want(t, replace(write, plain), "effect")

	calltest.Want(t, exec(draft, declared, add), "")
	calltest.Want(t, exec(draft, declared, `UPDATE drafts SET body = ''`), "effect")
	calltest.Want(t, exec(draft, declared, add+` ON CONFLICT (id) DO UPDATE SET body = ''`), "effect")
	calltest.Want(t, replace(calltest.Additive(t), declared), "effect")
	calltest.Want(t, exec(write, declared, `DELETE FROM tickets`), "effect")
	calltest.Want(t, replace(write, declared), "")
	wantContents(t, declared, "d2new! t1first")
	if !slices.Contains(permit.OptOuts(), "SQL: a Write tool deletes from drafts: It is a test.") {
		t.Errorf("noted %q", permit.OptOuts())
	}
}

// Migrate tests Options.Migrate, which open must set.
func Migrate(t *testing.T, open func(migrate func(context.Context, *sql.DB) error) *guard.DB) {
	var (
		kept *sql.DB
		conn *sql.Conn
		tx   *sql.Tx
		stmt *sql.Stmt
	)
	db := open(func(ctx context.Context, db *sql.DB) (err error) {
		kept = db
		must(t, stdExec(context.Background(), db, Schema))
		conn, err = db.Conn(ctx)
		must(t, err)
		must(t, stdExec(ctx, conn, `SELECT 1`))
		stmt, err = db.PrepareContext(ctx, change)
		must(t, err)
		tx, err = db.BeginTx(ctx, nil)
		must(t, err)
		return stdExec(ctx, tx, change)
	})
	for _, std := range []execer{kept, conn, tx} {
		calltest.Want(t, stdExec(t.Context(), std, change), "no_call")
	}
	_, err := stmt.ExecContext(calltest.As(t, effect.Read))
	calltest.Want(t, err, "effect")
	if tx.Commit() == nil {
		t.Error("a transaction outlived Migrate")
	}
	must(t, stdExec(calltest.As(t, effect.Write), kept, `UPDATE tickets SET body = body || '!'`))
	wantContents(t, db, Untouched+"!")
}
