package main

import (
	"context"
	"errors"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
)

// A Reply is a draft, or one that was sent. A model wrote it, perhaps to
// someone's order, so it comes back as untrusted too.
type Reply struct {
	DraftID int64                       `json:"draft_id"`
	State   string                      `json:"state" validate:"oneof=draft sending sent"`
	To      framework.Untrusted[string] `json:"to" from:"saved reply"`
	Body    framework.Untrusted[string] `json:"body" from:"saved reply"`
}

func (d *Desk) latestReplies(ctx context.Context, ticket string) ([]Reply, error) {
	scan := func(row guard.Row) (r Reply, err error) {
		err = row.Scan(&r.DraftID, &r.State, &r.To.Value, &r.Body.Value)
		return r, err
	}
	const query = `SELECT id, state, recipient, body FROM replies WHERE ticket = ? ORDER BY id DESC LIMIT 10`
	return guard.Select(ctx, d.db, scan, query, ticket)
}

// NewDraft is the input of draft_reply.
type NewDraft struct {
	TicketRef
	Body string `json:"body" validate:"min=1,max=10000" doc:"The reply, as plain text."`
	To   string `json:"to,omitzero" validate:"email" doc:"The recipient, if not the ticket's sender."`
}

// DraftRef names a saved draft.
type DraftRef struct {
	DraftID int64 `json:"draft_id" validate:"min=1" doc:"The number of a saved draft."`
}

func (d *Desk) draftReply(ctx context.Context, _ framework.Caller, in NewDraft) (out DraftRef, err error) {
	err = d.db.QueryRow(ctx, `
		INSERT INTO replies (ticket, recipient, body)
		SELECT id, coalesce(nullif(?, ''), sender), ? FROM tickets WHERE id = ?
		RETURNING id`, in.To, in.Body, in.ID).Scan(&out.DraftID)
	return out, err
}

// Sent is the output of send_reply.
type Sent struct {
	DraftID int64 `json:"sent"`
}

var errNotADraft = framework.Errorf("That draft was sent already, or may have been, or is gone. It will not be sent again.")

// sendReply loads the draft once. The same letter is checked against the
// destinations, shown to the person, and mailed.
func (d *Desk) sendReply(ctx context.Context, _ framework.Caller, in DraftRef) (framework.Plan[Sent], error) {
	var (
		l     letter
		state string
	)
	// The subject is our own, so no customer's text gets into a header.
	const query = `SELECT state, recipient, 'Your ticket ' || ticket, body FROM replies WHERE id = ?`
	if err := d.db.QueryRow(ctx, query, in.DraftID).Scan(&state, &l.to, &l.subject, &l.body); err != nil {
		return framework.Plan[Sent]{}, err
	}
	if state != "draft" {
		return framework.Plan[Sent]{}, errNotADraft
	}
	return framework.Plan[Sent]{
		To:      []string{l.to},
		Summary: "Mail this reply to " + l.to + ".",
		Preview: "Subject: " + l.subject + "\n\n" + l.body,
		Run:     func(ctx context.Context) (Sent, error) { return Sent(in), d.sendOnce(ctx, in.DraftID, l) },
	}, nil
}

// sendOnce claims the draft before it mails it. Of two approved calls only one
// gets the claim, and after a crash the draft stays claimed.
func (d *Desk) sendOnce(ctx context.Context, id int64, l letter) error {
	if err := d.move(ctx, id, "draft", "sending"); err != nil {
		return framework.NotDone(err)
	}
	switch err := d.mail.send(ctx, l); {
	case errors.Is(err, errUnconfirmed):
		return err // the model is told that the mail may have gone
	case err != nil:
		err = errors.Join(err, d.move(ctx, id, "sending", "draft"))
		return framework.NotDone(framework.Errorf("The mail could not be sent: %w", err))
	}
	return d.move(ctx, id, "sending", "sent")
}

func (d *Desk) move(ctx context.Context, id int64, from, to string) error {
	changed, err := d.db.Exec(ctx, `UPDATE replies SET state = ? WHERE id = ? AND state = ?`, to, id, from)
	if err == nil && changed == 0 {
		return errNotADraft
	}
	return err
}
