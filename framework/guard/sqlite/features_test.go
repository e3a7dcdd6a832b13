package sqlite_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
	"github.com/masugata-dev/masugata/internal/effect"
)

func openWith(t *testing.T, options sqlite.Options) *guard.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestDeclaredTables(t *testing.T) {
	options := sqlite.Options{Drafts: []string{"drafts"}, Setup: setup(sqltest.Schema + `
		CREATE TRIGGER stamp AFTER INSERT ON drafts BEGIN UPDATE drafts SET body = body || '!' WHERE id = new.id; END`)}
	plain := openWith(t, options)
	options.WriteDeletes, options.TriggerUpdates = sqltest.Reasons, sqltest.Reasons
	sqltest.Declared(t, plain, openWith(t, options))

	options.WriteDeletes = map[string]string{"drafts": " "}
	if _, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"), options); err == nil {
		t.Error("a table was declared with no reason")
	}
}

func TestFairShares(t *testing.T) { sqltest.FairShares(t, openWith(t, sqlite.Options{})) }

func TestMigrate(t *testing.T) {
	sqltest.Migrate(t, func(migrate func(context.Context, *sql.DB) error) *guard.DB {
		return openWith(t, sqlite.Options{Migrate: migrate})
	})
}

func TestStdValues(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(`CREATE TABLE events (id INTEGER PRIMARY KEY, at DATETIME, done BOOLEAN, data BLOB)`)})
	ctx, at := calltest.As(t, effect.Write), time.Date(2026, 3, 4, 5, 6, 7, 8, time.UTC)
	result, err := db.Std().ExecContext(ctx, `INSERT INTO events VALUES (7, :at, :done, :data)`,
		sql.Named("data", []byte{0xff}), sql.Named("at", at), sql.Named("done", true))
	calltest.Want(t, err, "")
	id, err := result.LastInsertId()
	calltest.Want(t, err, "")
	var got time.Time
	calltest.Want(t, db.Std().QueryRowContext(ctx, `SELECT at FROM events WHERE id = ?`, id).Scan(&got), "")
	table, err := db.AdHoc(ctx, `SELECT * FROM events`, guard.AdHocOptions{Tables: []string{"events"}})
	if !got.Equal(at) || fmt.Sprint(table.Rows) != `[[7 2026-03-04T05:06:07.000000008Z 1 \xff]]` {
		t.Errorf("got %v and %v, %v", got, table, err)
	}
}

const searchSchema = sqltest.Schema + `
	CREATE VIRTUAL TABLE pages USING fts5(body);
	CREATE VIRTUAL TABLE search USING fts5(body, content=tickets, content_rowid=id);
	INSERT INTO search (search) VALUES ('rebuild');
	CREATE TRIGGER reindex AFTER UPDATE ON tickets BEGIN
		INSERT INTO search (search, rowid, body) VALUES ('delete', old.id, old.body);
		INSERT INTO search (rowid, body) VALUES (new.id, new.body);
	END`

func TestFullTextSearch(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(searchSchema)})
	read, additive, write := calltest.As(t, effect.Read), calltest.Additive(t), calltest.As(t, effect.Write)
	for range 40 { // enough for the index to merge its parts
		_, err := db.Exec(additive, `INSERT INTO pages VALUES ('a quiet printer')`)
		calltest.Want(t, err, "")
	}
	for _, c := range []struct {
		ctx         context.Context
		query, rule string
	}{
		{read, `INSERT INTO pages VALUES ('x')`, "effect"},
		{additive, `REPLACE INTO pages (rowid, body) VALUES (1, 'x')`, "effect"},
		{additive, `UPDATE pages SET body = 'x'`, "effect"},
		{write, `DELETE FROM pages`, "effect"},
		{write, `UPDATE pages SET body = 'a loud printer' WHERE rowid = 1`, ""},
		{write, `UPDATE tickets SET body = 'loud'`, ""},
		{calltest.As(t, effect.Destroy), `DELETE FROM pages WHERE rowid = 2`, ""},
	} {
		_, err := db.Exec(c.ctx, c.query)
		calltest.Want(t, err, c.rule)
	}
	if _, err := db.Exec(write, `DELETE FROM pages_content`); err == nil {
		t.Error("a statement changed a shadow table")
	}
	const find = `SELECT highlight(pages, 0, '<', '>') FROM pages WHERE pages MATCH 'loud' AND rowid IN (SELECT rowid FROM search('loud')) ORDER BY rank`
	var found string
	calltest.Want(t, db.QueryRow(read, find).Scan(&found), "")
	options := guard.AdHocOptions{Tables: []string{"pages", "search"}}
	table, err := db.AdHoc(read, find, options)
	if found != "a <loud> printer" || fmt.Sprint(table.Rows) != "[[a <loud> printer]]" {
		t.Errorf("found %q and %v, %v", found, table, err)
	}
	_, err = db.AdHoc(read, `SELECT * FROM pages_data`, options)
	calltest.Want(t, err, "sql_table")
}

func TestDescribingTheSchema(t *testing.T) {
	db := openWith(t, sqlite.Options{Setup: setup(sqltest.Schema)})
	for query, rule := range map[string]string{
		`SELECT * FROM pragma_table_info('tickets')`: "", `PRAGMA foreign_key_list(drafts)`: "", `EXPLAIN QUERY PLAN SELECT * FROM drafts`: "",
		`PRAGMA foreign_keys=off`: "sql_statement", `EXPLAIN PRAGMA query_only=off`: "sql_statement", `EXPLAIN COMMIT`: "sql_statement",
	} {
		_, err := db.Exec(calltest.As(t, effect.Read), query)
		calltest.Want(t, err, rule)
	}
	for query, rule := range map[string]string{
		`SELECT name FROM pragma_table_info('subjects')`: "", `SELECT value FROM json_each('[1]')`: "",
		`SELECT name FROM pragma_table_info('tickets')`: "sql_table", `SELECT * FROM pragma_table_list`: "sql_table",
		`SELECT sql FROM sqlite_schema`: "sql_table", `SELECT 1 FROM (SELECT 'tickets' AS name) JOIN sqlite_master USING (name)`: "sql_table",
		`SELECT * FROM sqlite_temp_schema`: "sql_table", `SELECT 1 WHERE 1 IN main.tickets`: "sql_table",
		`SELECT * FROM dbstat`: "sql_table", `SELECT * FROM sqlite_dbpage`: "sql_table", `SELECT * FROM sqlite_stmt`: "sql_table",
		`SELECT * FROM bytecode('SELECT * FROM tickets')`: "sql_table",
	} {
		_, err := sqltest.AdHoc(t, db, query)
		calltest.Want(t, err, rule)
	}
}
