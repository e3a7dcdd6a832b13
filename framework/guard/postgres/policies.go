package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// ignoredPolicy finds a table with a policy that is meant for the current role
// (0 stands for PUBLIC) and does not bind it.
const ignoredPolicy = `
SELECT polrelid::regclass::text FROM pg_catalog.pg_policy JOIN pg_catalog.pg_class c ON c.oid = polrelid
WHERE relrowsecurity AND NOT pg_catalog.row_security_active(polrelid)
	AND EXISTS (SELECT FROM pg_catalog.unnest(polroles) AS r WHERE r = 0 OR pg_catalog.pg_has_role(r, 'USAGE'))
LIMIT 1`

// checkPolicies fails if the role owns a table and so would see every tenant's
// rows in it. It runs after Options.Begin, which may change the role.
func checkPolicies(ctx context.Context, tx *sql.Tx) error {
	var table string
	err := tx.QueryRowContext(ctx, ignoredPolicy).Scan(&table)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("postgres: the role owns %[1]s, and would ignore its policies; fix: ALTER TABLE %[1]s FORCE ROW LEVEL SECURITY", table)
}
