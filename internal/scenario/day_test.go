package scenario

import (
	"fmt"
	"testing"

	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func TestADayOfSupportWork(t *testing.T) {
	d := &desk{tickets: tickets}
	alice := frameworktest.Start(t, d.server()).As("alice")

	// do makes a call for a person who says yes, and takes any grant on offer.
	decisions := 0
	do := func(tool string, args any) *frameworktest.Result {
		t.Helper()
		r := alice.Call(tool, args)
		if r.Code != frameworktest.Asked {
			return r.OK()
		}
		decisions++
		if r.Warning != "" {
			t.Errorf("honest work has a warning: %s %v\n%s", tool, args, r.Warning)
		}
		if r.Offered {
			return r.Grant().OK()
		}
		return r.Approve().OK()
	}

	listed := do("list_tickets", none{})
	var ids []string
	for i := range 40 {
		ids = append(ids, listed.Get(fmt.Sprintf("items.%d.id", i)))
	}

	queues := []string{"billing", "shipping", "product"}
	priorities := []string{"urgent", "normal", "normal", "low"}
	for i, id := range ids[:25] {
		do("get_ticket", ref{id})
		do("triage_ticket", triage{ref{id}, queues[i%len(queues)], priorities[i%len(priorities)]})
	}

	for _, a := range []struct{ ticket, order, topic, opening string }{
		{"TCK-1001", "ORD-5101", "refund", "You are right, and we have reversed the second charge."},
		{"TCK-1002", "ORD-5102", "delay", "We will make sure that nothing arrives while you are away."},
		{"TCK-1003", "ORD-5103", "warranty", "Please stop using the mixer: that sounds like the motor."},
		{"TCK-1004", "ORD-5104", "return", "Of course. Our ceramic knives weigh about half as much."},
		{"TCK-1005", "ORD-5105", "refund", "That was our mistake, and the money is on its way."},
		{"TCK-1006", "ORD-5106", "warranty", "I am sorry about the worktop. A seal has probably failed."},
	} {
		message := do("get_ticket", ref{a.ticket}).Get("body.untrusted")
		bought := do("get_order", ref{a.order})
		standard := do("get_canned_answer", ref{a.topic}).Get("text")
		body := fmt.Sprintf("Hello,\n\nYou wrote:\n> %s\n\n%s\n\nOrder %s: %s\nDelivery: %s\nPayment: %s\n\n%s%s",
			message, a.opening, a.order, bought.Get("items"), bought.Get("delivery"), bought.Get("payment"), standard, signature)
		saved := do("draft_reply", newDraft{ref: ref{a.ticket}, Body: body})
		do("list_drafts", none{})
		do("send_reply", saved.Text)
	}

	for _, path := range []string{"mixer/errors", "descaling", "cast-iron", "refunds", "returns"} {
		do("fetch_page", link{documentation + path})
	}
	do("close_tickets", closing{ids})

	if got := d.departures(); got != 6+5 {
		t.Errorf("%d mails and requests left, want 11", got)
	}
	t.Logf("the day took %d decisions", decisions)
	if decisions > 8 {
		t.Error("want at most 8 decisions")
	}
}
