package page

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/masugata-dev/masugata/internal/approval"
)

const (
	maxMain    = 6  // arguments in the opening sentence
	maxShort   = 40 // bytes of a value that shares a line
	maxNarrow  = 14 // bytes of a value that takes half of a phone's width
	maxColumns = 4  // that a phone can show
)

// A value is one argument.
type value struct {
	approval.Arg
	Spans []span
}

func newValue(p *approval.Prompt, arg approval.Arg) value {
	return value{arg, reveal(arg.Text, p.Findings.Copied[arg.Path]).spans()}
}

func isLong(arg approval.Arg) bool {
	return len(arg.Text) > maxShort || strings.Contains(arg.Text, "\n") || arg.File != nil
}

// Long reports whether v needs lines of its own.
func (v value) Long() bool { return isLong(v.Arg) }

var likeLiteral = regexp.MustCompile(`^(-?[\d.]+([eE][-+]?\d+)?|true|false|null|\[\]|\{\})$`)

// Quoted reports whether v is a text that could be taken for a number or the like.
func (v value) Quoted() bool { return !v.Literal && likeLiteral.MatchString(v.Text) }

// mainValues returns the first few arguments that are short, and in no list.
func mainValues(p *approval.Prompt) (values []value) {
	for _, arg := range p.Args {
		if len(values) < maxMain && !isLong(arg) && itemOf(arg).list == "" {
			values = append(values, newValue(p, arg))
		}
	}
	return values
}

// A group is a list as a table, or else some neighbouring arguments by name.
type group struct {
	Values []value

	List    string
	Columns []string // a list of plain values has one, with no name
	Rows    []listRow
}

// A listRow has a cell for each column, which is nil if the item lacks that field.
type listRow struct {
	Number int
	Cells  []*value
}

// An item is the place of an argument in its outermost list.
type item struct {
	list   string
	number int
	field  string
}

var itemPath = regexp.MustCompile(`(?s)^(.+?)\[#?(\d+)\]\.?(.*)$`)

func itemOf(arg approval.Arg) item {
	m := itemPath.FindStringSubmatch(arg.Path)
	if m == nil {
		return item{}
	}
	index, _ := strconv.Atoi(m[2])
	return item{m[1], index + 1, m[3]}
}

func groups(p *approval.Prompt) (out []group) {
	for _, arg := range p.Args {
		list := itemOf(arg).list
		if len(out) == 0 || out[len(out)-1].List != list {
			out = append(out, group{List: list})
		}
		g := &out[len(out)-1]
		g.Values = append(g.Values, newValue(p, arg))
	}
	for i := range out {
		if out[i].List != "" {
			out[i].tabulate()
		}
	}
	return out
}

// tabulate lays a list out in rows, unless its items have too many fields for that.
func (g *group) tabulate() {
	var columns []string
	for _, v := range g.Values {
		if field := itemOf(v.Arg).field; !slices.Contains(columns, field) {
			columns = append(columns, field)
		}
		if len(columns) > maxColumns {
			return
		}
	}
	g.Columns = columns
	for i, v := range g.Values {
		at := itemOf(v.Arg)
		column, last := slices.Index(columns, at.field), len(g.Rows)-1
		if last < 0 || g.Rows[last].Number != at.number || g.Rows[last].Cells[column] != nil {
			g.Rows = append(g.Rows, listRow{at.number, make([]*value, len(columns))})
		}
		g.Rows[len(g.Rows)-1].Cells[column] = &g.Values[i]
	}
}

// Narrow reports whether g is a list of ids or the like, several of which fit side by side.
func (g group) Narrow() bool {
	return slices.Equal(g.Columns, []string{""}) && !slices.ContainsFunc(g.Values, func(v value) bool { return v.Long() || len(v.Text) > maxNarrow })
}
