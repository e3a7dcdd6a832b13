package postgres

import (
	"context"
	"regexp"
	"sync/atomic"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// The server keeps no counts for a foreign table. Its lock shows that it was
// changed, but not how: for that there are only the words of the statements.
const changedForeignTables = `
SELECT ftrelid::bigint, coalesce(pg_catalog.pg_partition_root(ftrelid)::oid, ftrelid)::bigint
FROM pg_catalog.pg_foreign_table WHERE ftrelid IN (
	SELECT relation FROM pg_catalog.pg_locks
	WHERE pid = pg_catalog.pg_backend_pid() AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock'))`

var (
	insertWord = regexp.MustCompile(`(?i)\binsert\b`)
	updateWord = regexp.MustCompile(`(?is)\bupdate\b.*\bset\b`)
	deleteWord = regexp.MustCompile(`(?is)\bdelete\b.*\bfrom\b`)
)

// A wording records which kinds of change a transaction's statements name.
type wording struct{ inserts, updates, deletes atomic.Bool }

func (w *wording) note(query string) {
	w.inserts.CompareAndSwap(false, insertWord.MatchString(query))
	w.updates.CompareAndSwap(false, updateWord.MatchString(query))
	w.deletes.CompareAndSwap(false, deleteWord.MatchString(query))
}

// need returns the level that a change to a foreign table is taken to need.
func (w *wording) need(toInsert, toDelete power.Level) power.Level {
	switch {
	case w.deletes.Load():
		return toDelete
	case w.inserts.Load() && !w.updates.Load():
		return toInsert
	}
	return power.Write // an update, or the work of a function
}

func (t *transaction) judgeForeignTables(ctx context.Context) error {
	rows, err := t.tx.QueryContext(ctx, changedForeignTables)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id, root int64
		if err := rows.Scan(&id, &root); err != nil {
			return err
		}
		need := t.wording.need(t.rules.ToInsert(id, root), t.rules.ToDelete(id, root))
		if err := t.level.Allow(need); err != nil {
			return err
		}
	}
	return rows.Err()
}
