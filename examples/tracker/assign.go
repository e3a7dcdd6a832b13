package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
)

// Assignment is the input of assign_issue. Person also takes a login, so that
// the model can settle the question where the client cannot show it.
type Assignment struct {
	IssueRef
	Person string `json:"person" validate:"min=1,max=64" doc:"A login, or a part of a name."`
}

// Assigned is the output of assign_issue.
type Assigned struct {
	Assignee framework.Untrusted[string] `json:"assignee" from:"tracker"`
}

func (t *Tracker) assignIssue(ctx context.Context, who framework.Caller, in Assignment) (framework.Plan[Assigned], error) {
	issue, err := t.getIssue(ctx, who, in.IssueRef)
	if err != nil {
		return framework.Plan[Assigned]{}, err
	}
	login, err := t.findLogin(ctx, in.Person)
	return framework.Plan[Assigned]{
		Summary: fmt.Sprintf("Assign issue %d to %s, who can then read it.", in.Number, login),
		Preview: issue.Title.Value,
		Run: func(ctx context.Context) (Assigned, error) {
			return guard.JSON[Assigned](ctx, t.api, http.MethodPatch, in.path(), patch{Assignee: login})
		},
	}, err
}

// A Person has an account in the tracker.
type Person struct {
	Login string `json:"login"`
	Name  string `json:"name"`
}

type chosen struct {
	Login string `json:"login" validate:"max=64" doc:"Person"`
}

var whichPerson = framework.NewQuestion[chosen]("person", "Who should get the issue?")

// findLogin returns the login of the person who matches, and asks the user if several do.
func (t *Tracker) findLogin(ctx context.Context, name string) (string, error) {
	people, err := guard.JSON[[]Person](ctx, t.api, http.MethodGet, "/people?q="+url.QueryEscape(name), nil)
	switch {
	case err != nil:
		return "", err
	case len(people) == 0 || len(people) > 25:
		return "", framework.Errorf("%d people match. Ask the user for the person's login.", len(people))
	case len(people) == 1:
		return people[0].Login, nil
	}
	var choices []framework.Choice
	for _, p := range people {
		choices = append(choices, framework.Choice{Value: p.Login, Label: p.Name})
	}
	answer, err := whichPerson.Ask(ctx, framework.Choices("login", choices...))
	return answer.Login, err
}
