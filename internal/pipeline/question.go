package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/question"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// This file has a tool's own questions. One with no answer ends the attempt, and
// the next attempt runs the author's code again, with the answer at hand.

// The codes of refusals over a tool's own question, and the audit log's rule for one that is put.
const (
	CodeUnanswered       = "question_unanswered"
	CodeInvalidAnswer    = "invalid_answer"
	CodeTooManyQuestions = "too_many_questions"
	RuleQuestion         = "question"
)

// Together these keep a sealed dialog within what a request may carry.
const (
	maxQuestions   = 5
	maxAnswerBytes = 4 << 10
)

// A Respondent is a [Person] who can also fill in a tool's own form.
type Respondent interface {
	// Fill shows q and waits for the input. It is called only if the client Waits.
	Fill(ctx context.Context, q *Question) (Input, *Refusal)
}

// An Input is the client's word on a form. With neither field set, it closed the form unanswered.
type Input struct {
	Content  jsontext.Value
	Declined bool
}

var errWaiting = errors.New("the call waits for the user's answer")

// Ask stores the answer to form in dst. If it returns an error, the running step
// has lost its powers, and what the step returns is dropped.
func Ask(ctx context.Context, form question.Form, dst reflect.Value) error {
	powers, err := permit.From(ctx)
	if err != nil {
		return err
	}
	c, ok := powers.Call.(*call)
	if !ok || c.dialog == nil || !slices.Contains(c.Endpoint.Asks, form.Question) {
		return fmt.Errorf("the question %q is not listed in Asks", form.Name)
	}
	if step, _ := ctx.Value(stepKey{}).(step); !c.mayAskIn(step) {
		return fmt.Errorf("the question %q is out of place: ask in Prepare, or in the Run of a Read or Draft before any change", form.Name)
	}

	err = c.answer(form, dst)
	if err == nil {
		return nil
	}
	powers.End()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dialog.stopped == nil {
		c.dialog.waiting, c.dialog.stopped = &form, err
	}
	return err
}

type stepKey struct{}

// inStep lets Ask tell which of the author's functions calls it.
func (c *call) inStep(ctx context.Context, step step) context.Context {
	if c.dialog == nil {
		return ctx
	}
	return context.WithValue(ctx, stepKey{}, step)
}

// mayAskIn allows a question after Authorize, and before any approval or change.
func (c *call) mayAskIn(step step) bool {
	return step == stepPrepare || step == stepRun && !c.Endpoint.Effect.Risky() && !c.HasChanged()
}

// answer checks the answer to form as the arguments were checked, and keeps it.
func (c *call) answer(form question.Form, dst reflect.Value) error {
	if err := form.Check(); err != nil {
		return fmt.Errorf("the question %q: %w", form.Name, err)
	}
	digest := form.Digest()
	content, err := c.contentFor(form, digest)
	if err != nil {
		return err
	}
	if len(content) > maxAnswerBytes {
		return invalidAnswer(schema.FieldError{Path: "answer", Rule: "must have at most 4 KiB"})
	}
	if faults := form.Answer.Decode(content, dst); len(faults) > 0 {
		return invalidAnswer(faults...)
	}
	leaves := slices.Collect(form.Answer.Leaves(dst))
	for i, leaf := range leaves {
		switch {
		case !form.Offers(leaf):
			return invalidAnswer(schema.FieldError{Path: leaf.Path, Rule: "must be one of the choices"})
		case c.cleaner().HasSecret(leaf.Text):
			return invalidAnswer(schema.FieldError{Path: leaf.Path, Rule: "must not hold a secret"})
		case c.Endpoint.Effect != effect.Read && sanitize.HasMarker(leaf.Text):
			return invalidAnswer(schema.FieldError{Path: leaf.Path, Rule: "must not hold a marker of masked or cut text"})
		}
		leaves[i].Path = "answer." + form.Name + "." + leaf.Path
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialog.Answers[digest] = content
	c.dialog.leaves = append(c.dialog.leaves, leaves...)
	return nil
}

// contentFor finds what the person entered in exactly this form.
func (c *call) contentFor(form question.Form, digest string) (jsontext.Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if content, known := c.dialog.Answers[digest]; known {
		return content, nil
	}
	input, given := c.Answer.Inputs[form.Name]
	// A form that has only the author's words is the same in every call, so it needs no state.
	shown := c.dialog.Open == digest || c.Answer.Dialog == "" && form.Empty()
	switch {
	case input.Declined:
		return nil, &Refusal{Code: approval.RuleDeclined, Text: "Nothing was done. The user chose not to answer. Do not try again unless they ask for it."}
	case !given || !shown:
		return nil, errWaiting
	case input.Content == nil:
		return nil, errClosed
	}
	return input.Content, nil
}

var errClosed = errors.New("the client closed the question with no answer")

func invalidAnswer(faults ...schema.FieldError) *Refusal {
	r := invalidArguments(faults)
	r.Code = CodeInvalidAnswer
	r.Text = strings.Replace(r.Text, "The arguments are", "Nothing was done. The user's answer is", 1)
	return r
}

// afterAsking follows each step that can ask. The answers that it got join the
// arguments: they are audited, and an approval shows them and is bound to them.
// If it was stopped, that takes the place of its own error.
func (c *call) afterAsking(ctx context.Context, stepErr error) (Outcome, error) {
	d := c.dialog
	if d == nil {
		return Outcome{}, stepErr
	}
	c.mu.Lock()
	form, stopped, leaves := d.waiting, d.stopped, d.leaves
	d.leaves = nil
	c.mu.Unlock()
	if len(leaves) > 0 {
		c.args = append(c.args, leaves...)
		c.auditArgs = c.hashArgs()
	}
	switch {
	case stopped == nil:
		return Outcome{}, stepErr
	case c.HasChanged():
		return Outcome{}, fmt.Errorf("something was changed while the question %q was asked", form.Name)
	}

	c.ran, c.failedStep = false, ""
	switch {
	case errors.Is(stopped, errClosed):
		return Outcome{}, c.unanswered(form, stopped.Error())
	case !errors.Is(stopped, errWaiting):
		return Outcome{}, stopped
	case c.Answer.ID != "" && c.batch == "": // the approval was for the answer to another form
		c.pipeline.Desk.Abandon(ctx, c.key, c.Answer.ID)
		return Outcome{}, notApproved(approval.RuleChanged, "")
	}
	return c.put(form)
}

// put returns form as the call's outcome, if the person's client can show it whole.
func (c *call) put(form *question.Form) (Outcome, error) {
	room := c.pipeline.room(c.client())
	text, fields, shown := form.Show(c.Endpoint.Name, room, c.cleaner())
	switch {
	case c.Respondent == nil || c.Parent != "" || c.batch != "" || room.Lines == 0:
		return Outcome{}, c.unanswered(form, "no form can be shown for this call")
	case !shown:
		return Outcome{}, c.unanswered(form, "this client's form cannot show the question whole")
	}
	c.mu.Lock()
	c.dialog.Open = form.Digest()
	c.dialog.Asked++
	asked := c.dialog.Asked
	c.mu.Unlock()
	if asked > maxQuestions {
		return Outcome{}, &Refusal{Code: CodeTooManyQuestions, Text: "Nothing was done. One call may ask the user at most 5 questions."}
	}

	c.shownPlan = form.Lines()
	q := &Question{Name: form.Name, Text: text, Fields: fields, Timeout: c.pipeline.Desk.Expires}
	labels := c.labels(!form.Empty(), !form.Empty())
	return Outcome{Question: q, Labels: labels, Decision: audit.DecisionAsked, Rule: RuleQuestion}, c.sealDialog(q)
}

// unanswered hands the question to the model, which can ask in its own words.
func (c *call) unanswered(form *question.Form, why string) *Refusal {
	text := fmt.Sprintf("Nothing was done. The user could not be asked: %s. Ask them yourself, "+
		"then call again with arguments that leave no doubt.\nQuestion: %s\nNeeded: %s", why, form.Text, form.Wants())
	if !form.Empty() {
		text += "\nDetails and choices: " + string(schema.AppendUntrusted(nil, "question", form.Lines(), c.cleaner(), maxErrorText/2))
	}
	return &Refusal{Code: CodeUnanswered, Text: text, labels: c.labels(!form.Empty(), !form.Empty())}
}

// waitForInput returns what the next attempt starts with, as [Pipeline.wait] does for an approval.
func waitForInput(ctx context.Context, in Invocation, q *Question) (Answer, *Refusal) {
	input, refusal := in.Respondent.Fill(ctx, q)
	return Answer{Inputs: map[string]Input{q.Name: input}}, refusal
}
