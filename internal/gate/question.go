package gate

import (
	"context"
	stdjson "encoding/json"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/pipeline"
)

// This file frames a tool's own questions. For a tool that has any, a
// requestState is the id of its approval, if any, a dot, and the sealed dialog.

// Fill implements pipeline.Respondent.
func (r *Request) Fill(ctx context.Context, q *pipeline.Question) (pipeline.Input, *pipeline.Refusal) {
	var answer *Answer
	r.wait(ctx, q.Timeout, func(ctx context.Context) { answer = r.elicit(ctx, ownForm(q)) })
	return answer.input(), r.afterWait(ctx)
}

func ownForm(q *pipeline.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: q.Text, RequestedSchema: stdjson.RawMessage(q.Fields)}
}

func (a *Answer) input() pipeline.Input {
	switch {
	case a.Action != mcp.ElicitationResponseActionAccept:
		return pipeline.Input{Declined: a.Action == mcp.ElicitationResponseActionDecline}
	case a.Content == nil:
		return pipeline.Input{Content: []byte("{}")}
	}
	return pipeline.Input{Content: a.Content}
}

// inputRequired frames q, which is an approval or a tool's own question, as a result.
func (r *Request) inputRequired(q *pipeline.Question) []byte {
	key, params, state := AnswerKey, r.elicitation(q), q.ID
	if q.Name != "" {
		key, params = q.Name, ownForm(q)
	}
	if q.Dialog != "" {
		state += "." + q.Dialog
	}
	return marshal(mcp.NewInputRequiredResult(mcp.InputRequests{key: mcp.NewElicitationInputRequest(params)}, state))
}

// addDialog lets the endpoint of in ask, and gives it what r says of earlier questions.
// A response that cannot be read is left out, so its question is put again.
func (r *Request) addDialog(in *pipeline.Invocation) {
	if in.Endpoint == nil || len(in.Endpoint.Asks) == 0 {
		return
	}
	in.Respondent = r
	in.Answer.ID, in.Answer.Dialog, _ = strings.Cut(r.State, ".")
	var responses map[string]jsontext.Value
	if !r.Modern() || json.Unmarshal(r.responses, &responses) != nil {
		return
	}
	in.Answer.Inputs = map[string]pipeline.Input{}
	for _, q := range in.Endpoint.Asks {
		var answer Answer
		if json.Unmarshal(responses[q.Name], &answer) == nil {
			in.Answer.Inputs[q.Name] = answer.input()
		}
	}
}
