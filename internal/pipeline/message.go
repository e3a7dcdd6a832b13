package pipeline

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// ErrNotFound is the error of the author's code for what is missing, or someone else's.
var ErrNotFound = errors.New("not found")

// NotDone wraps an error after which nothing has changed.
type NotDone struct{ Err error }

func (n NotDone) Error() string { return n.Err.Error() }
func (n NotDone) Unwrap() error { return n.Err }

// A Message is an error that the author worded for the model. Its format counts
// as the server's own words, and each argument that can hold prose as a stranger's.
type Message struct {
	format string
	args   []any
	full   error // for the log
}

// NewMessage returns the message with this format, which must be a constant.
func NewMessage(format string, args []any) *Message {
	return &Message{format, args, fmt.Errorf(format, args...)}
}

func (m *Message) Error() string { return m.full.Error() }
func (m *Message) Unwrap() error { return m.full }

// wraps reports whether m holds something that only the log gets.
func (m *Message) wraps() bool {
	return slices.ContainsFunc(m.args, func(arg any) bool {
		_, isError := arg.(error)
		return isError
	})
}

// Blocks is an argument of a message that holds several texts.
type Blocks []string

const maxDetail = 2 << 10 // bytes of one untrusted argument in a message

// formatMessage returns a message for the model, and whether it holds untrusted text.
func formatMessage(cleaner sanitize.Cleaner, format string, args []any) (text string, untrusted bool) {
	shown := make([]any, len(args))
	for i, arg := range args {
		value, ok := plain(arg)
		if !ok {
			value = detail{arg, cleaner, &untrusted}
		}
		shown[i] = value
	}
	// Errorf, not Sprintf, so that %w is a known verb.
	text, _ = cleaner.Clean(fmt.Errorf(format, shown...).Error(), false)
	return text, untrusted
}

var isNumber = regexp.MustCompile(`^-?[0-9]{1,20}(\.[0-9]{1,18})?$`).MatchString

// plain returns what to print for arg, if it cannot carry prose.
func plain(arg any) (shown any, ok bool) {
	switch arg := arg.(type) {
	case time.Time:
		return verbatim(arg.Format(time.RFC3339)), true
	case time.Duration:
		return arg, true
	case error, fmt.Formatter:
		return nil, false
	case fmt.Stringer: // such as an amount of money
		text := fmt.Sprint(arg)
		return verbatim(text), isNumber(text)
	}
	v := reflect.ValueOf(arg)
	return arg, v.CanInt() || v.CanUint() || v.CanFloat() || v.Kind() == reflect.Bool
}

// verbatim prints as it is, whatever the verb. The value that it was made from
// could print its other fields.
type verbatim string

func (v verbatim) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, string(v)) }

// A detail prints one argument for the model.
type detail struct {
	arg       any
	cleaner   sanitize.Cleaner
	untrusted *bool
}

// Error makes a detail fit for %w.
func (detail) Error() string { return "(details are in the server's log)" }

// Format ignores the verb: %x or %.9s would get a secret past the masking.
func (d detail) Format(f fmt.State, _ rune) {
	var blocks Blocks
	switch arg := d.arg.(type) {
	case error:
		_, _ = io.WriteString(f, d.Error())
		return
	case Blocks:
		blocks = arg
	case []byte:
		blocks = Blocks{string(arg)}
	default:
		blocks = Blocks{fmt.Sprint(arg)}
	}
	*d.untrusted = true
	_, _ = f.Write(schema.AppendUntrusted(nil, "message detail", blocks, d.cleaner, maxDetail))
}
