package engine

import (
	"regexp"
	"strings"

	"github.com/masugata-dev/masugata/internal/permit"
)

// ErrStatement refuses a statement that does something other than read or change rows.
var ErrStatement = &permit.Refusal{
	Rule:   "sql_statement",
	Reason: "Only a single SQL statement that reads or changes rows is allowed.",
}

var (
	queryWords  = map[string]bool{"select": true, "with": true, "values": true, "table": true}
	changeWords = map[string]bool{"insert": true, "replace": true, "update": true, "delete": true, "merge": true}
	leadingWord = regexp.MustCompile(`^\w*`)
)

// AboutRows reports whether a statement's first word is one that reads or
// changes rows. The engine judges what such a statement does; the others could
// end the transaction in which it judges.
func AboutRows(word string) bool { return queryWords[word] || changeWords[word] || word == "explain" }

// FirstWord returns a statement's first word in lower case, or "" if that is in doubt.
func FirstWord(query string, commentsNest bool) string {
	if strings.ContainsRune(query, 0) { // an engine would stop reading there
		return ""
	}
	for depth := 0; query != ""; {
		switch {
		case strings.HasPrefix(query, "/*") && (depth == 0 || commentsNest):
			query, depth = query[2:], depth+1
		case depth > 0 && strings.HasPrefix(query, "*/"):
			query, depth = query[2:], depth-1
		case depth > 0 || strings.ContainsAny(query[:1], " \t\r\n\f("):
			query = query[1:]
		case strings.HasPrefix(query, "--"):
			end := strings.IndexAny(query, "\r\n")
			// A lone CR ends the comment in one engine and not in the other.
			if end < 0 || query[end] == '\r' && !strings.HasPrefix(query[end:], "\r\n") {
				return ""
			}
			query = query[end:]
		default:
			return strings.ToLower(leadingWord.FindString(query))
		}
	}
	return ""
}

var savepointStatement = regexp.MustCompile(`(?i)^\s*(savepoint|release|rollback\s+to)(?:\s+savepoint)?\s+"?(\w+)"?[\s;]*$`)

// asSavepoint writes a statement about a savepoint anew, so that it can do
// nothing else, and cannot name a savepoint of the engine's own.
func asSavepoint(query string) (statement string, ok bool) {
	parts := savepointStatement.FindStringSubmatch(query)
	if parts == nil {
		return "", false
	}
	return parts[1] + " user_" + parts[2], true
}
