package framework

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

// ErrNotFound answers for a record that is missing, and just the same for one
// that is someone else's. What it is wrapped in does not reach the model.
var ErrNotFound = errors.New("not found")

// Errorf returns an error whose text reaches the model; any other error
// becomes a fixed sentence with the call's id, and goes only to the log.
//
// The format must be an untyped constant. Numbers, decimal amounts, booleans and times
// are printed as they are. Other arguments are marked as untrusted. An argument that is an
// error is printed only in the log.
func Errorf(format constant, args ...any) error {
	return &worded{string(format), args, fmt.Errorf(string(format), args...)}
}

// A constant is text that was written in the source. No other package can name
// the type, so only an untyped constant converts to it.
type constant string

type worded struct {
	format string
	args   []any
	full   error
}

func (w *worded) Error() string { return w.full.Error() }
func (w *worded) Unwrap() error { return w.full }

// wraps reports whether w holds something that only the log gets.
func (w *worded) wraps() bool {
	return slices.ContainsFunc(w.args, func(arg any) bool { _, ok := arg.(error); return ok })
}

// NotDone marks an error from the Run of a changing tool as one after which
// nothing has changed. Without it, the model is told that the action may have
// happened. NotDone(nil) is nil.
func NotDone(err error) error {
	if err == nil {
		return nil
	}
	return notDone{err}
}

type notDone struct{ error }

func (n notDone) Unwrap() error { return n.error }

const maxDetail = 2 << 10 // bytes of one untrusted argument in a message

// word formats a message for the model, and reports whether it holds untrusted text.
func word(cleaner sanitize.Cleaner, format string, args []any) (text string, untrusted bool) {
	shown := make([]any, len(args))
	for i, arg := range args {
		var ok bool
		if shown[i], ok = plain(arg); !ok {
			shown[i] = detail{arg, cleaner, &untrusted}
		}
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

// verbatim is the text that was judged. With %#v or %d, its value would print its fields.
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
	if _, ok := d.arg.(error); ok {
		_, _ = io.WriteString(f, d.Error())
		return
	}
	if b, ok := d.arg.([]byte); ok {
		d.arg = string(b)
	}
	*d.untrusted = true
	_, _ = f.Write(schema.AppendUntrusted(nil, "message detail", fmt.Sprint(d.arg), d.cleaner, maxDetail))
}
