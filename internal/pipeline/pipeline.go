// Package pipeline takes one call from its rate limit to its audit record. It
// knows no transport: an [Invocation] goes in, and an [Outcome] comes out.
// Start reading at call.go.
package pipeline

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/buffer"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/quota"
	"github.com/masugata-dev/masugata/internal/seal"
	"github.com/masugata-dev/masugata/internal/state"
)

// A Pipeline holds what all the calls of one server share. Set every field
// before the first call. It is then safe for concurrent use.
type Pipeline struct {
	Server string // its name
	Config *config.Config
	// Asks says that some endpoint needs approval. If none does, no provenance is kept.
	Asks bool

	Store   state.Store
	Desk    *approval.Desk
	Audit   *audit.Log
	Hasher  *audit.Hasher
	Cursors *seal.Box
	Dialogs *seal.Box
	Links   *download.Links
	Log     *slog.Logger
	Now     func() time.Time

	Accounts Accounts

	// Protected and DataDir go into each permit.
	Protected []string
	DataDir   string

	slots        quota.Pool[slot]
	outageLogged atomic.Int64 // in which second
}

// An Invocation is one proposed call.
type Invocation struct {
	Caller *identity.Caller
	// Endpoint is nil for a request that runs none of the author's code, such as
	// a list. That is only charged, and recorded if it is refused.
	Endpoint *catalog.Endpoint
	// Arguments are JSON, as it was sent. They are not used once Invoke has returned.
	Arguments []byte
	// Parent is the id of the call that makes this one, if any.
	Parent string

	// Person and Page are the ways to ask. With neither, a call that needs approval is refused.
	Person Person
	Page   Page
	// Respondent is the way to put the endpoint's own questions. Without it, the model gets them.
	Respondent Respondent
	// Answer is set when the invocation repeats one whose outcome was a question.
	Answer Answer
	// Watcher, if set, is told the call's progress.
	Watcher Watcher
	// Sink is set when the caller opens the link of a download. It takes the file, and the outcome has no value.
	Sink download.Sink

	// Refusal, if set, is why the sender has refused the request already. It is
	// charged and recorded like any other, with Name as the tool that it asked for.
	Refusal *Refusal
	Name    string

	batch string // see InvokeAll
}

// A Watcher is told how far a call is. A total of 0 is unknown.
type Watcher interface {
	Progress(done, total int, message string)
}

// An Outcome has one of Value, Refusal and Question; or none, if the invocation
// has no endpoint and is allowed.
type Outcome struct {
	Value    *Value
	Refusal  *Refusal
	Question *Question
	// Labels say what the outcome hands to the caller, whose exposure has it already.
	Labels Labels

	// These are as in the call's audit record.
	Call, Decision, Rule, Ending string
}

// A Value is a result that is checked, marked, cleaned and within its limit.
type Value struct {
	JSON        []byte
	Attachments []Attachment

	buffer *buffer.Buffer
}

// Free recycles the memory of JSON, which may not be used afterwards. Calling it is optional.
func (v *Value) Free() { v.buffer.Free() }

// Empty reports whether JSON is the output of struct{}.
func (v *Value) Empty() bool { return string(v.JSON) == "{}" }

// Invoke is the one path of every request. It waits for a person where it can,
// and otherwise returns the question.
//
// Each answer starts a new attempt, since the caller's rights and the plan may
// have changed while the person read. A question is asked once and then held at
// most once, so there are at most three, and one more for each of the tool's own.
func (p *Pipeline) Invoke(ctx context.Context, in Invocation) Outcome {
	for {
		outcome := p.newCall(in).attempt(ctx)
		q := outcome.Question
		if q == nil || !q.hold && !in.client().Waits {
			return outcome
		}
		if q.Name != "" {
			in.Answer, in.Refusal = waitForInput(ctx, in, q)
		} else {
			in.Answer, in.Refusal = p.wait(ctx, in, q)
		}
		in.Answer.Dialog = q.Dialog
	}
}
