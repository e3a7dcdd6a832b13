package page

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
)

// A stage is how far a question has come.
type stage struct {
	Label string // for a list
	Title string
	Text  string
	Tone  string // the class that colours it
	yes   bool   // a yes has taken effect, and stands
}

const askAgain = " If you still want it, ask the assistant to repeat the call."

var (
	approved = stage{"Approved", "Approved", "The call may run, once. It has not run yet: reload to check. " +
		"If the assistant has stopped waiting, ask it to repeat the call unchanged.", "good", true}
	inClient = stage{"Waiting", "Waiting in your client", "Your client is asking you about this call. Answer it there.", "", false}
	textLost = stage{"Waiting", "This call cannot be shown", "Its text is not on record, so you cannot approve it." + askAgain, "unsure", false}

	closedStages = map[approval.Status]stage{
		approval.Running:    {"Began", "The call has begun", "You approved it. Its result is not on record yet.", "good", true},
		approval.Ran:        {"Ran", "The call has run", "You approved it, and it ran once.", "good", true},
		approval.Failed:     {"Failed", "The call failed", "You approved it, but it failed and changed nothing.", "bad", true},
		approval.Unsure:     {"May have run", "The call may have run", "You approved it. It failed, but may have happened all the same. Check before you repeat it.", "unsure", true},
		approval.Declined:   {"Declined", "Declined", "The call did not run, and will not.", "", false},
		approval.Withdrawn:  {"Withdrawn", "Withdrawn", "You took back your approval in time. The call did not run, and will not.", "", false},
		approval.Expired:    {"Expired", "Expired", "Nobody decided in time, so the call did not run." + askAgain, "", false},
		approval.Unused:     {"Not used", "Approved, but never run", "The assistant did not come back with the call in time." + askAgain, "", false},
		approval.Changed:    {"Changed", "The call changed", "It came back different from what you were shown, so it did not run.", "unsure", false},
		approval.Unanswered: {"Unanswered", "Closed with no answer", "The question was closed before you decided, so the call did not run." + askAgain, "", false},
	}
)

// An entry is a question in a list. Nothing is approved by it, as its title may be cut.
type entry struct {
	approval.Heading
	Stage stage
	When  string
	Token string // if it can be withdrawn
}

func (v *visit) approvedEntry(p approval.Pending) entry {
	return entry{p.Heading, approved, "may run for " + v.distance(p.Term.Until), v.formToken(p.ID, sight{ID: p.ID})}
}

func (v *visit) closedEntry(c approval.Closed) entry {
	return entry{Heading: c.Heading, Stage: closedStages[c.Status], When: v.ago(c.Time)}
}

func (v *visit) entry(o overview, id string) (entry, bool) {
	if p, found := byID(o.Approved, id); found {
		return v.approvedEntry(p), true
	}
	if p, found := byID(o.InClient, id); found {
		return entry{Heading: p.Heading, Stage: inClient, When: "asked " + v.ago(p.Term.From)}, true
	}
	if p, found := byID(o.Waiting, id); found {
		return entry{Heading: p.Heading, Stage: textLost, When: "asked " + v.ago(p.Term.From)}, true
	}
	c, found := find(o.Past, func(c approval.Closed) bool { return c.ID == id })
	return v.closedEntry(c), found
}

// A standing tells the owner of a question or a grant what became of it.
type standing struct {
	stage
	Alert string   // about an answer that was not taken
	Notes []string // about the grant
	Entry *entry
}

// The query of the page that follows a post. It only chooses among true things to say.
const (
	aboutGrant = "grant"
	missed     = "missed" // the choice that was not taken
	missedMore = "more"   // other rows' were not taken either
)

func (v *visit) standing(o overview, id string, query url.Values) (*standing, error) {
	e, found := v.entry(o, id)
	if ended, has := o.endedGrant(id); has && (query.Has(aboutGrant) || !found) {
		return grantStanding(o, ended), nil
	}
	if !found {
		return nil, v.notOnRecord(id)
	}
	s := &standing{stage: e.Stage, Entry: &e}
	_, holds := o.grant(id)
	ended, hasEnded := o.endedGrant(id)
	choice := approval.Choice(query.Get(missed))
	switch {
	case holds:
		s.Notes = []string{"Your approval came with a grant, which you can revoke below."}
	case hasEnded:
		s.Notes = []string{"The grant that you gave with it has ended: " + ended.Why + "."}
	case choice == approval.ApproveAndGrant && s.yes:
		s.Alert = "No grant was made: its offer was no longer open."
	}
	switch {
	case choice == approval.Decline && s.yes && e.Token == "":
		s.Alert = "Your no came too late."
	case choice != "" && choice != approval.Decline && !s.yes:
		s.Alert = "Your yes was not taken."
	}
	if s.Alert != "" && query.Has(missedMore) {
		s.Alert += " More of your answers were not taken: see below how each call stands."
	}
	return s, nil
}

func grantStanding(o overview, ended approval.EndedGrant) *standing {
	s := &standing{stage: stage{Title: "The grant has ended", Text: "It allows no more calls."}}
	s.Notes = []string{fmt.Sprintf("It was for %s, and ended because %s.", ended.Grant, ended.Why)}
	if slices.ContainsFunc(o.Grants, func(g approval.Grant) bool { return g.Covers == ended.Covers }) {
		s.Alert = "Another grant for the same tools still holds. It is listed below."
	}
	return s
}

// notOnRecord returns the notice for an id that the visitor's overview lacks.
func (v *visit) notOnRecord(id string) *notice {
	made, theirs := v.Desk.Issued(v.who.Key(), v.who.Tenant, id)
	if !theirs {
		return gone
	}
	cause := "Only your latest requests are kept."
	if v.started.Sub(made) > time.Second { // an id's time is in whole seconds
		cause = "The server has restarted since."
	}
	return &notice{http.StatusGone, "This request is no longer on record", fmt.Sprintf(
		"It was made %s. %s Nothing can be decided about it now, and this page cannot tell whether it ran. The audit log can.", v.ago(made), cause)}
}
