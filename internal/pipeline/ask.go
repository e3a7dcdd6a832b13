package pipeline

import (
	"context"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
)

// A Person is whoever decides on a call, as reached through their client.
// A refusal from Ask or Hold ends the call: the client has gone, or may no longer call.
type Person interface {
	Client() Client
	// Ask shows q and waits for the choice. It is called only if the client Waits.
	Ask(ctx context.Context, q *Question) (approval.Choice, *Refusal)
	// Hold calls wait, and ends its context early if the client cannot wait on.
	Hold(ctx context.Context, limit time.Duration, wait func(context.Context)) *Refusal
}

// A Client says how a person's client can put a question.
type Client struct {
	Form, Link bool
	// Waits says that it answers while the call stays open. Otherwise it gets the
	// question as the outcome, and repeats the call with the answer.
	Waits bool
}

// A Page is the way to a person that does not go through their client.
type Page interface {
	// Offer returns the URL of an open question, which unlocks nothing.
	Offer(id string) (url string, err error)
	// Index returns the URL at which a person finds their grants.
	Index() (url string, err error)
}

// A Question is a form or, if it has a URL, a link to the page.
type Question struct {
	ID, Text, URL string
	// Offer is the grant that a form may give too, in words, and Revoke says how to end it.
	Offer, Revoke string
	Timeout       time.Duration

	hold bool // the client is shown nothing, and the call waits for the page
}

// An Answer is the client's word on what the person chose.
type Answer struct {
	ID     string // of the question
	Choice approval.Choice

	held bool // the call has waited for the page
}

func (in *Invocation) client() Client {
	if in.Person == nil {
		return Client{}
	}
	return in.Person.Client()
}

// wait returns what the next attempt starts with.
func (p *Pipeline) wait(ctx context.Context, in Invocation, q *Question) (Answer, *Refusal) {
	caller := in.Caller.Key()
	if q.hold {
		refusal := in.Person.Hold(ctx, q.Timeout, func(ctx context.Context) {
			if in.Watcher != nil {
				in.Watcher.Progress(0, 0, "Waiting for your approval at "+q.URL)
			}
			p.Desk.Await(ctx, caller, q.ID)
		})
		return Answer{ID: q.ID, Choice: in.Answer.Choice, held: true}, refusal
	}
	choice, refusal := in.Person.Ask(ctx, q)
	// A question on the page outlives the call, which the model may repeat. A form does not.
	if refusal != nil && q.URL == "" {
		p.Desk.Withdraw(context.WithoutCancel(ctx), caller, q.ID)
	}
	return Answer{ID: q.ID, Choice: choice}, refusal
}
