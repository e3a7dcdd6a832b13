package framework

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
)

// A Resource is data that a client reads by its URI. It passes the same guards
// as a Read [Tool], whose fields of the same names say more. Its contents are
// Out as JSON, and then whatever Run attached.
type Resource[In, Out any] struct {
	Name, Title, Description string

	// URI is fixed, as "helpdesk://queues", or a template with one variable for
	// each field of In, as "helpdesk://tickets/{id}". A value arrives decoded:
	// unless its rules forbid that, it may hold "../".
	URI string

	Scopes    []string
	Authorize func(context.Context, Caller, In) error
	ScopeOnly string
	Run       func(context.Context, Caller, In) (Out, error)

	// Complete, if set, suggests values for the variables of URI.
	Complete *Completion

	Public    string
	Attaches  []string
	Asks      Questions
	Rate      Rate
	Timeout   time.Duration
	MaxResult int
}

// AddResource registers a resource. Its problems, if any, are reported when the server starts.
func AddResource[In, Out any](s *Server, r Resource[In, Out]) {
	t := &Tool[In, Out]{
		Name: r.Name, Title: r.Title, Description: r.Description, Effect: Read,
		Scopes: r.Scopes, Authorize: r.Authorize, ScopeOnly: r.ScopeOnly, Run: r.Run,
		Public: r.Public, Attaches: r.Attaches, Asks: r.Asks, Rate: r.Rate, Timeout: r.Timeout, MaxResult: r.MaxResult,
	}
	spec := t.spec(catalog.Resource)
	spec.URI = r.URI
	s.add(spec, t.code())
	addCompletion(s, catalog.Resource, t, r.Complete)
}
