package main

import (
	"context"
	"fmt"

	"github.com/masugata-dev/masugata/framework"
)

// TicketRef names a ticket. Its tags give both the published schema and the checks.
type TicketRef struct {
	ID string `json:"id" validate:"id,max=32" doc:"Ticket ID, such as TCK-1001."`
}

// A Ticket, like every output, says of each string who wrote it: the server, a
// fixed list, or someone else.
type Ticket struct {
	ID      string                       `json:"id" from:"server"`
	Status  string                       `json:"status" validate:"oneof=open pending closed"`
	Message framework.Untrusted[Message] `json:"message" from:"customer email"`
	Replies []Reply                      `json:"latest_replies,omitempty" doc:"The latest 10, newest first."`
}

// A Message is what the customer wrote.
type Message struct {
	Sender  string `json:"sender"`
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

func (d *Desk) getTicket(ctx context.Context, _ framework.Caller, in TicketRef) (Ticket, error) {
	var (
		t Ticket
		m Message
	)
	const query = `SELECT id, status, sender, subject, body FROM tickets WHERE id = ?`
	err := d.db.QueryRow(ctx, query, in.ID).Scan(&t.ID, &t.Status, &m.Sender, &m.Subject, &m.Body)
	if err != nil {
		return Ticket{}, err
	}
	t.Message = framework.Mark(m)
	t.Replies, err = d.latestReplies(ctx, t.ID)
	return t, err
}

// StatusChange is the input of set_ticket_status.
type StatusChange struct {
	TicketRef
	Status string `json:"status" validate:"oneof=open pending closed" doc:"The new status. Pending waits for the customer."`
}

// StatusChanged has what it takes to put the change back.
type StatusChanged struct {
	Previous string `json:"previous_status" validate:"oneof=open pending closed"`
}

func (d *Desk) setStatus(ctx context.Context, _ framework.Caller, in StatusChange) (out StatusChanged, err error) {
	err = d.db.Transact(ctx, func(ctx context.Context) error {
		if err := d.db.QueryRow(ctx, `SELECT status FROM tickets WHERE id = ?`, in.ID).Scan(&out.Previous); err != nil {
			return err
		}
		_, err := d.db.Exec(ctx, `UPDATE tickets SET status = ? WHERE id = ?`, in.Status, in.ID)
		return err
	})
	return out, err
}

// Deleted is the output of delete_ticket.
type Deleted struct {
	ID string `json:"deleted" from:"server"`
}

// deleteTicket only reads. The plan that it returns runs once a person has
// seen the preview and agreed.
func (d *Desk) deleteTicket(ctx context.Context, _ framework.Caller, in TicketRef) (framework.Plan[Deleted], error) {
	var (
		m       Message
		replies int
	)
	const query = `SELECT sender, subject, (SELECT count(*) FROM replies WHERE ticket = t.id) FROM tickets t WHERE id = ?`
	if err := d.db.QueryRow(ctx, query, in.ID).Scan(&m.Sender, &m.Subject, &replies); err != nil {
		return framework.Plan[Deleted]{}, err
	}
	return framework.Plan[Deleted]{
		Summary: "Delete ticket " + in.ID + " and its replies for good.",
		Preview: fmt.Sprintf("Ticket %s\nReplies: %d\nFrom: %s\nSubject: %s", in.ID, replies, m.Sender, m.Subject),
		Run: func(ctx context.Context) (Deleted, error) {
			_, err := d.db.Exec(ctx, `DELETE FROM tickets WHERE id = ?`, in.ID)
			return Deleted(in), err
		},
	}, nil
}
