package main

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
)

// A Status says how far an issue has come.
type Status string

// Enum lists the statuses that a model may ask for.
func (Status) Enum() []Status { return []Status{"open", "started", "done"} }

// IssueRef names an issue.
type IssueRef struct {
	Number int `json:"number" validate:"min=1" doc:"The issue's number."`
}

func (r IssueRef) path() string { return "/issues/" + strconv.Itoa(r.Number) }

// An Issue is decoded from the tracker's answer, and returned as it is. The
// tracker may have more statuses than Enum lists: Untrusted lets those through.
type Issue struct {
	IssueRef
	Title    framework.Untrusted[string] `json:"title" from:"issue"`
	Status   framework.Untrusted[Status] `json:"status" from:"tracker"`
	Assignee framework.Untrusted[string] `json:"assignee,omitempty" from:"tracker"`
	Due      string                      `json:"due,omitzero" validate:"date"`
	Created  time.Time                   `json:"created"`
}

// Details is an issue with its text.
type Details struct {
	Issue
	Body framework.Untrusted[string] `json:"body" from:"issue"`
}

func (t *Tracker) getIssue(ctx context.Context, _ framework.Caller, in IssueRef) (Details, error) {
	return guard.JSON[Details](ctx, t.api, http.MethodGet, in.path(), nil)
}

// A Filter selects issues. No schema can state gtefield, so the description gives it in words.
type Filter struct {
	Status  Status `json:"status,omitzero" doc:"Only issues with this status."`
	DueFrom string `json:"due_from,omitzero" validate:"date" doc:"Only issues due on or after this day."`
	DueTo   string `json:"due_to,omitzero" validate:"date,gtefield=DueFrom" doc:"Only issues due on or before this day."`
}

func (f Filter) query() url.Values {
	return url.Values{"status": {string(f.Status)}, "due_from": {f.DueFrom}, "due_to": {f.DueTo}}
}

// A batch is one page of a search, as the tracker sends it. Next is empty on the last.
type batch struct {
	Issues []Issue `json:"issues"`
	Next   string  `json:"next"`
}

func (t *Tracker) search(ctx context.Context, query url.Values, page string) (batch, error) {
	query.Set("page", page)
	return guard.JSON[batch](ctx, t.api, http.MethodGet, "/issues?"+query.Encode(), nil)
}

// Listing is the input of list_issues.
type Listing struct {
	Filter
	Cursor framework.Cursor `json:"cursor,omitzero" doc:"The next_cursor of the page before."`
}

// A Page is one page of issues.
type Page struct {
	Issues []Issue          `json:"issues"`
	Next   framework.Cursor `json:"next_cursor,omitzero"`
}

func (t *Tracker) listIssues(ctx context.Context, _ framework.Caller, in Listing) (Page, error) {
	page, err := framework.OpenCursor[string](ctx, in.Cursor)
	if err != nil {
		return Page{}, err
	}
	found, err := t.search(ctx, in.query(), page)
	if err != nil || found.Next == "" {
		return Page{Issues: found.Issues}, err
	}
	next, err := framework.NewCursor(ctx, found.Next)
	return Page{found.Issues, next}, err
}

// completeNumber suggests the caller's issues whose numbers start with what they have typed.
func (t *Tracker) completeNumber(ctx context.Context, _ framework.Caller, in framework.Partial) (numbers []string, err error) {
	found, err := t.search(ctx, url.Values{"number_prefix": {in.Value}}, "")
	for _, issue := range found.Issues {
		numbers = append(numbers, strconv.Itoa(issue.Number))
	}
	return numbers, err
}
