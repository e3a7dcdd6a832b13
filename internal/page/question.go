package page

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
)

// A questionView is the page of one call that waits.
type questionView struct {
	*callView
	Action, Token string
	Left          string
	Others        int  // that wait too
	Again         bool // a yes was not taken, as a warning was added after it was shown
}

// question returns nil unless id is a question that waits, and can be shown.
func (v *visit) question(ctx context.Context, o overview, id string, query url.Values) (*questionView, error) {
	p, waits := byID(o.Waiting, id)
	if !waits {
		return nil, nil
	}
	prompt, err := v.Desk.Prompt(ctx, v.who.Key(), p)
	switch {
	case errors.Is(err, approval.ErrGone):
		return nil, nil
	case err != nil:
		return nil, err
	}
	seen := sight{ID: id, Whole: true, ByButton: true, Offer: prompt.Offer != "", Warned: prompt.Warning() != ""}
	return &questionView{
		callView: newCallView(prompt), Action: v.home + id, Token: v.formToken(id, seen),
		Left: v.distance(prompt.Expires), Others: len(o.Waiting) - 1, Again: seen.Warned && query.Has(missed),
	}, nil
}

// A callView is all of one call, for its own page or for a row of the table.
type callView struct {
	*approval.Prompt
	Main    []value  // the arguments in the opening sentence
	Groups  []group  // all the arguments, unless that sentence has them
	Places  []origin // each destination
	Origins []origin // the other parts that were looked up
	Blocks  []block  // the preview
	IsDiff  bool

	FollowsWarning bool // an earlier row has one
}

// An origin says where a part of a call came from.
type origin struct {
	What, From string
	Doubtful   bool
}

func newCallView(p *approval.Prompt) *callView {
	c := &callView{Prompt: p}
	if len(p.Summary) == 0 {
		c.Main = mainValues(p)
	}
	if len(c.Main) < len(p.Args) {
		c.Groups = groups(p)
	}

	for _, place := range p.To {
		c.Places = append(c.Places, origin{What: place})
	}
	for _, f := range p.Findings.Facts {
		o := origin{f.What, strings.TrimPrefix(f.String(), f.What+": "), f.Kind == provenance.InProse || f.Kind == provenance.Encoded}
		if i := slices.Index(p.To, f.What); i >= 0 && c.Places[i].From == "" {
			c.Places[i] = o
		} else {
			c.Origins = append(c.Origins, o)
		}
	}

	preview := reveal(string(p.Preview), p.Findings.Copied[approval.PreviewPath])
	// What leaves is never coloured: a message must not pass some lines off as removed.
	if p.Effect == effect.Write || p.Effect == effect.Destroy {
		c.Blocks = diffBlocks(preview)
	}
	c.IsDiff = c.Blocks != nil
	if !c.IsDiff && len(p.Preview) > 0 {
		c.Blocks = []block{{"prose", preview.spans()}}
	}
	return c
}
