package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A migration watches Setup, and makes a script that was written for plain
// SQLite safe to run inside one transaction.
//
// There SQLite ignores PRAGMA foreign_keys, so the usual rebuild of a table
// (create, copy, drop, rename) would delete its children. The same switch in
// the C API does work there, and a migration passes the pragma on to it.
type migration struct {
	conn    *sqlite3.Conn
	keysOff bool   // as the script last asked
	table   string // the last that a statement set out to change
	err     error

	unchecked bool   // whether a foreign key may be broken without SQLite having said so
	settings  string // pragmas for the connections that serve calls
}

// run watches conn while setup runs.
func (m *migration) run(conn *sql.Conn, setup func() error) error {
	if err := raw(conn, m.start); err != nil {
		return err
	}
	err := setup()
	if errors.Is(err, sqlite3.CONSTRAINT_FOREIGNKEY) {
		err = fmt.Errorf("changing the table %q: %w", m.table, err)
	}
	return errors.Join(err, raw(conn, m.stop))
}

func (m *migration) start(c *sqlite3.Conn) error {
	m.conn = c
	return c.SetAuthorizer(m.authorize)
}

func (m *migration) stop(c *sqlite3.Conn) error {
	deferred, _, err := c.Status(sqlite3.DBSTATUS_DEFERRED_FKS, false)
	m.unchecked = m.unchecked || deferred > 0
	return errors.Join(m.err, err, c.SetAuthorizer(nil))
}

// authorize is told of each thing that a statement does, as it is compiled.
func (m *migration) authorize(action sqlite3.AuthorizerActionCode, name, value, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_PRAGMA:
		if value != "" {
			m.pragma(strings.ToLower(name), strings.ToLower(value))
		}
	case sqlite3.AUTH_DROP_TABLE: // would run the ON DELETE actions of every row
		m.enforceKeys(false)
	case sqlite3.AUTH_DELETE:
		m.table = name
		if name == "sqlite_master" { // a DROP TABLE ends by deleting the table's entry
			m.enforceKeys(!m.keysOff)
		}
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE:
		m.table = name
	case sqlite3.AUTH_TRANSACTION:
		if name == "ROLLBACK" {
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_IGNORE // a script's own BEGIN and COMMIT join our transaction
	}
	return sqlite3.AUTH_OK
}

func (m *migration) enforceKeys(on bool) {
	m.unchecked = m.unchecked || !on
	if _, err := m.conn.Config(sqlite3.DBCONFIG_ENABLE_FKEY, on); err != nil {
		m.err = err
	}
}

func (m *migration) pragma(name, value string) {
	switch name {
	case "foreign_keys":
		m.keysOff = !isTrue(value)
		m.enforceKeys(!m.keysOff)
	case "busy_timeout", "cache_size", "case_sensitive_like", "journal_size_limit", "max_page_count", "mmap_size",
		"recursive_triggers", "secure_delete", "temp_store", "trusted_schema", "wal_autocheckpoint":
		m.settings += "PRAGMA " + name + "=" + sqlite3.Quote(value) + ";"
	case "auto_vacuum", "encoding", "journal_mode", "page_size":
		if value != "wal" {
			slog.Warn("SQLite cannot change the file's format in Setup, which runs in a transaction", "pragma", name)
		}
	}
}

// isTrue reads a pragma's value as SQLite does.
func isTrue(value string) bool {
	number, _ := strconv.Atoi(value)
	return number > 0 || value == "on" || value == "yes" || value == "true"
}
