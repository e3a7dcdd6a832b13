// Package catalog holds what a server offers: its endpoints, the checks that
// they must pass, and the operator's policy over them. It runs none of them.
package catalog

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/yosida95/uritemplate/v3"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/question"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Kind says how a client reaches an endpoint.
type Kind string

// The kinds.
const (
	Tool     Kind = "tool"
	Resource Kind = "resource"
	Prompt   Kind = "prompt"
)

// A Spec is what the author declares. Package framework documents the fields.
type Spec struct {
	Kind                     Kind
	Name, Title, Description string
	URI                      string // of a resource
	Text                     string // of a prompt
	File                     string // of a tool that is a download: the name that it is saved as

	Effect               effect.Effect
	Scopes               []string
	Destinations         []string
	Additive, Idempotent bool
	Group                string
	Attaches             []string
	Asks                 []*question.Question

	// The opt-outs, by their reasons.
	ScopeOnly, AnyDestination, Public, LastingGrant string
	TrustedURLs                                     map[string]string

	Rate      config.Rate
	Timeout   time.Duration
	MaxResult int
}

// Code is what stands behind an endpoint: Go types and functions, or a schema
// and a handler.
type Code struct {
	InputSchema jsontext.Value
	Output      *schema.Output
	// Decode checks the arguments as they were sent.
	Decode func(sent []byte) (Arguments, []schema.FieldError)

	// OpenField is the path of an argument that can hold free text, if there is one.
	OpenField string

	// These say which steps run code of the author's.
	Validates, Authorizes, Prepares bool

	OptOuts  []string // each as "what: why"
	Problems []string // each as "what; fix: how"
}

// Arguments are a call's checked input, joined to the functions that take it.
type Arguments interface {
	Leaves() iter.Seq[schema.Leaf]
	Authorize(context.Context, *identity.Caller) error
	Prepare(context.Context, *identity.Caller) (Plan, error)
}

// A Plan is a call that is ready to run.
type Plan struct {
	To               []string
	Summary, Preview string
	Changes          int
	Run              func(context.Context) (Output, error)
}

// An Output appends what a call returned, as [schema.Output.Encode] does.
type Output func(dst []byte, c sanitize.Cleaner, limit int) (json []byte, untrusted bool, err error)

// An Endpoint is a tool, resource or prompt. It never changes once it is in a [Catalog].
type Endpoint struct {
	Spec
	Code
	Allowed    destination.List     // where it may go
	Trusted    destination.Prefixes // of TrustedURLs
	Definition jsontext.Value       // its entry in a list

	// The operator sets these.
	PageOnly, NoGrant bool
	Waivers           map[string]Waiver // by client

	template *uritemplate.Template // of a resource
}

// A Waiver lets one client call an endpoint without approval.
type Waiver struct {
	PerDay int
	To     destination.List
	Reason string
}

// Label names e in limits, in the config and in the audit log.
func (e *Endpoint) Label() string { return label(e.Kind, e.Name) }

func label(kind Kind, name string) string {
	if kind == Tool {
		return name
	}
	return string(kind) + ":" + name
}

// IsTemplate reports whether e is a resource whose URI has variables.
func (e *Endpoint) IsTemplate() bool { return e.template != nil && len(e.template.Varnames()) > 0 }

// ReturnsUntrusted reports whether a result of e can hold a stranger's text.
func (e *Endpoint) ReturnsUntrusted() bool {
	return e.Output.Untrusted() || len(e.Attaches) > 0 || e.Effect == effect.Fetch
}

// VisibleTo reports whether someone with these sorted scopes may see and call e.
func (e *Endpoint) VisibleTo(scopes []string) bool {
	for _, scope := range e.Scopes {
		if _, held := slices.BinarySearch(scopes, scope); !held {
			return false
		}
	}
	return true
}

// Grantable returns what a grant must cover to allow e, or "" if none can.
func (e *Endpoint) Grantable() string {
	switch {
	case e.NoGrant || e.Effect != effect.Write && e.Effect != effect.Fetch:
		return ""
	case e.Group != "":
		return "the " + e.Group + " tools"
	}
	return e.Name
}

// Scopes returns every scope that endpoints name, sorted.
func Scopes(endpoints []*Endpoint) []string {
	var scopes []string
	for _, e := range endpoints {
		scopes = append(scopes, e.Scopes...)
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}
