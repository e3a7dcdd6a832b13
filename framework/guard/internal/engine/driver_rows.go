package engine

import (
	"database/sql"
	"database/sql/driver"
	"io"
	"reflect"

	"github.com/masugata-dev/masugata/internal/permit"
)

// MaxRows caps the result of a query.
const MaxRows = 100_000

const maxResultBytes = 256 << 20

// ErrTooManyRows refuses a result of more than MaxRows.
var ErrTooManyRows = &permit.Refusal{Rule: "too_large", Reason: "The query has more than 100,000 rows. Narrow it."}

var (
	errResultSize = &permit.Refusal{Rule: "too_large", Reason: "The query's result is larger than 256 MiB. Narrow it."}
	errLateRows   = &permit.Refusal{Rule: permit.RuleNoCall, Reason: "The server read the rows of a call that has ended."}
)

// rows is a whole result. It is read before it is handed out, so a statement
// with RETURNING has been judged and saved by then, and open rows hold no lock.
type rows struct {
	columns []*sql.ColumnType
	left    [][]any
	permit  *permit.Permit // nil in a migration
}

func readAll(source *sql.Rows, err error) (*rows, error) {
	if err != nil {
		return nil, err
	}
	defer source.Close()
	columns, err := source.ColumnTypes()
	if err != nil {
		return nil, err
	}
	r := &rows{columns: columns}
	total := 0
	for source.Next() {
		row, size, err := ScanRow(source, len(columns))
		total += size
		switch {
		case err != nil:
			return nil, err
		case len(r.left) == MaxRows:
			return nil, ErrTooManyRows
		case total > maxResultBytes:
			return nil, errResultSize
		}
		r.left = append(r.left, row)
	}
	return r, source.Err()
}

// ScanRow returns the current row as its driver gives it, and about how many bytes it takes.
func ScanRow(source *sql.Rows, width int) (row []any, size int, err error) {
	row = make([]any, width)
	targets := make([]any, width)
	for i := range row {
		targets[i] = &row[i]
	}
	if err := source.Scan(targets...); err != nil {
		return nil, 0, err
	}
	for _, value := range row {
		size += 16
		switch v := value.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
		}
	}
	return row, size, nil
}

func (r *rows) Next(dest []driver.Value) error {
	if r.permit != nil && r.permit.Ended() {
		return errLateRows
	}
	if len(r.left) == 0 {
		return io.EOF
	}
	for i, value := range r.left[0] {
		dest[i] = value
	}
	r.left = r.left[1:]
	return nil
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, column := range r.columns {
		names[i] = column.Name()
	}
	return names
}

func (*rows) Close() error { return nil }

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].DatabaseTypeName() }
func (r *rows) ColumnTypeScanType(i int) reflect.Type   { return r.columns[i].ScanType() }
func (r *rows) ColumnTypeNullable(i int) (bool, bool)   { return r.columns[i].Nullable() }
func (r *rows) ColumnTypeLength(i int) (int64, bool)    { return r.columns[i].Length() }

func (r *rows) ColumnTypePrecisionScale(i int) (int64, int64, bool) {
	return r.columns[i].DecimalSize()
}
