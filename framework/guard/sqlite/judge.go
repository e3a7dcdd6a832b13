package sqlite

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// judge is told of each thing that a statement does, as it is compiled. For a
// pragma, name and detail are its name and argument. Otherwise name is a table.
func (t *transaction) judge(action sqlite3.AuthorizerActionCode, name, detail, trigger string) error {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE, sqlite3.AUTH_SAVEPOINT:
		return nil
	case sqlite3.AUTH_PRAGMA:
		return t.judgePragma(strings.ToLower(name), detail)
	case sqlite3.AUTH_INSERT:
		return t.allow(name, t.db.rules.ToInsert(name))
	case sqlite3.AUTH_UPDATE:
		t.updated[name] = true
		return t.allow(name, t.db.rules.ToUpdate(trigger != "", name))
	case sqlite3.AUTH_DELETE:
		return t.allow(name, t.db.rules.ToDelete(name))
	}
	return engine.ErrStatement
}

// allow passes any change to a shadow table. In defensive mode only its
// full-text table can make one, and the change to that table is judged.
func (t *transaction) allow(table string, need power.Level) error {
	if slices.Contains(t.db.shadows, table) {
		return nil
	}
	return t.level.Allow(need)
}

// judgePragma allows those that describe the schema.
func (t *transaction) judgePragma(name, argument string) error {
	switch name {
	case "data_version": // full-text search asks for it
		return nil
	case "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list":
		isArgument := func(table string) bool { return strings.EqualFold(table, argument) }
		if t.readable != nil && !slices.ContainsFunc(t.readable, isArgument) {
			return engine.NotReadable(t.readable)
		}
		return nil
	}
	return engine.ErrStatement
}

// judgeRow is told of each row, just before it changes.
func (t *transaction) judgeRow(row sqlite3.PreUpdateData) error {
	table := row.Table
	if slices.Contains(t.db.shadows, table) {
		// A full-text table deletes a row's text for an UPDATE, and also for a REPLACE.
		owner, holdsText := strings.CutSuffix(table, "_content")
		if !holdsText || t.updated[owner] {
			return nil
		}
		table = owner
	}
	switch {
	case row.Op == sqlite3.AUTH_DELETE:
		return t.level.Allow(t.db.rules.ToDelete(table))
	case row.Op == sqlite3.AUTH_UPDATE && t.level < power.Delete:
		return keepSecrets(row)
	}
	return nil
}
