package framework

import "github.com/masugata-dev/masugata/internal/pipeline"

// ErrNotFound answers for a record that is missing, and just the same for one
// that is someone else's. What it is wrapped in does not reach the model.
var ErrNotFound = pipeline.ErrNotFound

// Errorf returns an error whose text reaches the model; any other error
// becomes a fixed sentence with the call's id, and goes only to the log.
//
// The format must be an untyped constant. Numbers, decimal amounts, booleans and
// times are printed as they are. Other arguments are marked as untrusted. An
// argument that is an error is printed only in the log.
func Errorf(format constant, args ...any) error {
	return pipeline.NewMessage(string(format), args)
}

// A constant is text that was written in the source. No other package can name
// the type, so only an untyped constant converts to it.
type constant string

// NotDone marks an error from the Run of a changing tool as one after which
// nothing has changed. Without it, the model is told that the action may have
// happened. NotDone(nil) is nil.
func NotDone(err error) error {
	if err == nil {
		return nil
	}
	return pipeline.NotDone{Err: err}
}
