package guard

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
)

// AdHocOptions say what an ad-hoc query may see.
type AdHocOptions struct {
	// Tables lists the tables and views that the query may name, and may not be
	// empty. A listed view may read tables that are not listed.
	Tables []string
	// MaxRows cuts the result. The default is 100, and the most is 100,000.
	MaxRows int
}

// A Table is the result of an ad-hoc query. It can be a tool's output, or a field of one.
type Table struct {
	Columns framework.Untrusted[[]string]   `json:"columns" from:"database"`
	Rows    framework.Untrusted[[][]string] `json:"rows" from:"database" doc:"Each value as text. NULL is no value, and 'NULL' is that word."`
	Cut     bool                            `json:"cut" doc:"Whether the query had more rows than these."`
}

const (
	defaultAdHocRows = 100
	maxAdHocBytes    = 8 << 20
)

// AdHoc runs one SELECT that a model wrote. Whatever the tool's effect, it only
// reads, in a transaction of its own. The result is cut at MaxRows or 8 MiB, and
// says so. Return its error as it is: a mistake in the query reaches the model
// in the database's words, marked as untrusted.
//
// A query can spell a value in any way, so output masking cannot be relied on.
// List no table that holds secrets; list a view without those columns.
func (db *DB) AdHoc(ctx context.Context, modelSQL string, options AdHocOptions) (Table, error) {
	if len(options.Tables) == 0 {
		return Table{}, errors.New("guard: AdHocOptions.Tables lists no table")
	}
	limit := min(cmp.Or(max(0, options.MaxRows), defaultAdHocRows), engine.MaxRows)
	var table Table
	err := db.database().AdHoc(ctx, modelSQL, options.Tables, limit+1, func(rows *sql.Rows) error {
		return table.fill(rows, limit)
	})
	if err != nil {
		return Table{}, err
	}
	return table, nil
}

func (t *Table) fill(rows *sql.Rows, limit int) error {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	for _, column := range columns {
		t.Columns.Value = append(t.Columns.Value, column.Name())
	}
	total := 0
	for rows.Next() {
		values, size, err := engine.ScanRow(rows, len(columns))
		if err != nil {
			return err
		}
		total += size
		if len(t.Rows.Value) == limit || total > maxAdHocBytes {
			t.Cut = true
			return nil
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = cellText(value, columns[i])
		}
		t.Rows.Value = append(t.Rows.Value, row)
	}
	return nil
}

func cellText(value any, column *sql.ColumnType) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		if v == "NULL" {
			return "'NULL'"
		}
	case []byte:
		if utf8.Valid(v) {
			return cellText(string(v), column)
		}
		return fmt.Sprintf(`\x%x`, v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		if column.DatabaseTypeName() == "DATE" && v.Equal(v.Truncate(24*time.Hour)) {
			return v.Format(time.DateOnly)
		}
		return v.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}
