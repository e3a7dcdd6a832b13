package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Request is the pipeline's way to the person behind it. From protocol
// 2026-07-28 on, a question is the reply, and the client repeats the request
// with the answer. Before that, the gate asks while the request stays open.

// Ask implements pipeline.Person.
func (r *Request) Ask(ctx context.Context, q *pipeline.Question) (approval.Choice, *pipeline.Refusal) {
	r.wait(ctx, q.Timeout, func(ctx context.Context) { r.Answer = r.elicit(ctx, r.elicitation(q)) })
	return r.Answer.choice(), r.afterWait(ctx)
}

// Hold implements pipeline.Person.
func (r *Request) Hold(ctx context.Context, limit time.Duration, wait func(context.Context)) *pipeline.Refusal {
	r.wait(ctx, limit, wait)
	return r.afterWait(ctx)
}

// wait ends the context of f at the limit, or when the client or the server leaves.
func (r *Request) wait(ctx context.Context, limit time.Duration, f func(context.Context)) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(r.leaving, cancel)()
	f(limited)
	r.waited = true
	if ctx.Err() != nil {
		r.refuse(NewFault(pipeline.CodeCancelled, mcp.REQUEST_INTERRUPTED, "The request ended while it waited for a person."))
	}
	if r.gate.Stopping() { // the person has not said no, and a link to the page is about to die
		r.refuse(stopping())
	}
}

// afterWait returns why the request may not go on, if there is a reason.
func (r *Request) afterWait(ctx context.Context) *pipeline.Refusal {
	if r.Fault == nil && r.recheck != nil {
		r.Fault = r.recheck(ctx)
	}
	return r.refusal()
}

// A form is the schema of the two boxes that a person can tick.
type form struct {
	Type       string   `json:"type"`
	Required   []string `json:"required"`
	Properties struct {
		Approve box  `json:"approve"`
		Grant   *box `json:"grant,omitempty"`
	} `json:"properties"`
}

type box struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Default     bool   `json:"default"` // without it, some clients preselect yes
}

// elicitation frames q for the client.
func (r *Request) elicitation(q *pipeline.Question) mcp.ElicitationParams {
	if q.URL != "" {
		link := mcp.ElicitationParams{Mode: mcp.ElicitationModeURL, URL: q.URL, Message: q.Text}
		if !r.Modern() || r.clientName == codex {
			link.ElicitationID = q.ID
		}
		return link
	}
	schema := form{Type: "object", Required: []string{"approve"}}
	schema.Properties.Approve = box{Type: "boolean", Title: "Approve this call"}
	if q.Calls > 1 {
		schema.Properties.Approve.Title = fmt.Sprintf("Approve these %d calls", q.Calls)
	}
	if q.Offer != "" {
		schema.Properties.Grant = &box{Type: "boolean", Title: q.Offer, Description: q.Terms}
	}
	return mcp.ElicitationParams{Message: q.Text, RequestedSchema: schema}
}

// An Answer is the result of an elicitation.
type Answer struct {
	Action  mcp.ElicitationResponseAction `json:"action"`
	Content jsontext.Value                `json:"content"`
}

// choice reads what the client says the person chose. Some clients accept a
// form by themselves, so accepting is not enough: the field must be set.
func (a *Answer) choice() approval.Choice {
	if a == nil {
		return approval.NoAnswer
	}
	var ticked struct {
		Approve bool `json:"approve"`
		Grant   bool `json:"grant"`
	}
	switch {
	case a.Action == mcp.ElicitationResponseActionDecline:
		return approval.Decline
	case a.Action != mcp.ElicitationResponseActionAccept:
		return approval.NoAnswer
	case json.Unmarshal(a.Content, &ticked) != nil || !ticked.Approve:
		return ""
	case ticked.Grant:
		return approval.ApproveAndGrant
	}
	return approval.Approve
}

// elicit asks a client from before 2026. No answer in time counts as a cancel.
func (r *Request) elicit(ctx context.Context, params mcp.ElicitationParams) *Answer {
	g, id := r.gate, rand.Text()
	key := r.exchange([]byte(`"` + id + `"`))
	answered := make(chan *Answer, 1)
	g.mu.Lock()
	g.questions[key] = answered
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.questions, key)
	}()

	if send(r, id, mcp.MethodElicitationCreate, params) == nil {
		select {
		case answer := <-answered:
			if answer != nil {
				return answer
			}
		case <-ctx.Done():
			_ = send(r, "", mcp.MethodNotificationCancelled, map[string]string{"requestId": id}) // lets the client close its prompt
		}
	}
	return &Answer{Action: mcp.ElicitationResponseActionCancel}
}
