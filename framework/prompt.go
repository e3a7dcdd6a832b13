package framework

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
)

// A Prompt is a request to the model that a person picks in their client. It
// passes the same guards as a Read [Tool], whose fields of the same names say
// more. The fields of In are its arguments.
type Prompt[In, Out any] struct {
	Name, Title, Description string

	// Text is the first message, and must be a constant. Data is never pasted
	// into it: Out follows as JSON, and then whatever Run attached.
	Text string

	Scopes    []string
	Authorize func(context.Context, Caller, In) error
	ScopeOnly string
	Run       func(context.Context, Caller, In) (Out, error)

	// Complete, if set, suggests values for the arguments.
	Complete *Completion

	Public    string
	Attaches  []string
	Asks      Questions
	Rate      Rate
	Timeout   time.Duration
	MaxResult int
}

// AddPrompt registers a prompt. Its problems, if any, are reported when the server starts.
func AddPrompt[In, Out any](s *Server, p Prompt[In, Out]) {
	t := &Tool[In, Out]{
		Name: p.Name, Title: p.Title, Description: p.Description, Effect: Read,
		Scopes: p.Scopes, Authorize: p.Authorize, ScopeOnly: p.ScopeOnly, Run: p.Run,
		Public: p.Public, Attaches: p.Attaches, Asks: p.Asks, Rate: p.Rate, Timeout: p.Timeout, MaxResult: p.MaxResult,
	}
	spec := t.spec(catalog.Prompt)
	spec.Text = p.Text
	s.add(spec, t.code())
	addCompletion(s, catalog.Prompt, t, p.Complete)
}
