package page

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
)

// tick submits a page's table with a button's choice, and with rows given as ids and choices.
func (b *client) tick(a answer, button string, rows ...string) answer {
	b.t.Helper()
	action, form := a.form(button)
	for i := 0; i < len(rows); i += 2 {
		form.Set(rows[i], rows[i+1])
	}
	return b.post(action, form)
}

func (w *world) wantOpen(waiting, approved int) {
	w.t.Helper()
	o, err := w.Desk.List(w.t.Context(), w.ann.Key())
	check(w.t, err)
	if len(o.Waiting) != waiting || len(o.Approved) != approved {
		w.t.Errorf("%d wait and %d are approved, want %d and %d", len(o.Waiting), len(o.Approved), waiting, approved)
	}
}

func TestEachRowHasItsOwnAnswer(t *testing.T) {
	c := newCluster(t)
	yes, no := c.call(sendReply()).ID, c.call(setStatus("open")).ID
	c.call(setStatus("closed"))
	b := c.signIn("ann")
	index := b.get(c.url + Path).lacks(" checked")
	index.inOrder("dana@customer.example", "five working days", "status open", "status closed", "Submit answers")
	b.tick(index, "")
	c.wantOpen(3, 0)
	b.tick(index, "", no, "granted").want(http.StatusForbidden) // a row shows no offer
	for range 2 {
		b.tick(index, "", yes, "approved", no, "declined").want(http.StatusOK, "<h1>Approvals")
	}
	c.wantOpen(1, 1)
	c.wantRecords("send_reply allowed approved", "set_ticket_status refused declined")
}

func TestOnlyRoutineRowsAreApprovedInBulk(t *testing.T) {
	c := newCluster(t)
	destroy, secret, large := setStatus("gone"), setStatus("secret"), setStatus(strings.Repeat("x", maxRowBytes))
	destroy.Effect, secret.Secret = effect.Destroy, true
	for _, a := range []approval.Action{sendReply(), destroy, secret, large, setStatus("open")} {
		c.call(a)
	}
	no := c.call(setStatus("closed")).ID
	b := c.signIn("ann")
	index := b.get(c.url + Path)
	unshown := c.call(setStatus("later")).ID

	b.tick(index, "approved", no, "declined", unshown, "approved").want(http.StatusOK)
	c.wantOpen(5, 1)
	c.wantRule(setStatus("open"), approval.RuleApproved)
	b.tick(index, "declined").want(http.StatusOK, "Your no came too late")
	c.wantOpen(1, 0)
}

func TestACallTooBigForARowCannotBeApprovedThere(t *testing.T) {
	for _, text := range []string{strings.Repeat("x", maxRowBytes), strings.Repeat("line\n", maxRowLines+1)} {
		c := newCluster(t)
		id, b := c.call(setStatus(text)).ID, c.signIn("ann")
		index := b.get(c.url+Path).want(http.StatusOK, "This is not all of it", Path+id).lacks(`value="approved"`)
		b.tick(index, "", id, "approved").want(http.StatusForbidden)
		c.wantOpen(1, 0)
		b.tick(index, "", id, "declined").want(http.StatusOK)
		c.wantOpen(0, 0)
	}
}

func TestAFullBatchHasATableOfItsOwn(t *testing.T) {
	c := newCluster(t)
	batch := c.Desk.NewID(c.ann.Key(), "")
	var rows []string
	for i := range approval.MaxBatch {
		rows = append(rows, c.request(approval.Request{Action: setStatus("s" + strconv.Itoa(i)), Batch: batch}).ID, "approved")
	}
	c.call(sendReply())
	b := c.signIn("ann")
	table := b.get(c.url+Path+batch).want(http.StatusOK, "100 calls", "s99").lacks("send_reply")
	b.tick(table, "declined", rows[2:]...).want(http.StatusOK, "Calls made together", "Withdraw", "Declined")
	c.wantOpen(1, approval.MaxBatch-1)
}

func TestEachNoCountsThoughAYesCannotBeRecorded(t *testing.T) {
	c := newCluster(t)
	yes, no := c.call(setStatus("open")).ID, c.call(sendReply()).ID
	b := c.signIn("ann")
	index := b.get(c.url + Path)
	check(t, c.Audit.Close())
	b.tick(index, "", yes, "approved", no, "declined").want(http.StatusServiceUnavailable, "Not approved")
	c.wantOpen(1, 0)
}
