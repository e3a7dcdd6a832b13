package approval

import (
	"fmt"
	"slices"
	"time"

	"github.com/masugata-dev/masugata/internal/effect"
)

const maxGrants = 32

// A Grant lets some calls run without asking. Its id is that of the question that it was given with.
type Grant struct {
	ID     string `json:"id"`
	Covers string `json:"covers"`        // a tool's name, or "the NAME tools" for a group
	Host   string `json:"host,omitzero"` // the one host of a Fetch
	Client string `json:"client,omitzero"`
	Tenant string `json:"tenant,omitzero"`
	Left   int    `json:"calls"` // how many more things it may change, or fetch
	Term   Term   `json:"term"`
	OnPage bool   `json:"on_page,omitzero"` // whether it was given on the page

	// Mark is where the caller's history stood when it was offered. New untrusted
	// text after that ends it, unless it is Lasting.
	Mark    string `json:"mark,omitzero"`
	Lasting bool   `json:"lasting,omitzero"`
}

// An EndedGrant says when and why a grant ended.
type EndedGrant struct {
	Grant
	Time time.Time `json:"time"`
	Why  string    `json:"why"` // such as "you revoked it"
}

// String says what g covers.
func (g Grant) String() string {
	if g.Host != "" {
		return g.Covers + " from " + g.Host
	}
	return g.Covers
}

// Unit names what g's budget counts.
func (g Grant) Unit() string {
	if g.Host != "" {
		return "call"
	}
	return "change"
}

// offer words g for the person. Claude Code shows the first 46 cells of the terms.
func (g Grant) offer() (offer, terms string) {
	offer = "Also allow " + g.String()
	limits := fmt.Sprintf("%.4g min or %d %ss, ", g.Term.length().Minutes(), g.Left, g.Unit())
	switch {
	case g.Lasting:
		return offer, limits + "even after others' text."
	case g.Host != "":
		return offer, limits + "until other data is read."
	}
	return offer, limits + "until new text by others."
}

func (g Grant) sameScope(other Grant) bool {
	return g.Covers == other.Covers && g.Host == other.Host && g.Client == other.Client && g.Tenant == other.Tenant
}

// from returns g with its term moved to start at now.
func (g Grant) from(now time.Time) Grant {
	g.Term = Term{now, now.Add(g.Term.length())}
	return g
}

// whyEnded returns "" if g still holds.
func (l *ledger) whyEnded(g Grant) string {
	switch {
	case g.Left <= 0:
		return "its budget was used up"
	case !g.Term.holds(l.now):
		return "its time ran out"
	case g.Host != "" && len(l.exposure.Private) > 0: // what it fetched is untrusted, and the next URL could carry the data
		return "the model read private data"
	case g.Lasting || l.history == nil:
		return ""
	}
	source, found := l.history.NewTextSince(g.Mark, g.ID)
	switch {
	case !found:
		return ""
	case source.Tool == "":
		return "the model read more than could be kept track of"
	}
	return "the model read new text by others, in " + source.String()
}

// end ends the grant with this id, if there is one.
func (l *ledger) end(id, why string) {
	if i := slices.IndexFunc(l.Grants, func(g Grant) bool { return g.ID == id }); i >= 0 {
		l.Ended = append(l.Ended, EndedGrant{l.Grants[i], l.now, why})
		l.Grants = slices.Delete(l.Grants, i, i+1)
	}
}

// endScope ends each grant that covers what g does, so that none is left behind another.
func (l *ledger) endScope(g Grant, why string) {
	for _, other := range slices.Clone(l.Grants) {
		if g.sameScope(other) {
			l.end(other.ID, why)
		}
	}
}

// give makes the grant that p offers, unless it has ended since, and reports whether it did.
func (l *ledger) give(p *Pending) bool {
	if p.Offer == nil || l.whyEnded(p.Offer.from(l.now)) != "" {
		return false
	}
	g := p.Offer.from(l.now)
	g.OnPage = p.OnPage
	l.endScope(g, "a new grant took its place")
	if len(l.Grants) == maxGrants {
		l.end(l.Grants[0].ID, "newer grants took its place")
	}
	l.Grants = append(l.Grants, g)
	return true
}

// scope returns the grant that would cover r, or nil if none can.
func (r *Request) scope() *Grant {
	a := &r.Action
	g := &Grant{Covers: r.Grantable, Client: a.Client, Tenant: a.Tenant}
	switch {
	case r.Grantable == "" || r.warned():
		return nil
	case a.Effect == effect.Write:
		return g
	case a.Effect == effect.Fetch && len(a.To) == 1:
		g.Host = a.To[0]
		return g
	}
	return nil
}

// useGrant charges r to a grant, and returns its id. Otherwise it says why one
// that the person gave does not cover r, if they gave one.
func (l *ledger) useGrant(r *Request) (id, note string) {
	want := r.scope()
	if want == nil {
		return "", ""
	}
	i := slices.IndexFunc(l.Grants, want.sameScope)
	if i < 0 {
		for _, ended := range slices.Backward(l.Ended) {
			if ended.sameScope(*want) && l.now.Sub(ended.Time) < ended.Term.length() {
				return "", "Your grant ended: " + ended.Why + "."
			}
		}
		return "", ""
	}
	g, changes := &l.Grants[i], max(1, r.Changes)
	switch {
	case r.PageOnly && !g.OnPage, g.Lasting && !r.Lasting:
		return "", "Your grant is from before the server's settings changed."
	case g.Lasting && r.Findings.SteeredID:
		return "", "Your grant covers no id that may come from a stranger's prose."
	case changes > g.Left:
		return "", fmt.Sprintf("This makes %d changes, and your grant has %d left.", changes, g.Left)
	}
	g.Left -= changes
	return g.ID, ""
}

// newOffer returns the grant to offer with the question id about r, or nil.
func (d *Desk) newOffer(l *ledger, r *Request, id string) *Grant {
	g := r.scope()
	if g == nil || r.Batch != "" {
		return nil
	}
	g.ID, g.Left, g.Term = id, d.GrantCalls, Term{l.now, l.now.Add(d.GrantFor)}
	g.Mark, g.Lasting = r.History.Mark(), r.Lasting
	endedByThisCall := g.Host != "" && r.HandsPrivate
	if endedByThisCall || l.whyEnded(*g) != "" {
		return nil
	}
	return g
}
