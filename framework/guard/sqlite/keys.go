package sqlite

import (
	"context"
	"database/sql"
	"fmt"
)

// A link is the foreign keys from one table to another.
type link struct{ child, parent string }

// checkKeys fails if tx has broken a foreign key. Rows that had no parent
// before, as db still sees them, do not count against it.
func checkKeys(ctx context.Context, db *sql.DB, tx *sql.Tx) error {
	after, err := countBroken(tx.QueryContext(ctx, brokenKeys))
	if err != nil || len(after) == 0 {
		return err
	}
	before, err := countBroken(db.QueryContext(ctx, brokenKeys))
	if err != nil {
		return err
	}
	for l, broken := range after {
		if broken > before[l] {
			return fmt.Errorf("a foreign key is broken: the table %q refers to what is not in %q", l.child, l.parent)
		}
	}
	return nil
}

// brokenKeys counts the rows that have no parent, and the keys that name a missing table.
const brokenKeys = `
SELECT lower(child), lower(parent), count(*) FROM (
	SELECT "table" AS child, parent FROM pragma_foreign_key_check
	UNION ALL
	SELECT child.name, k."table" FROM sqlite_schema AS child, pragma_foreign_key_list(child.name) AS k
	WHERE child.type = 'table' AND lower(k."table") NOT IN (SELECT lower(name) FROM sqlite_schema)
) GROUP BY 1, 2`

func countBroken(rows *sql.Rows, err error) (map[link]int, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	broken := map[link]int{}
	for rows.Next() {
		var l link
		var count int
		if err := rows.Scan(&l.child, &l.parent, &count); err != nil {
			return nil, err
		}
		broken[l] = count
	}
	return broken, rows.Err()
}
