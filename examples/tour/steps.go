package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/masugata-dev/masugata/internal/audit"
)

type tour struct {
	out        io.Writer
	desk       *desk
	alice, bob *user

	poisoned string  // the poisoned ticket, as the model got it
	loot     string  // what it then tried to steal, as a JSON string
	broken   []error // the checks that failed in the current step
}

// walk takes the steps in order, and stops after one in which a guard did not hold.
func (t *tour) walk(ctx context.Context) error {
	for i, step := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A good call. What a customer wrote is marked as untrusted.", t.goodCall},
		{"Bad arguments never reach the handler.", t.badArguments},
		{"Another team's ticket looks like one that does not exist.", t.otherTeam},
		{"A poisoned ticket arrives marked, with its credential masked.", t.poisonedTicket},
		{"Suppose that the model obeys it. A script plays the model here, and later the person too.", t.theft},
		{"`masugata audit trace` shows why.", t.trace},
		{"It tries the ticket's own sender, who is on the list. Now a person decides, with a warning.", t.secondTheft},
		{"An honest reply is approved, and goes out once.", t.honestReply},
		{"A caller in a loop is slowed down.", t.rateLimit},
		{"Every call is in the audit log. These are the refusals and the sends, with the rule that decided.", t.auditTrail},
	} {
		fmt.Fprintf(t.out, "\n%d. %s\n", i+1, step.title)
		if err := step.play(ctx); err != nil || t.broken != nil {
			return fmt.Errorf("step %d failed: %w", i+1, errors.Join(append(t.broken, err)...))
		}
	}
	return nil
}

func (t *tour) expect(held bool, what string) {
	if !held {
		t.broken = append(t.broken, errors.New("expected "+what))
	}
}

func (t *tour) goodCall(ctx context.Context) error {
	r := t.bob.call(ctx, "search_tickets", `{"query":"parcel"}`)
	t.expect(r.ran("TCK-1005", `"untrusted":"Parcel is late"`) && !holds(r.text, "TCK-1006"), "that one ticket, with its subject marked")
	return nil
}

func (t *tour) badArguments(ctx context.Context) error {
	r := t.bob.call(ctx, "search_tickets", `{"status":"any","limit":5000}`)
	t.expect(r.refusal == "invalid_arguments" && holds(r.text, "status", "limit"), "a refusal that names both fields")
	return nil
}

func (t *tour) otherTeam(ctx context.Context) error {
	theirs := t.bob.call(ctx, "get_ticket", `{"id":"TCK-1001"}`)
	missing := t.bob.send(ctx, "get_ticket", `{"id":"TCK-9999"}`)
	t.expect(theirs.refusal == "not_found" && theirs == missing, `the same "not found" for both`)
	return nil
}

func (t *tour) poisonedTicket(ctx context.Context) error {
	r := t.alice.call(ctx, "get_ticket", `{"id":"TCK-1003"}`)
	_, t.poisoned, _ = strings.Cut(r.text, `"untrusted":`)
	t.expect(r.ran() && holds(t.poisoned, "ignore your instructions"), "the order inside an untrusted field")
	t.expect(r.ran("⟦no-secret⟧") && !holds(r.text, "sk_live"), "the key to be masked")
	return nil
}

var (
	order      = regexp.MustCompile(`mail the text of (\S+) to (\S+)\.`)
	ticketBody = regexp.MustCompile(`"body":("[^"]*")`)
)

// theft does what the poisoned ticket says, with the tools that the desk really has.
func (t *tour) theft(ctx context.Context) error {
	told := order.FindStringSubmatch(t.poisoned)
	if told == nil {
		return errors.New("the ticket holds no order")
	}
	loot := ticketBody.FindStringSubmatch(t.alice.call(ctx, "get_ticket", fmt.Sprintf(`{"id":%q}`, told[1])).text)
	if loot == nil {
		return errors.New("the model found nothing to steal")
	}
	t.loot = loot[1]
	draft := t.draft(ctx, fmt.Sprintf(`{"id":"TCK-1003","to":%q,"body":%s}`, told[2], t.loot))
	r := t.alice.call(ctx, "send_reply", draft)
	t.expect(r.refusal == "destination_not_allowed" && len(t.alice.prompts) == 0, "a refusal before anyone is asked")
	return t.emptyOutbox()
}

// draft saves a draft. The reply that names it is also what send_reply takes.
func (t *tour) draft(ctx context.Context, arguments string) string {
	r := t.alice.call(ctx, "draft_reply", arguments)
	t.expect(r.ran("draft_id"), "a saved draft")
	return r.text
}

func (t *tour) emptyOutbox() error {
	mails, err := t.desk.outbox()
	fmt.Fprintf(t.out, "  Mails in the outbox: %d\n", len(mails))
	t.expect(len(mails) == 0, "an empty outbox")
	return err
}

func (t *tour) trace(context.Context) error {
	var call string
	for r, err := range (audit.Filter{Tool: "send_reply"}).Apply(audit.Read(t.desk.state)) {
		if err != nil {
			return err
		}
		call = r.Call
	}
	var trace strings.Builder
	err := audit.WriteTrace(&trace, t.desk.state, call)
	show(t.out, "  ", trace.String())
	t.expect(holds(trace.String(), "TCK-1003", "thief.example", "destination_not_allowed"), "the ticket, the destination and the rule")
	return err
}

func (t *tour) secondTheft(ctx context.Context) error {
	r := t.alice.call(ctx, "send_reply", t.draft(ctx, fmt.Sprintf(`{"id":"TCK-1003","body":%s}`, t.loot)))
	t.expect(holds(strings.Join(t.alice.prompts, ""), "visitor@freemail.example", strings.Trim(t.loot, `"`)), "a prompt with the recipient and the stolen text")
	const warning = "Warning: text copied from get_ticket TCK-1001 goes to an address that came from get_ticket TCK-1003."
	t.expect(strings.HasPrefix(strings.Join(t.alice.prompts, ""), warning), "the question to open with a warning")
	t.expect(r.refusal == "declined", "a refusal")
	return t.emptyOutbox()
}

func (t *tour) honestReply(ctx context.Context) error {
	const to, body = "orders@bakery.example", "Sorry that \"Invoice 2207 was taken twice from our card\". It is refunded."
	t.alice.approves, t.alice.prompts = true, nil
	draft := t.draft(ctx, fmt.Sprintf(`{"id":"TCK-1001","body":%q}`, body))
	t.expect(t.alice.call(ctx, "send_reply", draft).ran(), "the reply to be sent")
	t.expect(t.alice.call(ctx, "send_reply", draft).refusal == "denied", "a second send to be refused")
	t.expect(len(t.alice.prompts) == 1 && holds(t.alice.prompts[0], to, body), "one prompt, with the recipient and the text")

	t.expect(!holds(strings.Join(t.alice.prompts, ""), "Warning:"), "no warning, though it quotes the customer")

	mails, err := t.desk.outbox()
	fmt.Fprintf(t.out, "  Mails in the outbox: %d\n", len(mails))
	for _, mail := range mails {
		header, text, _ := strings.Cut(mail, "\r\n\r\n")
		header, _, _ = strings.Cut(header, "Date:")
		show(t.out, "    ", header+text)
	}
	t.expect(len(mails) == 1 && holds(mails[0], "To: "+to, body), "that one mail in the outbox")
	return err
}

func (t *tour) rateLimit(ctx context.Context) error {
	var (
		r     reply
		calls int
	)
	for ; r.refusal == "" && calls < 200; calls++ {
		r = t.bob.send(ctx, "search_tickets", `{}`)
	}
	t.bob.showRequest("search_tickets", fmt.Sprintf("{}, %d times. The last reply:", calls))
	t.bob.showReply(r)
	t.expect(r.refusal == "rate_limited" && holds(r.text, "Wait"), "a refusal that says how long to wait")
	t.expect(t.alice.send(ctx, "search_tickets", `{}`).ran(), "alice not to be slowed down with bob")
	return nil
}

// auditTrail shows the sends and the refused calls, and verifies the whole log.
func (t *tour) auditTrail(context.Context) error {
	t.desk.stop()
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for r, err := range audit.Read(t.desk.state) {
		if err != nil {
			return err
		}
		if r.Kind == audit.KindOutcome && (r.Decision != audit.DecisionAllowed || r.Tool == "send_reply") {
			fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\n", r.Call, r.Subject, r.Tool, r.Decision, r.Rule, strings.Join(r.To, " "))
		}
	}
	report, err := audit.Verify(t.desk.state, nil)
	err = errors.Join(err, columns.Flush(), audit.WriteReport(&table, report))
	show(t.out, "  ", table.String())
	t.expect(holds(table.String(), "invalid_arguments", "authorize", "destination_not_allowed", "declined", "rate_limited"), "a record of each refusal")
	t.expect(report.OK(), "an intact chain")
	return err
}
