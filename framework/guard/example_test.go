package guard_test

import (
	"context"
	"database/sql"
	"log"
	"net/http"
	"net/url"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/postgres"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
)

// ctx stands for the context that a handler is given.
var ctx = context.Background()

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleOpenFiles() {
	notes, err := guard.OpenFiles("notes", guard.FileOptions{Drafts: []string{"inbox"}})
	must(err)
	must(notes.Create(ctx, "inbox/idea.md", []byte("Only a Draft tool, or a stronger one, gets this far.")))
}

func ExampleDB() {
	db, err := sqlite.Open(ctx, "desk.db", sqlite.Options{
		Drafts: []string{"replies"},
		Setup: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `
				CREATE TABLE IF NOT EXISTS tickets (id TEXT PRIMARY KEY, status TEXT);
				CREATE TABLE IF NOT EXISTS replies (ticket TEXT REFERENCES tickets, body TEXT)`)
			return err
		},
	})
	must(err)

	id := "TCK-1042"
	err = db.Transact(ctx, func(ctx context.Context) error {
		var status string
		if err := db.QueryRow(ctx, `SELECT status FROM tickets WHERE id = ?`, id).Scan(&status); err != nil {
			return err // framework.ErrNotFound, if there is no such ticket
		}
		if status == "closed" {
			return framework.NotDone(framework.Errorf("The ticket is already closed."))
		}
		_, err := db.Exec(ctx, `UPDATE tickets SET status = 'closed' WHERE id = ?`, id)
		return err
	})
	must(err)
}

func ExampleDB_rowLevelSecurity() {
	db, err := postgres.Open(ctx, "postgres://billing@db.example/billing", postgres.Options{
		Begin: func(ctx context.Context, who framework.Caller, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `SELECT set_config('app.tenant', $1, true)`, who.Tenant)
			return err
		},
	})
	must(err)
	defer db.Close()
}

func ExampleBackend() {
	token, err := framework.LoadSecret("env:SHOP_TOKEN")
	must(err)
	shop, err := guard.Backend("https://shop.example/api", guard.BackendOptions{
		Secret: token,
		Routes: map[string]framework.Effect{
			"POST /search":              framework.Read,
			"POST /orders/{id}/refunds": framework.Destroy,
		},
	})
	must(err)

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "/orders/"+url.PathEscape("A-17"), nil)
	must(err)
	resp, err := shop.Do(req)
	must(err)
	defer resp.Body.Close()
}

func ExampleJSON() {
	type Order struct {
		Note framework.Untrusted[string] `json:"note"`
	}
	shop, err := guard.Backend("https://shop.example/api", guard.BackendOptions{})
	must(err)

	id := "A-17"
	order, err := guard.JSON[Order](ctx, shop, http.MethodGet, "/orders/"+url.PathEscape(id), nil)
	must(err)
	log.Print(order.Note)
}

func ExampleNewCommand() {
	history, err := guard.NewCommand(framework.Read, "git", guard.CommandOptions{
		Args: []string{"log", "--oneline", "-n", "20", "{}", "--"},
		Dir:  "site",
	})
	must(err)
	out, err := history.Run(ctx, "fix-a-b")
	must(err)
	log.Printf("%q", out)
}
