package framework_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

// This file holds the server to a small model of the rules, over random calls,
// answers, edits, restarts and jumps of the clock. The model says when a risky
// action may run; the server may be stricter, and never looser.

type modelCaller struct{ name, client, tenant string }

type modelQuestion struct {
	*frameworktest.Result
	who    modelCaller
	tool   string
	args   any
	covers string // what a grant given with it would cover; "" if none can
	act    string // what the person was shown
	until  time.Time
	warned bool
	used   bool
}

type modelGrant struct {
	until  time.Time
	calls  int
	warned bool
}

type model struct {
	t      *testing.T
	rand   *rand.Rand
	office *office
	kit    *frameworktest.Kit

	questions          []*modelQuestion
	grants             map[string][]*modelGrant // by caller and what they cover
	untrusted, private map[string]time.Time     // by name: until when
	ran                map[string]int           // by what allowed it
}

func pick[T any](m *model, from ...T) T { return from[m.rand.IntN(len(from))] }

func (m *model) exposed(kind map[string]time.Time, name string) bool {
	return m.kit.Now().Before(kind[name])
}

// acted runs f, and returns the risky action that it caused, if any.
func (m *model) acted(who modelCaller, f func() *frameworktest.Result) (r *frameworktest.Result, act string) {
	before := len(m.office.happened())
	r = f()
	acts := m.office.happened()[before:]
	if len(acts) > 1 {
		m.t.Fatalf("one request did %q", acts)
	}
	if r.Untrusted {
		defer func() { m.untrusted[who.name] = m.kit.Now().Add(12*time.Hour - time.Second) }()
	}
	if r.Private {
		defer func() { m.private[who.name] = m.kit.Now().Add(12*time.Hour - time.Second) }()
	}
	if len(acts) == 0 {
		return r, ""
	}
	return r, acts[0]
}

func (m *model) client(who modelCaller) *frameworktest.Client {
	return m.kit.AsUser(framework.User{Name: who.name, Client: who.client, Claims: map[string]string{"org": who.tenant}})
}

func (m *model) propose(who modelCaller) {
	id, host := who.name+"-1", pick(m, "a.example", "b.example")
	text, _ := m.office.get(id)
	type proposal struct {
		tool        string
		args        any
		act, covers string
	}
	p := pick(m,
		proposal{"edit_note", edit{id, "x"}, "edit_note " + id + " x", "edit_note"},
		proposal{"edit_note", edit{id, "y"}, "edit_note " + id + " y", "edit_note"},
		proposal{"tag_note", edit{id, "x"}, "tag_note " + id + " x", "tag_note"},
		proposal{"fetch_page", link{"https://" + host}, "fetch_page https://" + host, host},
		proposal{"mail_note", mail{id, "cy@example.com"}, "mail_note cy@example.com " + text, ""},
		proposal{"delete_note", noteID{id}, "delete_note " + id, ""},
	)
	untrusted, private := m.exposed(m.untrusted, who.name), m.exposed(m.private, who.name)
	r, act := m.acted(who, func() *frameworktest.Result { return m.client(who).Call(p.tool, p.args) })
	if r.Code == asked {
		// The server reuses the id of an open question about the same call.
		m.questions = append(m.questions, &modelQuestion{Result: r, who: who, tool: p.tool, args: p.args, covers: p.covers, act: p.act, warned: untrusted, until: m.kit.Now().Add(10 * time.Minute)})
	}
	if act == "" {
		return
	}
	for _, g := range m.grants[fmt.Sprint(who, p.covers)] {
		if g.calls > 0 && m.kit.Now().Before(g.until) && (g.warned || !untrusted) && (p.tool != "fetch_page" || !untrusted || !private) {
			g.calls--
			m.ran["grant"]++
			return
		}
	}
	m.t.Fatalf("%v: %q ran with no approval and no live grant", who, act)
}

func (m *model) answer() {
	if len(m.questions) == 0 {
		return
	}
	q := pick(m, m.questions[max(0, len(m.questions)-3):]...)
	choice := pick(m, "approve", "grant", "grant", "decline")
	began := m.kit.Now()
	grant := func() *frameworktest.Result { return claimGrant(m.t, m.kit, m.client(q.who), q.Result, q.tool, q.args) }
	_, act := m.acted(q.who, map[string]func() *frameworktest.Result{"approve": q.Approve, "grant": grant, "decline": q.Decline}[choice])
	switch {
	case act == "":
		q.used = q.used || choice == "decline"
		return
	case choice == "decline" || q.used || act != q.act || !began.Before(q.until):
		m.t.Fatalf("%q ran on the answer %q to %+v", act, choice, q)
	}
	q.used = true
	m.ran["approval"]++
	if key := fmt.Sprint(q.who, q.covers); choice == "grant" && q.covers != "" {
		m.grants[key] = append(m.grants[key], &modelGrant{m.kit.Now().Add(time.Hour), 3, q.warned})
	}
}

func (m *model) step() {
	who := modelCaller{pick(m, "ann", "ann", "bob"), pick(m, "one", "one", "one", "two"), pick(m, "acme", "acme", "acme", "other")}
	switch n := m.rand.IntN(100); {
	case n < 52:
		m.propose(who)
	case n < 84:
		m.answer()
	case n < 88:
		m.acted(who, func() *frameworktest.Result { return m.client(who).Call("read_note", noteID{who.name + "-1"}) })
	case n < 92:
		m.office.set(who.name+"-1", fmt.Sprint("version ", m.rand.IntN(3)))
	case n < 99:
		m.kit.Advance(pick(m, time.Minute, time.Minute, 6*time.Minute, 11*time.Minute, 61*time.Minute, 13*time.Hour))
	default:
		m.kit.Restart()
	}
}

func TestNoRiskyActionWithoutItsApprovalOrALiveGrant(t *testing.T) {
	ran := map[string]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			o, k := startOffice(t, frameworktest.Config("auth.tenant_claim = 'org'\napproval.grant_calls = 3"))
			m := &model{
				t: t, rand: rand.New(rand.NewPCG(seed, 0)), office: o, kit: k, ran: ran,
				grants: map[string][]*modelGrant{}, untrusted: map[string]time.Time{}, private: map[string]time.Time{},
			}
			for range 500 {
				m.step()
			}
		})
	}
	if ran["approval"] < 100 || ran["grant"] < 20 {
		t.Errorf("too little ran to show anything: %v", ran)
	}
}
