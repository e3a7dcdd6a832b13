package sqlite_test

import (
	"bytes"
	"database/sql"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
	"github.com/masugata-dev/masugata/internal/effect"
)

// family makes a database in which the children 1 and 2 have the parents 1 and 2.
// It is made without foreign keys in force, as most programs would.
func family(t *testing.T, action, more string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "db")
	db, err := sql.Open("sqlite3", "file:"+filepath.ToSlash(path)+"?_pragma=foreign_keys(0)")
	calltest.Want(t, err, "")
	defer db.Close()
	_, err = db.Exec(`
		CREATE TABLE drafts (id);
		CREATE TABLE parents (id INTEGER PRIMARY KEY);
		CREATE TABLE children (id INTEGER PRIMARY KEY, parent DEFAULT 2 REFERENCES parents ` + action + `);
		INSERT INTO parents VALUES (1), (2);
		INSERT INTO children VALUES (1, 1), (2, 2);` + more)
	calltest.Want(t, err, "")
	return path
}

func wantChildren(t *testing.T, db *guard.DB, want string) {
	t.Helper()
	var got sql.NullString
	const children = `SELECT group_concat(id || '>' || ifnull(parent, 'null'), ' ') FROM children`
	err := db.QueryRow(calltest.As(t, effect.Read), children).Scan(&got)
	if err != nil || got.String != want {
		t.Errorf("the children are %q, want %q: %v", got.String, want, err)
	}
}

func rebuild(kept string) string {
	return `
		CREATE TABLE new_parents (id INTEGER PRIMARY KEY, name TEXT);
		INSERT INTO new_parents (id) SELECT id FROM parents WHERE ` + kept + `;
		DROP TABLE parents;
		ALTER TABLE new_parents RENAME TO parents;`
}

func TestRebuildKeepsChildren(t *testing.T) {
	for name, script := range map[string]string{
		"usual":           `PRAGMA foreign_keys=off;` + rebuild("true"),
		"no pragma":       rebuild("true"),
		"with a trigger":  `CREATE TRIGGER noted AFTER INSERT ON parents BEGIN SELECT 1; END; ANALYZE;` + rebuild("true"),
		"deferred":        `PRAGMA defer_foreign_keys=on;` + rebuild("true"),
		"own transaction": `PRAGMA foreign_keys=OFF; BEGIN;` + rebuild("true") + `PRAGMA foreign_key_check; COMMIT; PRAGMA foreign_keys=ON`,
		"refill":          `PRAGMA main.Foreign_Keys('no'); DELETE FROM parents; INSERT INTO parents VALUES (1), (2)`,
		"rename first": `PRAGMA foreign_keys=0; PRAGMA legacy_alter_table=on; ALTER TABLE parents RENAME TO old;
			CREATE TABLE parents (id INTEGER PRIMARY KEY); INSERT INTO parents SELECT * FROM old; DROP TABLE old`,
	} {
		for _, action := range []string{"CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION"} {
			t.Run(name+", "+action, func(t *testing.T) {
				db := open(t, family(t, "ON DELETE "+action, ""), script)
				if _, err := db.Exec(calltest.As(t, effect.Write), `INSERT INTO children VALUES (3, 99)`); err == nil {
					t.Error("a call made an orphan")
				}
				wantChildren(t, db, "1>1 2>2")
			})
		}
	}
}

func TestSetupKeepsActionsThatItAsksFor(t *testing.T) {
	const orphan = `INSERT INTO children VALUES (3, 99)`
	for name, c := range map[string]struct{ more, script, want string }{
		"delete":           {"", `DELETE FROM parents WHERE id = 1`, "2>2"},
		"update":           {"", `UPDATE parents SET id = 7 WHERE id = 1`, "1>7 2>2"},
		"after a drop":     {"", rebuild("true") + `DELETE FROM parents WHERE id = 1`, "2>2"},
		"all after a drop": {"", `DROP TABLE drafts; DELETE FROM parents; CREATE TABLE drafts (id)`, ""},
		"on again":         {"", `PRAGMA foreign_keys=off;` + rebuild("true") + `PRAGMA foreign_keys=on; DELETE FROM parents WHERE id = 1`, "2>2"},
		"off for updates":  {"", `PRAGMA foreign_keys=off; UPDATE parents SET id = 7 WHERE id = 1; INSERT INTO parents VALUES (1)`, "1>1 2>2"},
		"an old orphan":    {orphan, `PRAGMA foreign_keys=off;` + rebuild("true"), "1>1 2>2 3>99"},
	} {
		t.Run(name, func(t *testing.T) {
			wantChildren(t, open(t, family(t, "ON DELETE CASCADE ON UPDATE CASCADE", c.more), c.script), c.want)
		})
	}
}

func TestBrokenKeysStopTheStart(t *testing.T) {
	for name, script := range map[string]string{
		"a parent is not copied": `PRAGMA foreign_keys=off;` + rebuild("id = 2"),
		"after its own commit":   `COMMIT; PRAGMA foreign_keys=off; BEGIN;` + rebuild("id = 2") + `COMMIT`,
		"delete with keys off":   `PRAGMA foreign_keys=off; DELETE FROM parents WHERE id = 1`,
		"drop":                   `DROP TABLE parents`,
		"drop with no children":  `DELETE FROM children; DROP TABLE parents`,
		"insert":                 `INSERT INTO parents VALUES (5); INSERT INTO children VALUES (4, 98)`,
		"deferred insert":        `PRAGMA defer_foreign_keys=on; INSERT INTO children VALUES (4, 98)`,
	} {
		t.Run(name, func(t *testing.T) {
			path := family(t, "ON DELETE CASCADE", "")
			wantBroken(t, path, script)
			wantChildren(t, open(t, path, `SELECT 1`), "1>1 2>2")
		})
	}
	t.Run("beside an old orphan", func(t *testing.T) {
		wantBroken(t, family(t, "ON DELETE CASCADE", `INSERT INTO children VALUES (3, 99)`), rebuild("id = 2"))
	})
}

func wantBroken(t *testing.T, path, script string) {
	t.Helper()
	_, err := sqlite.Open(t.Context(), path, sqlite.Options{Setup: setup(script)})
	if err == nil || !strings.Contains(err.Error(), `"children"`) {
		t.Errorf("got %v, want an error that names the table", err)
	}
}

func TestWhatSetupLeavesToCalls(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	db := open(t, family(t, "", ""), `
		PRAGMA journal_mode=WAL; PRAGMA auto_vacuum=full; PRAGMA case_sensitive_like=on; PRAGMA ignore_check_constraints=on;
		CREATE TABLE sums (n CHECK (n > 0));
		CREATE TEMP TABLE scratch (n)`)
	for _, query := range []string{`INSERT INTO sums VALUES (-1)`, `INSERT INTO scratch VALUES (1)`} {
		if _, err := db.Exec(calltest.As(t, effect.Write), query); err == nil {
			t.Errorf("%s ran", query)
		}
	}
	for _, e := range []effect.Effect{effect.Read, effect.Write} {
		var alike bool
		if err := db.QueryRow(calltest.As(t, e), `SELECT 'a' LIKE 'A'`).Scan(&alike); err != nil || alike {
			t.Errorf("a %s lost case_sensitive_like: %v", e, err)
		}
	}
	if got := logged.String(); !strings.Contains(got, "auto_vacuum") || strings.Contains(got, "journal_mode") {
		t.Errorf("logged %q", got)
	}
}
