package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
)

// NewIssue is the input of create_issue, and the body of its request.
type NewIssue struct {
	Title string `json:"title" validate:"min=1,max=120" doc:"What is wrong, in a few words."`
	Body  string `json:"body,omitzero" validate:"max=10000" doc:"The details."`
	Due   string `json:"due,omitzero" validate:"date" doc:"The day by which it should be done."`
}

func (t *Tracker) createIssue(ctx context.Context, _ framework.Caller, in NewIssue) (framework.Plan[IssueRef], error) {
	// This read also has a new user link their account before they are asked to approve.
	me, err := guard.JSON[Person](ctx, t.api, http.MethodGet, "/me", nil)
	return framework.Plan[IssueRef]{
		Summary: fmt.Sprintf("File an issue as %s.", me.Login),
		Run: func(ctx context.Context) (IssueRef, error) {
			return guard.JSON[IssueRef](ctx, t.api, http.MethodPost, "/issues", in)
		},
	}, err
}

// StatusChange is the input of set_status.
type StatusChange struct {
	IssueRef
	Status Status `json:"status" doc:"The new status."`
}

// A patch changes those fields of an issue that are set.
type patch struct {
	Status   Status `json:"status,omitzero"`
	Assignee string `json:"assignee,omitzero"`
}

func (t *Tracker) setStatus(ctx context.Context, who framework.Caller, in StatusChange) (framework.Plan[IssueRef], error) {
	issue, err := t.getIssue(ctx, who, in.IssueRef)
	return framework.Plan[IssueRef]{
		Summary: fmt.Sprintf("Move issue %d from %s to %s.", in.Number, issue.Status, in.Status),
		Run: func(ctx context.Context) (IssueRef, error) {
			return guard.JSON[IssueRef](ctx, t.api, http.MethodPatch, in.path(), patch{Status: in.Status})
		},
	}, err
}
