package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/masugata-dev/masugata/framework/guard/internal/engine"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

// The limits of an ad-hoc query. SQLite cannot be interrupted inside a function,
// and instr, replace, trim and LIKE take time by the product of two lengths.
const (
	adHocMemory  = 64 << 20
	adHocValue   = 64 << 10 // bytes in a string, a blob or a row that is sorted
	adHocPattern = 256      // bytes in a pattern of LIKE or GLOB, or in the characters to trim
	adHocColumns = 200
)

// adHocPool returns connections that serve one query each, so that its limits
// and the memory that it took end with it. They write no temporary files.
func adHocPool(name, settings string) (*sql.DB, error) {
	db, err := pool(name, maxReaders, settings+"PRAGMA temp_store=memory; PRAGMA cache_size=-2000; PRAGMA mmap_size=0")
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(0)
	return db, nil
}

func (d *database) BeginAdHoc(ctx context.Context) (engine.Tx, error) {
	return d.begin(sqlite3.WithMaxMemory(ctx, adHocMemory), d.adHoc, power.Read)
}

// restrict readies a connection of adHocPool for its query.
func restrict(conn any) error {
	safe := conn.(*safeConn)
	safe.stored = true
	c := safe.Raw()
	c.Limit(sqlite3.LIMIT_LENGTH, adHocValue)
	c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, adHocPattern)
	c.Limit(sqlite3.LIMIT_COLUMN, adHocColumns)
	// SQLite's own forms of these take seconds even within the limits.
	const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	return errors.Join(
		c.CreateFunction("trim", 2, pure, boundedTrim(strings.Trim)),
		c.CreateFunction("ltrim", 2, pure, boundedTrim(strings.TrimLeft)),
		c.CreateFunction("rtrim", 2, pure, boundedTrim(strings.TrimRight)),
		c.CreateFunction("unhex", 2, pure, func(result sqlite3.Context, _ ...sqlite3.Value) {
			result.ResultError(errors.New("unhex takes one argument here"))
		}),
	)
}

func boundedTrim(trim func(text, characters string) string) sqlite3.ScalarFunction {
	return func(result sqlite3.Context, args ...sqlite3.Value) {
		text, characters := args[0], args[1]
		switch {
		case text.Type() == sqlite3.NULL || characters.Type() == sqlite3.NULL:
			result.ResultNull()
		case len(characters.RawText()) > adHocPattern:
			result.ResultError(errors.New("too many characters to trim"))
		default:
			result.ResultText(trim(text.Text(), characters.Text()))
		}
	}
}
