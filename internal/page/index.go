package page

import (
	"context"
	"errors"
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
)

// What a row of the table holds at most. A larger call is approved on its own page.
const maxRowBytes, maxRowLines = 1500, 12

// An indexView lists all of a person's questions and grants, or the questions of one batch.
type indexView struct {
	Home, Batch string

	Rows    []row
	Routine int // how many of them one button approves
	Token   string

	Approved, Past []entry
	Grants, Ended  []grantView
	Accounts       []accountView
}

// A row is an open question in the table.
type row struct {
	approval.Heading
	Number  int
	Left    string
	Call    *callView // nil if it is too large
	Routine bool
}

type grantView struct {
	approval.Grant
	When, Why, Token string
}

// index lists o, or only its part in batch if that is not empty.
func (v *visit) index(ctx context.Context, o overview, batch string) (*indexView, error) {
	if batch != "" {
		o = o.batch(batch)
	}
	index := &indexView{Home: v.home, Batch: batch}
	if err := v.addTable(ctx, index, o.Waiting); err != nil {
		return nil, err
	}
	for _, p := range o.Approved {
		index.Approved = append(index.Approved, v.approvedEntry(p))
	}
	for _, c := range slices.Backward(o.Past) {
		index.Past = append(index.Past, v.closedEntry(c))
	}
	for _, g := range o.Grants {
		index.Grants = append(index.Grants, grantView{Grant: g, When: v.distance(g.Term.Until), Token: v.formToken(g.ID)})
	}
	for _, g := range slices.Backward(o.Ended) {
		index.Ended = append(index.Ended, grantView{Grant: g.Grant, When: v.ago(g.Time), Why: g.Why})
	}
	if batch == "" {
		accounts, err := v.accounts(ctx)
		if err != nil { // approvals do not depend on them
			v.Log.Error("the approval page cannot list accounts", "error", err)
		}
		index.Accounts = accounts
	}
	return index, nil
}

func (v *visit) addTable(ctx context.Context, index *indexView, waiting []approval.Pending) error {
	var sights []sight
	warned := false
	for i, p := range waiting {
		call, err := v.smallCall(ctx, p)
		if err != nil {
			return err
		}
		r := row{Heading: p.Heading, Number: i + 1, Left: v.distance(p.Term.Until), Call: call}
		seen := sight{ID: p.ID}
		if call != nil {
			seen.Whole, seen.Warned = true, call.Warning() != ""
			r.Routine = !seen.Warned && (p.Effect == effect.Write || p.Effect == effect.Fetch)
			seen.ByButton = r.Routine
			call.FollowsWarning = warned
			warned = warned || seen.Warned
		}
		if r.Routine {
			index.Routine++
		}
		index.Rows, sights = append(index.Rows, r), append(sights, seen)
	}
	index.Token = v.formToken(index.Batch, sights...)
	return nil
}

// smallCall returns p's call if a row can show it whole, and otherwise nil.
func (v *visit) smallCall(ctx context.Context, p approval.Pending) (*callView, error) {
	if p.Bytes > maxRowBytes {
		return nil, nil
	}
	prompt, err := v.Desk.Prompt(ctx, v.who.Key(), p)
	switch {
	case errors.Is(err, approval.ErrGone):
		return nil, nil
	case err != nil:
		return nil, err
	}
	height := lines(string(prompt.Preview))
	for _, arg := range prompt.Args {
		height += lines(arg.Text)
	}
	if height > maxRowLines {
		return nil, nil
	}
	return newCallView(prompt), nil
}
