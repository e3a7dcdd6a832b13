package safejson

import "fmt"

// MaxValues bounds the values in one file or answer. Once it is decoded, a value
// of two bytes can take a hundred times as much memory.
const MaxValues = 1_000_000

// The errors for JSON that is past a limit.
var (
	ErrTooMany = fmt.Errorf("more than the limit of %d JSON values", MaxValues)
	ErrTooDeep = fmt.Errorf("JSON is nested deeper than the limit of %d levels", MaxDepth)
)

// A Counter measures JSON without decoding it, so that what is too costly can
// be refused first. The text may come in pieces, and need not be valid.
type Counter struct {
	// Comments says that the text may have // and /* */ comments.
	Comments bool

	Values  int // elements and members
	Deepest int

	blanks      int // bytes of white space between tokens
	indentation int // bytes that indenting would add
	depth       int
	in          place
	previous    byte
}

// A place is the kind of text that a Counter is in.
type place int

const (
	inStructure place = iota
	inString
	inLineComment
	inBlockComment
)

// Count measures a whole text.
func Count(text []byte) Counter {
	var c Counter
	c.Add(text)
	return c
}

// Add measures the next piece of the text.
func (c *Counter) Add(text []byte) {
	for _, b := range text {
		previous := c.previous
		c.previous = b
		switch {
		case c.in == inBlockComment:
			if previous == '*' && b == '/' {
				c.enter(inStructure)
			}
		case b == '\n': // no string goes on, so a stray quote cannot hide the next line
			c.blanks++
			c.enter(inStructure)
		case c.in == inString && previous == '\\':
			c.enter(inString)
		case c.in == inString && b == '"':
			c.enter(inStructure)
		case c.in != inStructure:
		case c.Comments && previous == '/' && b == '/':
			c.enter(inLineComment)
		case c.Comments && previous == '/' && b == '*':
			c.enter(inBlockComment)
		default:
			c.addStructure(b)
		}
	}
}

// enter also forgets the last byte, which cannot be the first of another pair.
func (c *Counter) enter(p place) {
	c.in = p
	c.previous = 0
}

func (c *Counter) addStructure(b byte) {
	switch b {
	case '"':
		c.enter(inString)
	case ' ', '\t', '\r':
		c.blanks++
	case '[', '{':
		c.depth++
		c.Deepest = max(c.Deepest, c.depth)
		fallthrough
	case ',':
		c.Values++
		c.indentation += c.depth * len(indent)
	case ']', '}':
		c.depth--
		c.indentation += c.depth * len(indent)
	}
}
