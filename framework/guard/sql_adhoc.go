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
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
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
	tableWrapping    = 256 // bytes of JSON around a Table's columns and rows
)

// AdHoc runs one SELECT that a model wrote. Whatever the tool's effect, it only
// reads, in a transaction of its own. The result is cut at MaxRows, or where it
// would outgrow the tool's MaxResult, and says so. Return its error as it is: a
// mistake in the query reaches the model in the database's words, marked as untrusted.
//
// A query can spell a value in any way, so output masking cannot be relied on.
// List no table that holds secrets; list a view without those columns.
func (db *DB) AdHoc(ctx context.Context, modelSQL string, options AdHocOptions) (Table, error) {
	if len(options.Tables) == 0 {
		return Table{}, errors.New("guard: AdHocOptions.Tables lists no table")
	}
	p, err := permit.From(ctx)
	if err != nil {
		return Table{}, err
	}
	// An eighth is left for the other fields of an output that holds the table.
	room := min(p.MaxResult-p.MaxResult/8, maxAdHocBytes) - tableWrapping
	limit := min(cmp.Or(max(0, options.MaxRows), defaultAdHocRows), engine.MaxRows)
	var table Table
	err = db.database().AdHoc(ctx, modelSQL, options.Tables, limit+1, func(rows *sql.Rows) error {
		return table.fill(rows, limit, room)
	})
	if err != nil {
		return Table{}, err
	}
	return table, nil
}

// fill takes up to limit rows that fit in room bytes. It takes the first row
// whatever its size, since the pipeline can shorten long values.
func (t *Table) fill(rows *sql.Rows, limit, room int) error {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	for _, column := range columns {
		t.Columns.Value = append(t.Columns.Value, column.Name())
	}
	room -= encodedSize(t.Columns.Value)
	for rows.Next() {
		if len(t.Rows.Value) == limit {
			t.Cut = true
			return nil
		}
		values, _, err := engine.ScanRow(rows, len(columns))
		if err != nil {
			return err
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = cellText(value, columns[i])
		}
		room -= encodedSize(row)
		if room < 0 && len(t.Rows.Value) > 0 {
			t.Cut = true
			return nil
		}
		t.Rows.Value = append(t.Rows.Value, row)
	}
	return nil
}

// encodedSize returns the bytes that row takes in a result, once it is cleaned and escaped.
func encodedSize(row []string) int {
	var cleaner sanitize.Cleaner
	size := len("[]")
	for _, cell := range row {
		cleaned, _ := cleaner.Clean(cell, true)
		size += len(schema.AppendString(nil, cleaned)) + len(",")
	}
	return size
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
