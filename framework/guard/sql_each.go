package guard

import (
	"context"
	"database/sql"

	"github.com/masugata-dev/masugata/internal/permit"
)

// Each runs a query and calls visit for each row as it arrives, so that any number
// of rows takes little memory. It stops at visit's first error. As with [Select],
// the database is busy while visit runs, and a query that is run again is visited again.
func (db *DB) Each(ctx context.Context, visit func(Row) error, query string, args ...any) error {
	return db.database().Statement(ctx, query, func(s *sql.Stmt) error {
		return eachRow(ctx, s, args, visit)
	})
}

func eachRow(ctx context.Context, s *sql.Stmt, args []any, visit func(Row) error) error {
	rows, err := s.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	row := rowFunc(rows.Scan)
	for rows.Next() {
		if _, err := permit.From(ctx); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
