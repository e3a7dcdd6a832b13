package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
)

// PrepareAdHoc first has SQLite compile the query in an empty database that has
// only the listed tables. A query that compiles there names nothing else, and an
// error from there tells of nothing else.
//
// The authorizer would not do: it cannot tell a view from a CTE of the same name.
func (t *transaction) PrepareAdHoc(ctx context.Context, query string, tables []string, _ int) (*sql.Stmt, error) {
	if err := engine.RequireQuery(engine.FirstWord(query, false)); err != nil {
		return nil, err
	}
	if err := catch(func() error { return t.checkNames(ctx, query, tables) }); err != nil {
		return nil, err
	}
	// The schema has been read by now. It need not keep to these limits.
	if err := t.conn.Raw(restrict); err != nil {
		return nil, err
	}
	t.readable = tables
	return t.Prepare(ctx, query)
}

func (t *transaction) checkNames(ctx context.Context, query string, tables []string) error {
	empty, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, adHocMemory), ":memory:")
	if err != nil {
		return err
	}
	defer empty.Close()
	empty.SetInterrupt(ctx)
	if err := fts5.Register(empty); err != nil {
		return err
	}
	for _, table := range tables {
		if err := t.copyColumns(ctx, empty, table); err != nil {
			return err
		}
	}
	return compile(empty, query, tables)
}

// copyColumns gives empty a table with the columns of a table or view.
func (t *transaction) copyColumns(ctx context.Context, empty *sqlite3.Conn, table string) error {
	columns, err := texts(ctx, t.tx, `SELECT format('"%w"', name) FROM pragma_table_xinfo(?) WHERE hidden != 1`, table)
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return fmt.Errorf("sqlite: AdHocOptions.Tables lists %q, which is not in the database", table)
	}
	var fullText bool
	const isFullText = `SELECT count(*) FROM pragma_table_xinfo(?) WHERE hidden = 1 AND name = 'rank'`
	if err := t.tx.QueryRowContext(ctx, isFullText, table).Scan(&fullText); err != nil {
		return err
	}
	create := "CREATE TABLE IF NOT EXISTS %s (%s)"
	if fullText {
		create = "CREATE VIRTUAL TABLE IF NOT EXISTS %s USING fts5(%s)"
	}
	return empty.Exec(fmt.Sprintf(create, sqlite3.QuoteIdentifier(table), strings.Join(columns, ",")))
}

// compile refuses unless query is one statement that opens only the given tables of empty.
func compile(empty *sqlite3.Conn, query string, tables []string) error {
	listed, err := rootPages(empty)
	if err != nil {
		return err
	}
	program, tail, err := empty.Prepare("EXPLAIN " + query)
	if err != nil && strings.Contains(err.Error(), "no such table") {
		return engine.NotReadable(tables)
	}
	if err != nil {
		return err
	}
	defer program.Close()
	if engine.FirstWord(strings.TrimLeft(tail, "; \t\r\n"), false) != "" {
		return engine.ErrStatement
	}
	if program.BindCount() > 0 {
		return engine.ErrPlaceholder
	}
	for program.Step() {
		opcode, page, database := program.ColumnText(1), program.ColumnInt(3), program.ColumnInt(4)
		opensTable := opcode == "OpenRead" || opcode == "ReopenIdx"
		if opensTable && (database != 0 || !listed[page]) {
			return engine.NotReadable(tables)
		}
	}
	return program.Err()
}

// rootPages returns where the ordinary tables start. That leaves out what empty
// has without being asked: its schema, and the shadow tables.
func rootPages(empty *sqlite3.Conn) (map[int]bool, error) {
	s, _, err := empty.Prepare(`SELECT rootpage FROM sqlite_schema JOIN pragma_table_list AS list USING (name) WHERE list.type = 'table'`)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	pages := map[int]bool{}
	for s.Step() {
		pages[s.ColumnInt(0)] = true
	}
	return pages, s.Err()
}

func (*transaction) Mistake(err error) (string, bool) {
	if errors.Is(err, sqlite3.TOOBIG) {
		return "a value, or a row to be sorted, is longer than 64 KiB; leave out the long column or its row", true
	}
	for _, code := range []sqlite3.ErrorCode{sqlite3.ERROR, sqlite3.MISMATCH} {
		if errors.Is(err, code) {
			return strings.TrimPrefix(err.Error(), "sqlite3: "), true
		}
	}
	return "", false
}
