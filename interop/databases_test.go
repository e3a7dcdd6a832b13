//go:build unix

package interop

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	gormsqlite "github.com/glebarez/sqlite"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/postgres"
	"github.com/masugata-dev/masugata/framework/guard/sqlite"
	"github.com/masugata-dev/masugata/internal/pgtest"
	postgresnotes "github.com/masugata-dev/masugata/interop/internal/notesdb/postgres"
	sqlitenotes "github.com/masugata-dev/masugata/interop/internal/notesdb/sqlite"
)

var dueDate = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func TestDatabaseToolsOnSQLite(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "db")
	migrations := os.DirFS("internal/notesdb/sqlite/migrations")
	var orm *gorm.DB
	db, err := sqlite.Open(ctx, path, sqlite.Options{
		Migrate: func(ctx context.Context, db *sql.DB) error {
			provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations)
			if err != nil {
				return err
			}
			if _, err := provider.Up(ctx); err != nil {
				return err
			}
			orm, err = gorm.Open(gormsqlite.Dialector{Conn: db})
			if err != nil {
				return err
			}
			return orm.AutoMigrate(&label{})
		},
	})
	check(t, err)
	defer db.Close()
	queries, err := sqlitenotes.Prepare(ctx, db.Std())
	check(t, err)

	useSQLC(t, db, queries, func(ctx context.Context, q *sqlitenotes.Queries, title string, due sql.NullTime) (sqlitenotes.Note, error) {
		return q.AddNote(ctx, sqlitenotes.AddNoteParams{Title: title, Due: due})
	})
	useGORM(t, orm)
	useAdHoc(t, db, `SELECT json_extract('{}', name) FROM labels`)
}

func TestDatabaseToolsOnPostgres(t *testing.T) {
	server := pgtest.Start(t)
	var orm *gorm.DB
	db, err := postgres.Open(t.Context(), server.Address("app", server.NewDatabase(t)), postgres.Options{
		Migrate: func(ctx context.Context, db *sql.DB) error {
			locker, err := lock.NewPostgresSessionLocker()
			check(t, err)
			migrations := os.DirFS("internal/notesdb/postgres/migrations")
			provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations, goose.WithSessionLocker(locker))
			check(t, err)
			_, err = provider.Up(ctx)
			check(t, err)
			orm, err = gorm.Open(gormpostgres.New(gormpostgres.Config{Conn: db}))
			check(t, err)
			// The second run compares the columns that it finds.
			return errors.Join(orm.AutoMigrate(&label{}), orm.AutoMigrate(&label{}))
		},
	})
	check(t, err)
	defer db.Close()
	queries, err := postgresnotes.Prepare(t.Context(), db.Std())
	check(t, err)

	useSQLC(t, db, queries, func(ctx context.Context, q *postgresnotes.Queries, title string, due sql.NullTime) (postgresnotes.Note, error) {
		return q.AddNote(ctx, postgresnotes.AddNoteParams{Title: title, Due: due})
	})
	useGORM(t, orm)
	useAdHoc(t, db, `SELECT name::int FROM labels`)
}

// inCall runs work as the handler of a tool with effect e, approved if need be.
func inCall(t *testing.T, e framework.Effect, work func(context.Context) error) *frameworktest.Result {
	t.Helper()
	run := func(ctx context.Context) (said, error) { return say("Done."), work(ctx) }
	tool := framework.Tool[none, said]{Name: "work", Description: "Uses the database.", Effect: e, Scopes: scopes, ScopeOnly: anyone}
	if e == framework.Destroy {
		tool.Prepare = func(context.Context, framework.Caller, none) (framework.Plan[said], error) {
			return framework.Plan[said]{Summary: "Deletes rows.", Preview: "Some rows.", Run: run}, nil
		}
	} else {
		tool.Run = func(ctx context.Context, _ framework.Caller, _ none) (said, error) { return run(ctx) }
	}
	s := framework.New("notes", "1.0.0")
	framework.Add(s, tool)
	result := frameworktest.Start(t, s).As("ann", scopes...).Call("work", none{})
	if result.Code == frameworktest.Asked {
		return result.Approve()
	}
	return result
}

// noteQueries is what sqlc writes for each engine.
type noteQueries[Self, Note any] interface {
	WithTx(*sql.Tx) Self
	ListNotes(context.Context) ([]Note, error)
	DeleteNotes(context.Context) (int64, error)
}

func useSQLC[Q noteQueries[Q, Note], Note any](t *testing.T, db *guard.DB, queries Q, add func(context.Context, Q, string, sql.NullTime) (Note, error)) {
	var added []Note
	addTwo := func(ctx context.Context) error {
		tx, err := db.Std().BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		for i, due := range []sql.NullTime{{}, {Time: dueDate, Valid: true}} {
			note, err := add(ctx, queries.WithTx(tx), fmt.Sprint("note ", i), due)
			if err != nil {
				return err
			}
			added = append(added, note)
		}
		return tx.Commit()
	}
	inCall(t, framework.Read, addTwo).Is("effect")
	inCall(t, framework.Write, addTwo).OK()

	deleteAll := func(ctx context.Context) error {
		_, err := queries.DeleteNotes(ctx)
		return err
	}
	contains(t, inCall(t, framework.Write, deleteAll).Is("effect").Text, "Nothing was changed")
	inCall(t, framework.Read, func(ctx context.Context) error {
		notes, err := queries.ListNotes(ctx)
		if len(notes) != 2 || fmt.Sprint(notes) != fmt.Sprint(added) {
			t.Errorf("added %v, and listed %v", added, notes)
		}
		return err
	}).OK()
	inCall(t, framework.Destroy, deleteAll).OK()
}

type label struct {
	ID        uint
	Name      string `gorm:"unique"`
	Color     *string
	CreatedAt time.Time
}

func useGORM(t *testing.T, orm *gorm.DB) {
	orm = orm.Session(&gorm.Session{Logger: logger.Discard, PrepareStmt: true})
	if orm.Create(&label{Name: "no call"}).Error == nil || orm.Migrator().DropTable(&label{}) == nil {
		t.Error("the ORM was still unguarded")
	}
	create := func(ctx context.Context) error {
		return orm.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
			if err := tx.Create(&label{Name: "bug", CreatedAt: dueDate}).Error; err != nil {
				return err
			}
			taken := tx.Transaction(func(tx *gorm.DB) error {
				return errors.Join(tx.Create(&label{Name: "undone"}).Error, tx.Create(&label{Name: "bug"}).Error)
			})
			if taken == nil {
				t.Error("a name was used twice")
			}
			return tx.Save(&label{Name: "idea"}).Error
		})
	}
	inCall(t, framework.Read, create).Is("effect")
	inCall(t, framework.Write, create).OK()

	remove := func(ctx context.Context) error {
		return orm.WithContext(ctx).Delete(&label{}, "name = ?", "idea").Error
	}
	inCall(t, framework.Write, remove).Is("effect")
	inCall(t, framework.Read, func(ctx context.Context) error {
		var labels []label
		err := orm.WithContext(ctx).Order("id").Find(&labels).Error
		if len(labels) != 2 || labels[0].Color != nil || !labels[0].CreatedAt.Equal(dueDate) || labels[1].Name != "idea" {
			t.Errorf("found %v", labels)
		}
		return err
	}).OK()
	inCall(t, framework.Destroy, remove).OK()
}

// useAdHoc takes a query whose error quotes a stored value.
func useAdHoc(t *testing.T, db *guard.DB, failing string) {
	type query struct {
		SQL string `json:"sql" validate:"max=4000" doc:"One SELECT over the table labels."`
	}
	s := framework.New("notes", "1.0.0")
	framework.Add(s, framework.Tool[query, guard.Table]{
		Name: "query", Description: "Runs a query.", Effect: framework.Read, Scopes: scopes, ScopeOnly: anyone,
		Run: func(ctx context.Context, _ framework.Caller, in query) (guard.Table, error) {
			return db.AdHoc(ctx, in.SQL, guard.AdHocOptions{Tables: []string{"labels"}, MaxRows: 50})
		},
	})
	ann := frameworktest.Start(t, s).As("ann", scopes...)
	contains(t, ann.Call("query", query{`SELECT name, color FROM labels`}).OK().Text, `"untrusted":[["bug","NULL"]]`, `"cut":false`)
	ann.Call("query", query{`SELECT * FROM notes`}).Is("sql_table")
	failed := ann.Call("query", query{failing}).Is("tool_error")
	contains(t, failed.Text, "untrusted", "bug")
	if !failed.Untrusted {
		t.Error("the error was not labelled")
	}
}
