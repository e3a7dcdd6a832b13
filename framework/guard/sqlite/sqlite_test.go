package sqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/internal/sqltest"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
	"github.com/masugata-dev/masugata/internal/effect"
)

func setup(script string) func(context.Context, *sql.Tx) error {
	return func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, script)
		return err
	}
}

func open(t *testing.T, path, script string) *guard.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), path, sqlite.Options{Setup: setup(script), Drafts: []string{"Drafts"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestEngine(t *testing.T) {
	sqltest.Run(t, func(t *testing.T) *guard.DB { return open(t, filepath.Join(t.TempDir(), "db"), sqltest.Schema) })
}

func TestIndirectChanges(t *testing.T) {
	dir := t.TempDir()
	db := open(t, filepath.Join(dir, "db"), sqltest.Schema+
		`CREATE TRIGGER tidy AFTER UPDATE OF cents ON tickets BEGIN DELETE FROM drafts; END`)
	for _, c := range []struct {
		effect      effect.Effect
		query, rule string
	}{
		{effect.Draft, `REPLACE INTO drafts VALUES (1, 'other', 1)`, "effect"},
		{effect.Write, `INSERT OR REPLACE INTO drafts VALUES (1, 'other', 1)`, "effect"},
		{effect.Write, `UPDATE tickets SET cents = 0`, "effect"},
		{effect.Read, `PRAGMA query_only=off`, "sql_statement"},
		{effect.Read, `ATTACH '` + filepath.Join(dir, "copy") + `' AS other`, "sql_statement"},
		{effect.Read, `SELECT * FROM pragma_database_list`, "sql_statement"},
		{effect.Read, `SELECT value FROM json_each('[1]')`, ""},
		{effect.Read, `SELECT name FROM sqlite_schema`, ""},
	} {
		_, err := db.Exec(calltest.As(t, c.effect), c.query)
		calltest.Want(t, err, c.rule)
	}
	if _, err := db.Exec(calltest.As(t, effect.Read), `VACUUM INTO ?`, filepath.Join(dir, "copy")); err == nil {
		t.Error("VACUUM INTO ran")
	}
	if _, err := db.Exec(calltest.As(t, effect.Read), `SELECT randomblob(17 << 20)`); err == nil {
		t.Error("made a value of 17 MiB")
	}
	if _, err := os.Stat(filepath.Join(dir, "copy")); err == nil {
		t.Error("a read made a file")
	}
	if got := sqltest.Contents(t, db); got != sqltest.Untouched {
		t.Errorf("left %q", got)
	}
}

func TestAdditiveOverwritesNothing(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"), sqltest.Schema+`
		CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT);
		CREATE TABLE tags (name TEXT PRIMARY KEY ON CONFLICT REPLACE, note TEXT) WITHOUT ROWID;
		CREATE TABLE closings (ticket);
		CREATE TRIGGER blank AFTER INSERT ON closings BEGIN UPDATE tickets SET body = NULL; END`)
	for _, c := range []struct{ query, rule string }{
		{`INSERT INTO log (body) VALUES ('a'), ('b')`, ""},
		{`INSERT OR IGNORE INTO tickets VALUES (1, NULL, 0)`, ""},
		{`INSERT INTO tags VALUES ('a', 'first')`, ""},
		{`INSERT INTO tags VALUES ('a', NULL)`, "effect"},
		{`REPLACE INTO drafts VALUES (1, NULL, 1)`, "effect"},
		{`INSERT INTO closings VALUES (1)`, "effect"},
	} {
		_, err := db.Exec(calltest.Additive(t), c.query)
		calltest.Want(t, err, c.rule)
	}
	if got := sqltest.Contents(t, db); got != sqltest.Untouched {
		t.Errorf("left %q", got)
	}
}

func TestCountersTellOfNoOtherCall(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"), sqltest.Schema)
	const counters = `SELECT last_insert_rowid() || ' ' || changes() || ' ' || total_changes()`
	for _, want := range []string{"0 0 0, 3 2 2", "0 0 0, 5 2 2"} {
		var before, after string
		calltest.Want(t, db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
			first := db.QueryRow(ctx, counters).Scan(&before)
			_, err := db.Exec(ctx, `INSERT INTO tickets (body) VALUES ('a'), ('b')`)
			return errors.Join(first, err, db.QueryRow(ctx, counters).Scan(&after))
		}), "")
		if got := before + ", " + after; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnEditKeepsSecrets(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"), sqltest.Schema+`ALTER TABLE tickets ADD size AS (length(body))`)
	const note = "Staging runs on port 5432.\nDB_PASSWORD=vX9k2Lq8Zr4Tn7Wb\n"
	for _, c := range []struct {
		effect              effect.Effect
		before, after, rule string
	}{
		{effect.Write, note, "Staging runs on port 6432.\n", "effect"},
		{effect.Write, note, "Staging runs on port 6432.\nDB_PASSWORD=\n", "effect"},
		{effect.Destroy, note, "Staging runs on port 6432.\n", ""},
		{effect.Write, note, note + "Ask Ann.", ""},
		{effect.Write, note, "Staging runs on port 5432.\nDB_PASSWORD=Hj3mP6sYc1Fd5Gk0\n", ""},
		{effect.Write, note, "All is well.", ""},
		{effect.Write, note, "", ""},
		{effect.Write, "postgres://app:vX9k2Lq8Zr4Tn7Wb@db.example/app", "postgres://app@db.example/app", "effect"},
		{effect.Write, `{"host":"db1","port":5432,"password":"Zx81kqpp22"}`, `{"host":"db2","port":5432}`, "effect"},
	} {
		_, err := db.Exec(calltest.As(t, effect.Destroy), `UPDATE tickets SET body = ?`, c.before)
		calltest.Want(t, err, "")
		_, err = db.Exec(calltest.As(t, c.effect), `UPDATE tickets SET body = ?`, c.after)
		calltest.Want(t, err, c.rule)
		if got := sqltest.Contents(t, db); c.rule != "" && !strings.HasSuffix(got, c.before) {
			t.Errorf("left %q", got)
		}
	}
}

// A conflict can end the transaction, after which SQLite would commit each statement by itself.
func TestNothingIsSavedAfterARollback(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"), sqltest.Schema)
	for _, next := range []string{`REPLACE INTO drafts VALUES (1, 'other', 1)`, `UPDATE tickets SET body = 'changed'`} {
		err := db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
			_, _ = db.Exec(ctx, `INSERT OR ROLLBACK INTO drafts VALUES (1, 'again', 1)`)
			_, _ = db.Exec(ctx, next)
			return nil
		})
		if got := sqltest.Contents(t, db); err == nil || got != sqltest.Untouched {
			t.Errorf("%s gave %v and left %q", next, err, got)
		}
	}
}

// Each client of a stdio server starts a process of its own, on the same file.
func TestSeveralOpenersTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	options := sqlite.Options{Setup: setup(`CREATE TABLE IF NOT EXISTS counts (n INTEGER PRIMARY KEY)`)}
	var openers sync.WaitGroup
	for range 4 {
		openers.Go(func() {
			db, err := sqlite.Open(t.Context(), path, options)
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			for range 10 {
				calltest.Want(t, db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
					var n int
					read := db.QueryRow(ctx, `SELECT count(*) FROM counts`).Scan(&n)
					runtime.Gosched()
					_, err := db.Exec(ctx, `INSERT INTO counts VALUES (?)`, n)
					return errors.Join(read, err)
				}), "")
			}
		})
	}
	openers.Wait()
}

func TestWhatAWriterReadsHolds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	db := open(t, path, sqltest.Schema)
	other, err := sql.Open("sqlite3", "file:"+filepath.ToSlash(path)+"?_pragma=busy_timeout(0)")
	calltest.Want(t, err, "")
	defer other.Close()
	calltest.Want(t, db.Transact(calltest.As(t, effect.Write), func(ctx context.Context) error {
		_, read := db.Exec(ctx, `SELECT * FROM tickets`)
		if _, err := other.Exec(`UPDATE tickets SET body = 'theirs'`); !errors.Is(err, sqlite3.BUSY) {
			t.Errorf("another process's write gave %v", err)
		}
		return read
	}), "")
}

func TestFileIsPrivateAndLasts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "a#b%20&c.db")
	open(t, path, sqltest.Schema)
	if got := sqltest.Contents(t, open(t, path, `SELECT 1`)); got != sqltest.Untouched {
		t.Errorf("reopened with %q", got)
	}
	files, _ := os.ReadDir(filepath.Dir(path))
	for _, f := range files {
		info, _ := f.Info()
		holdsRows := !strings.HasSuffix(f.Name(), "-shm")
		if !strings.HasPrefix(f.Name(), filepath.Base(path)) || holdsRows && runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("made %s with mode %v", f.Name(), info.Mode())
		}
	}
}

func TestOpenNamesTheProblem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	for _, c := range []struct {
		path    string
		options sqlite.Options
		want    string
	}{
		{":memory:", sqlite.Options{}, "name a file"},
		{path, sqlite.Options{Setup: setup(sqltest.Schema + "oops")}, "in Setup"},
		{path, sqlite.Options{Setup: setup(`ATTACH ':memory:' AS other`)}, "attached"},
		{path, sqlite.Options{Drafts: []string{"drafts"}}, `drafts table "drafts"`}, // the failed Setup left nothing
	} {
		if _, err := sqlite.Open(t.Context(), c.path, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
