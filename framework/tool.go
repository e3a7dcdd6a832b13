package framework

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/catalog"
)

// An Effect says what a tool does. The tool's annotations, its default rate,
// whether a person approves it and what guarded handles allow it all follow.
// In doubt, or when it depends on the arguments, take the stronger one.
type Effect string

// The effects.
const (
	// Read looks at our own system. It needs no approval.
	Read Effect = "read"
	// Draft adds something that is inert until a later step. It needs no approval.
	Draft Effect = "draft"
	// Write changes our system, short of deleting. A person
	// approves each call, or grants the tool for a while.
	Write Effect = "write"
	// Destroy deletes for good, or moves money. A person approves each call.
	Destroy Effect = "destroy"
	// Fetch reads from a place that the caller names; a URL can carry data
	// out. A person approves each call, or grants one host for a while.
	Fetch Effect = "fetch"
	// Send lets data reach other people. A person approves each call.
	Send Effect = "send"
)

// A Tool is something that a model may propose to call. In and Out are structs
// whose tags give the published schemas and the checks: see docs/types.md.
type Tool[In, Out any] struct {
	// Name has at most 40 letters, digits, '_' and '-'.
	Name string
	// Title is a name for people. It is optional.
	Title string
	// Description tells the model what the tool does, in at most 1,024 characters.
	Description string
	Effect      Effect

	// Scopes must all be held by the caller. Others do not see the tool listed.
	Scopes []string
	// Authorize decides whether this caller may make this call. Return
	// ErrNotFound for a record that is someone else's. It runs on every call,
	// with the powers of Read, and again when an approved call runs.
	Authorize func(context.Context, Caller, In) error
	// ScopeOnly, in place of Authorize, says why the scopes are enough.
	ScopeOnly string

	// Run does the work of a Read, Draft or Write tool.
	Run func(context.Context, Caller, In) (Out, error)
	// Prepare takes the place of Run in a Fetch, Destroy or Send tool, and may
	// in a Write tool. It loads what the call needs, with the powers of Read,
	// and returns the plan that a person is shown. It runs again after they
	// approve; if the plan then differs, nothing runs.
	Prepare func(context.Context, Caller, In) (Plan[Out], error)

	// Destinations lists where a Fetch or Send tool may go: "ann@example.com",
	// "@example.com", the hosts "example.com" and "*.example.com", or "#name".
	// The operator's config can replace the list.
	Destinations []string
	// AnyDestination, in place of Destinations, says why no list can be given.
	AnyDestination string

	// TrustedURLs gives URL prefixes within a Fetch tool's destinations, each with
	// the reason why no stranger can read the requests for it. A plan whose To has
	// only such URLs, whole and with no query, needs no question.
	TrustedURLs map[string]string
	// LastingGrant says why a grant for this Write tool may outlive new untrusted
	// text, as for routine triage. Every argument must be an enum, a number, a date
	// or an id. Never use it for a change of who can see something.
	LastingGrant string

	// Public says why the output is not private data, if it is not.
	Public string
	// Additive declares that a Write tool only adds, and overwrites nothing.
	Additive bool
	// Idempotent declares that repeating a call changes nothing more.
	Idempotent bool
	// Group names a set of Write tools that a person may grant together.
	Group string
	// Attaches lists the media types that Run may pass to Attach.
	Attaches []string
	// Asks lists the questions that the tool may ask its user.
	Asks Questions

	// Rate limits each caller. The default, in calls a minute, is 120 for
	// Read, 30 for Draft, Write and Fetch, and 10 for Destroy and Send.
	Rate Rate
	// Timeout bounds each of Validate, Authorize, Prepare and Run. The default is 30 seconds.
	Timeout time.Duration
	// MaxResult caps the output's JSON in bytes. The default is 32 KiB.
	MaxResult int
}

// A Plan is a call that is ready to run. Run must use only what Prepare
// loaded, so that what happens is what the person saw.
type Plan[Out any] struct {
	// To says where a Fetch or Send goes: mail addresses, hosts, URLs or #names.
	To []string
	// Summary says in one sentence what will happen. The person reads it first.
	Summary string
	// Changes is how many things the call changes, which a grant's budget counts.
	// The default is the length of the longest list in the arguments, or 1. Set it
	// in a tool that selects by a filter.
	Changes int
	// Preview is what the person needs besides the arguments: the message that
	// will go out, a diff, the record that will be deleted.
	Preview string
	// Run acts, with the powers of the tool's effect.
	Run func(context.Context) (Out, error)
}

// A Rate allows Calls at once, and refills evenly over Per.
type Rate struct {
	Calls int
	Per   time.Duration
}

// Add registers a tool. Its problems, if any, are reported when the server starts.
func Add[In, Out any](s *Server, t Tool[In, Out]) {
	s.add(t.spec(catalog.Tool), t.code())
}
