package framework

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Cursor is a paging position that the model can hand back but can neither
// read nor forge. It opens only for the caller, tenant and tool that it was
// made for. Use it in an input and an output with `json:",omitzero"`.
type Cursor string

// A field of this type needs no tags.
func init() { schema.Declare[Cursor](schema.Rules{Validate: "max=1024", From: "server"}) }

// NewCursor seals position, which must encode to at most 500 bytes of JSON.
func NewCursor[T any](ctx context.Context, position T) (Cursor, error) {
	plain, err := json.Marshal(position)
	if err != nil {
		return "", err
	}
	sealed, err := pipeline.SealCursor(ctx, plain)
	return Cursor(sealed), err
}

// OpenCursor returns the position in cursor, or the zero T if cursor is empty.
// Its error is worded for the model.
func OpenCursor[T any](ctx context.Context, cursor Cursor) (position T, err error) {
	plain, err := pipeline.OpenCursor(ctx, string(cursor))
	if len(plain) > 0 && json.Unmarshal(plain, &position) != nil {
		return position, pipeline.ErrBadCursor
	}
	return position, err
}
