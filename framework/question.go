package framework

import (
	"context"
	"reflect"

	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/question"
)

// A Question is something that a call may ask its user, such as which of two
// customers they meant. Its answer is input, never consent: see docs/questions.md.
type Question[Answer any] struct{ defined *question.Question }

// NewQuestion defines a question. List it in the Asks of each tool, resource or
// prompt that asks it; its problems, if any, are reported when the server starts.
//
// Answer is a struct with the tags of an input. Its fields are strings, numbers,
// booleans, and lists of strings to choose from. The doc tags are their labels.
func NewQuestion[Answer any](name, text constant) Question[Answer] {
	return Question[Answer]{question.New(string(name), string(text), reflect.TypeFor[Answer]())}
}

// Ask returns the user's answer, checked as input is. Call it in Prepare, or in
// the Run of a Read or Draft before any change.
//
// Return its error at once. Until there is an answer, the error ends the function,
// which is then run again from its start. If the user cannot be asked, the model
// is given the question and its choices, so let an argument settle it too.
func (q Question[Answer]) Ask(ctx context.Context, details ...Detail) (Answer, error) {
	form := question.Form{Question: q.definition()}
	form.Choices = map[string][]question.Choice{}
	for _, detail := range details {
		detail.addTo(&form.Details)
	}
	var answer Answer
	if err := pipeline.Ask(ctx, form, reflect.ValueOf(&answer).Elem()); err != nil {
		return *new(Answer), err
	}
	return answer, nil
}

func (q Question[Answer]) definition() *question.Question {
	if q.defined == nil {
		return &question.Question{Problems: []string{"Asks has an empty question; fix: make it with NewQuestion"}}
	}
	return q.defined
}

// Questions lists values of [Question], whatever their answers' types.
type Questions []interface{ definition() *question.Question }

func (list Questions) definitions() (defined []*question.Question) {
	for _, q := range list {
		defined = append(defined, q.definition())
	}
	return defined
}

// A Detail is a part of a question that comes from data. It is cleaned, and
// marked as other people's text.
type Detail interface{ addTo(*question.Details) }

// About shows text under the question.
func About(text string) Detail { return about(text) }

type about string

func (a about) addTo(d *question.Details) { d.About = append(d.About, string(a)) }

// A Choice is a value for a field of an answer. The user sees it with its label.
type Choice struct{ Value, Label string }

// Choices limits a string field of the answer, or a list, to these values. The
// field is given by its JSON name. A form lists at most 25.
func Choices(field constant, choices ...Choice) Detail { return choiceList{string(field), choices} }

type choiceList struct {
	field   string
	choices []Choice
}

func (l choiceList) addTo(d *question.Details) {
	converted := make([]question.Choice, len(l.choices))
	for i, choice := range l.choices {
		converted[i] = question.Choice(choice)
	}
	d.Choices[l.field] = converted
}
