package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// These match the fields of a parse tree. Text from the query cannot hide one.
var (
	tableField    = regexp.MustCompile(`:relid\s+([1-9]\d*)`)
	functionField = regexp.MustCompile(`:(?:funcid|opfuncid|aggfnoid|winfnoid)\s+([1-9]\d*)`)
	placeholder   = regexp.MustCompile(`:paramkind\s+0\b`)
)

func (d *database) BeginAdHoc(ctx context.Context) (engine.Tx, error) {
	return d.Begin(ctx, power.Read, sql.LevelDefault)
}

// PrepareAdHoc checks the tables and functions that the server finds in the query.
func (t *transaction) PrepareAdHoc(ctx context.Context, query string, tables []string, limit int) (*sql.Stmt, error) {
	if err := engine.RequireQuery(engine.FirstWord(query, true)); err != nil {
		return nil, err
	}
	tree, err := t.parseTree(ctx, query)
	switch {
	case missesTable(err):
		return nil, engine.NotReadable(tables)
	case err != nil:
		return nil, err
	case placeholder.MatchString(tree):
		return nil, engine.ErrPlaceholder
	}
	if err := t.checkTables(ctx, ids(tableField, tree), tables); err != nil {
		return nil, err
	}
	if err := t.checkFunctions(ctx, ids(functionField, tree)); err != nil {
		return nil, err
	}
	// With a cursor, the server makes no more rows than are asked for.
	declare, err := t.tx.PrepareContext(ctx, "DECLARE adhoc NO SCROLL CURSOR FOR "+query)
	if err != nil {
		return nil, err
	}
	defer declare.Close()
	if _, err := declare.ExecContext(ctx); err != nil {
		return nil, err
	}
	return t.tx.PrepareContext(ctx, fmt.Sprintf("FETCH %d FROM adhoc", limit))
}

// missesTable tells a table that is missing from an alias that is, which has the same code.
func missesTable(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == undefinedTable && e.Routine != "errorMissingRTE"
}

func ids(field *regexp.Regexp, tree string) []string {
	found := []string{}
	for _, match := range field.FindAllStringSubmatch(tree, -1) {
		found = append(found, match[1])
	}
	return found
}

const compareTables = `
SELECT coalesce(pg_catalog.min(name) FILTER (WHERE id IS NULL), ''), $2::text[]::oid[] <@ pg_catalog.array_agg(id)
FROM (SELECT name, pg_catalog.to_regclass(name)::oid AS id FROM pg_catalog.unnest($1::text[]) AS name) AS listed`

func (t *transaction) checkTables(ctx context.Context, used, tables []string) error {
	var missing string
	var allListed bool
	err := t.tx.QueryRowContext(ctx, compareTables, tables, used).Scan(&missing, &allListed)
	switch {
	case err != nil:
		return err
	case missing != "":
		return fmt.Errorf("postgres: AdHocOptions.Tables lists %q, which is not in the database", missing)
	case !allListed:
		return engine.NotReadable(tables)
	}
	return nil
}

// A function could read any table, or change the tenant. So a query may call only
// those that compute from their arguments: the built-in ones that are immutable,
// serve an operator or a cast, or match harmless; and an extension's immutable
// ones in C. Ids below 16384 are built in.
const forbiddenFunction = `
SELECT CASE WHEN p.oid < 16384 THEN proname::text ELSE 'a function of this database''s own' END
FROM pg_catalog.pg_proc AS p JOIN pg_catalog.pg_language AS l ON l.oid = prolang
WHERE p.oid = ANY ($1::text[]::oid[]) AND NOT CASE
	WHEN p.oid >= 16384 THEN provolatile = 'i' AND lanname = 'c'
	ELSE provolatile = 'i' AND proname !~ '^pg_' OR proname ~ $2
		OR p.oid IN (SELECT oprcode::oid FROM pg_catalog.pg_operator UNION ALL SELECT castfunc FROM pg_catalog.pg_cast)
END LIMIT 1`

// harmless matches the functions that are not immutable only because of the clock, the locale or chance.
var harmless = `^(` + strings.Join([]string{
	`now|(clock|statement|transaction)_timestamp|age|date_(add|part|subtract|trunc)|extract|make_timestamptz|overlaps|timezone`,
	`to_(char|date|number|timestamp)|concat(_ws)?|format|length|convert(_from|_to)?|quote_(literal|nullable)|array_to_string`,
	`jsonb?_\w+|(array_|row_)?to_jsonb?|to_tsvector|\w*to_tsquery|ts_headline`,
	`generate_series|random|gen_random_uuid|enum_(first|last|range)|pg_typeof|pg_size_pretty`,
}, "|") + `)$`

func (t *transaction) checkFunctions(ctx context.Context, used []string) error {
	var name string
	err := t.tx.QueryRowContext(ctx, forbiddenFunction, used, harmless).Scan(&name)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return &permit.Refusal{Rule: "sql_function", Reason: "The query may not call " + name + ". Use only built-in functions that compute from their arguments."}
}

// mistakeClasses are the classes of error codes for a feature that is not
// supported, too many rows, bad data, bad syntax or names, and a limit.
var mistakeClasses = []string{"0A", "21", "22", "42", "54"}

// Mistake leaves out an error's detail and hint, which may tell of other tables.
func (*transaction) Mistake(err error) (string, bool) {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return "a row is larger than 16 MiB", true
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !slices.ContainsFunc(mistakeClasses, func(class string) bool { return strings.HasPrefix(e.Code, class) }) {
		return "", false
	}
	return e.Message, true
}
