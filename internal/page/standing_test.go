package page

import (
	"net/http"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
)

func TestAnApprovalCanBeWithdrawnUntilItRuns(t *testing.T) {
	c := newCluster(t)
	b, link := c.signIn("ann"), c.offer(sendReply())
	question := b.get(link)
	b.press(question, "approved")
	b.get(c.url+Path).inOrder("Approved, and not yet run", "send_reply to dana@customer.example", "Withdraw")
	b.press(question, "declined").want(http.StatusOK, "<h1>Withdrawn") // from a second tab
	c.wantRule(sendReply(), approval.RulePage)

	b.press(b.press(b.get(c.offer(setStatus("open"))), "granted"), "declined").want(http.StatusOK, "<h1>Withdrawn", "you withdrew its approval")
	c.wantRule(setStatus("closed"), approval.RulePage)
	c.wantRecords("send_reply allowed approved", "send_reply refused withdrawn",
		"set_ticket_status allowed approved", "set_ticket_status allowed granted", "set_ticket_status refused withdrawn")
}

func TestTheOwnerIsToldHowACallEnded(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	for status, title := range map[approval.Status]string{
		approval.Running: "The call has begun", approval.Ran: "The call has run", approval.Failed: "The call failed", approval.Unsure: "The call may have run",
	} {
		a := setStatus(string(status))
		question := b.get(c.offer(a))
		b.press(question, "approved")
		c.Desk.Finish(t.Context(), c.ann.Key(), c.call(a).ID, status)
		b.get(question.url.String()).want(http.StatusOK, title).lacks("Withdraw")
		b.press(question, "approved").want(http.StatusOK, title).lacks("not taken")
		b.press(question, "declined").want(http.StatusOK, "Your no came too late", title)
	}
	if got := c.records(); len(got) != 4 {
		t.Errorf("records = %+v", got)
	}
}

func TestAYesAfterANoIsNotTaken(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(sendReply()))
	b.press(question, "declined")
	b.press(question, "approved").want(http.StatusOK, "Your yes was not taken", "<h1>Declined")
	b.get(question.url.String()+"?missed=declined").want(http.StatusOK, "<h1>Declined").lacks("too late")
	b.get(c.url+Path).inOrder("Lately", "send_reply", "Declined")
}

func TestAPostIsRedirected(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(sendReply()))
	b.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	b.press(question, "approved").want(http.StatusSeeOther)
}

func TestARequestThatIsNoLongerOnRecord(t *testing.T) {
	c := newCluster(t)
	b, link := c.signIn("ann"), c.url+Path+c.Desk.NewID(c.ann.Key(), "")
	c.wait(5 * time.Minute)
	b.get(link).want(http.StatusGone, "5 minutes ago", "cannot tell whether it ran").lacks("restarted")
	c.restart()
	b.get(link).want(http.StatusGone, "has restarted since")

	inForm := c.request(approval.Request{Action: sendReply(), Room: approval.OwnRoom})
	b.get(c.url+Path+inForm.ID).want(http.StatusOK, "Waiting in your client").lacks(`value="approved"`)
}

func TestAGrantIsClaimedOnlyIfOneWasMade(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(approval.Action{Tool: "fetch", Effect: "fetch", To: []string{"docs.example"}}))
	c.store.before = c.readPrivateData // which ends the offer
	c.store.failIn.Store(2)
	b.press(question, "granted").want(http.StatusOK, "No grant was made", "<h1>Approved").lacks("with a grant")
	c.wantRecords("fetch allowed approved")
}

func TestAGrantWithNoRecordIsRevoked(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(setStatus("open")))
	c.store.before = func() { c.Audit.Close() }
	c.store.failIn.Store(2)
	b.press(question, "granted").want(http.StatusServiceUnavailable, "with no grant")
	c.wantRule(setStatus("closed"), approval.RulePage)
}

func TestRevokeTellsOfAnotherGrant(t *testing.T) {
	c := newCluster(t)
	b, other := c.signIn("ann"), setStatus("open")
	other.Client = "other-agent"
	first := b.get(c.offer(setStatus("open")))
	b.press(first, "granted")
	b.press(b.get(c.offer(other)), "granted")
	b.press(first, "revoked").want(http.StatusOK, "The grant has ended", "Another grant")
	c.wait(c.Desk.GrantFor - time.Second)
	b = c.signIn("ann")
	c.wait(time.Second)
	b.get(c.url+Path).inOrder("Grants that ended", "its time ran out", "you revoked it")
}

func TestAYesDoesNotCoverAWarningThatCameLater(t *testing.T) {
	for _, withState := range []bool{false, true} {
		c, r := newCluster(t), theft()
		b, id := c.signIn("ann"), c.call(r.Action).ID
		question := b.get(c.url + Path + id)
		if withState {
			r.State = id
		}
		c.request(r)
		again := b.press(question, "approved").want(http.StatusOK, "Your yes was not taken", "Warning:")
		c.wantRecords()
		b.press(again, "approved").want(http.StatusOK, "<h1>Approved")
	}
}
