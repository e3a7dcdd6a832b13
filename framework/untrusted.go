package framework

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/schema"
)

// Untrusted wraps output that someone other than the server's author wrote: a
// string, or a whole struct, list or map. That includes whatever a caller
// stored earlier. The model receives it as
//
//	{"source": "customer email", "untrusted": VALUE}
//
// where the source is the field's from tag, or else its JSON name.
type Untrusted[T any] struct {
	_     schema.Mark
	Value T
}

// Format prints the value, for a mail or a preview. What is made of it is untrusted too.
func (u Untrusted[T]) Format(f fmt.State, verb rune) {
	fmt.Fprintf(f, fmt.FormatString(f, verb), u.Value)
}

// MarshalJSON encodes the value alone, for your own storage. A result is not encoded this way.
func (u Untrusted[T]) MarshalJSON() ([]byte, error) { return json.Marshal(u.Value) }

// UnmarshalJSON decodes into the value, so that a backend's reply can fill an output.
func (u *Untrusted[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &u.Value) }

// Mark wraps v as untrusted.
func Mark[T any](v T) Untrusted[T] { return Untrusted[T]{Value: v} }

// Clean returns text as the model would receive it inside an Untrusted, and is
// for searching and measuring that text: a search over the original would let
// the model guess a masked secret a letter at a time. Output needs no call to it.
func Clean(ctx context.Context, text string) string {
	text, _ = pipeline.Cleaner(ctx).Clean(text, true)
	return text
}
