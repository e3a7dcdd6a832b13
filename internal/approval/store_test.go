package approval_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/masugata-dev/masugata/internal/approval" //nolint:revive // the rules read better bare
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/state"
)

// A failing store does each thing and then reports an error, as when a reply is lost.
type failing struct {
	state.Store
	method string
}

func (f failing) fail(method string, err error) error {
	if method == f.method {
		return errors.New("no reply")
	}
	return err
}

func (f failing) Update(ctx context.Context, caller string, change func(state.Exposure, []byte) ([]byte, error)) error {
	return f.fail("Update", f.Store.Update(ctx, caller, change))
}

func (f failing) Put(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return f.fail("Put", f.Store.Put(ctx, key, value, ttl))
}

func (f failing) Spend(ctx context.Context, key string, perDay int) (bool, error) {
	ok, err := f.Store.Spend(ctx, key, perDay)
	return ok, f.fail("Spend", err)
}

func TestAFailingStoreAllowsNothing(t *testing.T) {
	b, r := newBench(t), request(effect.Send)
	refused := func(method string, r Request) {
		t.Helper()
		broken := *b.Desk
		broken.Store = failing{b.Store, method}
		if v, err := b.decide(&broken, r); err == nil || v.Allowed() {
			t.Errorf("with a failing %s: %q, %v", method, v.Rule, err)
		}
	}
	refused("Update", answering(r, b.want(RuleForm, r).ID, Approve))
	waived := r
	waived.WaivedPerDay = 1
	refused("Spend", waived)

	refused("Put", onPage(r))
	if open := b.list().Waiting; len(open) > 0 {
		t.Errorf("a question without a prompt is listed: %v", open)
	}

	// This leaves a question that has no prompt, until the call is repeated.
	refused("Update", onPage(r))
	open := b.list().Waiting
	_, err := b.prompt("ann", open[0].ID)
	b.gone("a lost prompt", err)
	_, err = b.prompt("ann", b.want(RulePage, onPage(r)).ID)
	must(t, err)

	// A failure does not close a question that the person may be reading.
	refused("Put", onPage(r))
	b.choose(open[0].ID, Approve)
}

func TestALedgerThatCannotBeReadIsLeftAlone(t *testing.T) {
	for ledger, want := range map[string]string{`{"v":2}`: "later release", `{"v":1,"pending":7}`: "pending"} {
		b, r := newBench(t), request(effect.Send)
		must(t, b.Store.Update(t.Context(), "ann", func(state.Exposure, []byte) ([]byte, error) { return []byte(ledger), nil }))
		if _, err := b.decide(b.Desk, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", ledger, err)
		}
	}
}

// A losing store lets a rival in between reading a ledger and writing it, as
// another replica can, and so has to run each change again.
type losing struct {
	state.Store
	rival func()
}

func (l losing) Update(ctx context.Context, caller string, change func(state.Exposure, []byte) ([]byte, error)) error {
	_ = l.Store.Update(ctx, caller, func(e state.Exposure, ledger []byte) ([]byte, error) {
		_, err := change(e, ledger)
		return nil, err
	})
	l.rival()
	return l.Store.Update(ctx, caller, change)
}

func TestALostRaceLeavesNoTrace(t *testing.T) {
	b, r := newBench(t), request(effect.Write)
	after := func(rival func()) *Desk {
		slow := *b.Desk
		slow.Store = losing{b.Store, rival}
		return &slow
	}
	yes := answering(r, b.want(RuleForm, r).ID, ApproveAndGrant)
	v, err := b.decide(after(func() { b.want(RuleApproved, yes) }), yes)
	if must(t, err); v.Rule != RuleInvalid || v.ID != "" {
		t.Errorf("a used approval gave %+v", v)
	}

	_, err = after(func() { b.Advance(time.Hour) }).Revoke(t.Context(), "ann", yes.State)
	b.gone("a grant that ended meanwhile", err)

	id := b.want(RulePage, onPage(r)).ID
	_, err = after(func() { b.choose(id, Decline) }).Choose(t.Context(), "ann", id, Approve)
	b.gone("a question that was decided meanwhile", err)
}

func TestALedgerOfTheFirstReleaseOpensWhole(t *testing.T) {
	const term = `"client":"app","tenant":"north","term":{"from":"2027-01-04T11:59:00Z","until":"2027-01-04T12:09:00Z"},"on_page":true`
	const ledger = `{"v":1,"pending":[{"id":"A","tool":"tool","binding":"a",` + term + `,"bytes":9},` +
		`{"id":"B","tool":"tool","binding":"b",` + term + `,"choice":"approved"},{"id":"C","tool":"tool","binding":"c",` + term + `,"choice":"declined"}],` +
		`"grants":[{"id":"D","covers":"tool","calls":2,` + term + `,"warned":true}]}`
	b := newBench(t)
	must(t, b.Store.Update(t.Context(), "ann", func(state.Exposure, []byte) ([]byte, error) { return []byte(ledger), nil }))
	if o := b.list(); len(o.Waiting) != 1 || len(o.Approved) != 1 || o.Past[0].Status != Declined || o.Grants[0].Left != 2 {
		t.Errorf("%+v", o)
	}
	b.want(RuleGrant, request(effect.Write))
}
