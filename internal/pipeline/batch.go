package pipeline

import (
	"cmp"
	"context"
	"strings"
)

// InvokeAll is [Pipeline.Invoke] for calls of one caller that are made together.
// Those that need a person become one question: a form if they all fit in one, and
// otherwise a table on the page, where each has its own yes or no.
//
// The way to the person, and any Answer, are those of the first call. If the client
// cannot wait, each call that waits has that one question as its outcome. Repeat
// just those, with the answer.
func (p *Pipeline) InvokeAll(ctx context.Context, calls []Invocation) []Outcome {
	outcomes := make([]Outcome, len(calls))
	if len(calls) == 0 {
		return outcomes
	}
	lead := calls[0]
	batch := lead.Answer.ID
	if batch == "" {
		batch = p.Desk.NewID(lead.Caller.Key(), lead.Caller.Tenant)
	}
	open := make([]int, len(calls))
	for i := range open {
		open[i] = i
	}
	for {
		var waiting []int
		var questions []*Question
		for _, i := range open {
			in := calls[i]
			in.batch, in.Person, in.Page, in.Answer, in.Refusal = batch, lead.Person, lead.Page, lead.Answer, lead.Refusal
			outcomes[i] = p.newCall(in).attempt(ctx)
			if q := outcomes[i].Question; q != nil {
				waiting, questions = append(waiting, i), append(questions, q)
			}
		}
		if len(waiting) == 0 {
			return outcomes
		}
		open = waiting

		q, refusal := p.askTogether(ctx, lead, batch, questions)
		switch {
		case refusal != nil:
			lead.Answer.ID, lead.Refusal = batch, refusal // the next attempt records it
		case q.hold || lead.client().Waits:
			lead.Answer, lead.Refusal = p.wait(ctx, lead, q)
		default:
			for _, i := range waiting {
				outcomes[i].Question = q
			}
			return outcomes
		}
	}
}

func (p *Pipeline) askTogether(ctx context.Context, lead Invocation, batch string, questions []*Question) (*Question, *Refusal) {
	var texts []string
	obstacle := "this client's form cannot show these calls together. Fewer at a time may fit"
	for _, q := range questions {
		if q.Text == "" {
			return p.link(ctx, lead, batch, cmp.Or(q.obstacle, obstacle))
		}
		texts = append(texts, q.Text)
	}
	text := strings.Join(texts, "\n")
	if !p.room(lead.client()).Holds(text) {
		return p.link(ctx, lead, batch, obstacle)
	}
	if err := p.Desk.ShowInForm(ctx, lead.Caller.Key(), batch); err != nil {
		return nil, unavailable(err)
	}
	return &Question{ID: batch, Text: text, Calls: len(questions), Timeout: p.Desk.Expires}, nil
}
