package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
	// ShowsAll says that it cuts no form, and HTTPSOnly that it shows no other link.
	ShowsAll, HTTPSOnly bool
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

// A Guide is a Page that opens its own tabs, and knows another way for when it cannot.
type Guide interface {
	// Directions returns the command that leads to an offered question from a second
	// terminal, or "" if a tab opened. first is true once for each question.
	Directions(id string) (command string, first bool)
}

// A Question is a form or, if it has a URL, a link to the page.
type Question struct {
	ID, Text, URL string
	// Offer is the grant that a form may give too, in words, and Terms says what ends it.
	Offer, Terms string
	// Calls is how many calls the form of a batch covers.
	Calls   int
	Timeout time.Duration
	// Name and Fields, a schema, are set for a tool's own question, which approves nothing.
	Name   string
	Fields []byte
	// Dialog holds the answers so far, sealed. It must come back in the Answer.
	Dialog string

	hold     bool   // the client is shown nothing, and the call waits for the page
	obstacle string // why a form cannot show this call of a batch
}

// An Answer is the client's word on what the person chose.
type Answer struct {
	ID     string // of the question
	Choice approval.Choice
	// Dialog is that of the question, and Inputs answer the tool's own, by name.
	Dialog string
	Inputs map[string]Input

	held bool // the call has waited for the page
}

func (in *Invocation) client() Client {
	if in.Person == nil {
		return Client{}
	}
	return in.Person.Client()
}

// room returns how much of a form the person would see.
func (p *Pipeline) room(client Client) approval.Room {
	lines := p.Config.FormLines()
	switch {
	case !client.Form || lines == 0:
		return approval.Room{}
	case client.ShowsAll && lines <= approval.OwnRoom.Lines:
		return approval.OwnRoom
	}
	return approval.Room{Lines: lines}
}

// link leads to the question or batch id on the page, in up to three stages: the
// client shows the link if it can, the call is held while the person decides, and
// then it is handed back. obstacle says why it is not in a form.
func (p *Pipeline) link(ctx context.Context, in Invocation, id, obstacle string) (*Question, *Refusal) {
	url, err := "", errors.New("there is no approval page")
	if in.Page != nil {
		url, err = in.Page.Offer(id)
	}
	if err != nil {
		p.Desk.Abandon(ctx, in.Caller.Key(), id)
		refusal := notApproved(approval.RuleNoRoute, obstacle)
		refusal.cause = err
		return nil, refusal
	}
	where, untold := directions(in.Page, id, url)
	client := in.client()
	switch {
	case untold: // few clients show progress, so only the model can tell them
		return nil, &Refusal{Code: CodePending, Text: "Nothing was done yet. This call waits for the user's approval " + where +
			" . Tell them so, then repeat the call with exactly the same arguments: it will wait for their decision."}
	case in.Answer.held || in.Person == nil:
		return nil, &Refusal{Code: CodePending, Text: fmt.Sprintf("Nothing was done yet. This call waits for the user's approval %s . "+
			"Tell them so. Once they have approved it, repeat the call with exactly the same arguments.", where)}
	case client.Link && in.Answer.ID == "" && (!client.HTTPSOnly || strings.HasPrefix(url, "https:")):
		text := fmt.Sprintf("%s asks you to review a call to %s.", p.Server, in.Endpoint.Name)
		return &Question{ID: id, Text: text, URL: url, Timeout: p.Desk.Expires}, nil
	}
	return &Question{ID: id, Text: "Waiting for your approval " + where, URL: url, Timeout: p.Config.Approval.Hold.Duration, hold: true}, nil
}

// directions words where the question is. untold says that the person cannot know of it yet.
func directions(page Page, id, url string) (where string, untold bool) {
	if guide, ok := page.(Guide); ok {
		if command, first := guide.Directions(id); command != "" {
			return "from a second terminal, as no browser tab could open. The command, for the user alone to run, is: " + command, first
		}
	}
	return "at " + url, false
}

// wait returns what the next attempt starts with.
func (p *Pipeline) wait(ctx context.Context, in Invocation, q *Question) (Answer, *Refusal) {
	caller := in.Caller.Key()
	if q.hold {
		refusal := in.Person.Hold(ctx, q.Timeout, func(ctx context.Context) {
			if in.Watcher != nil {
				in.Watcher.Progress(0, 0, q.Text)
			}
			p.Desk.Await(ctx, caller, q.ID)
		})
		return Answer{ID: q.ID, Choice: in.Answer.Choice, held: true}, refusal
	}
	choice, refusal := in.Person.Ask(ctx, q)
	// A question on the page outlives the call, which the model may repeat. A form does not.
	if refusal != nil && q.URL == "" {
		p.Desk.Abandon(context.WithoutCancel(ctx), caller, q.ID)
	}
	return Answer{ID: q.ID, Choice: choice}, refusal
}
