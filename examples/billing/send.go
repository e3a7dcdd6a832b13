package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/masugata-dev/masugata/framework"
)

// Sent is the output of send_invoice.
type Sent struct {
	ID string `json:"sent" from:"server"`
}

var errNotADraft = framework.Errorf("That invoice was sent already. It will not be sent again.")

// sendInvoice writes the mail once: the text that the person approves is the
// text that goes out. The framework checks the address before it asks them.
func (b *Books) sendInvoice(ctx context.Context, who framework.Caller, in InvoiceRef) (framework.Plan[Sent], error) {
	inv, err := b.getInvoice(ctx, who, in)
	if err != nil {
		return framework.Plan[Sent]{}, err
	}
	if inv.State != "draft" {
		return framework.Plan[Sent]{}, errNotADraft
	}
	mail := inv.mail()
	return framework.Plan[Sent]{
		To:      []string{inv.Customer.Value.Email},
		Summary: fmt.Sprintf("Mail invoice %s, for %s EUR, to its customer.", inv.ID, inv.Total),
		Preview: mail,
		Run:     func(ctx context.Context) (Sent, error) { return Sent{inv.ID}, b.sendOnce(ctx, inv.ID, mail) },
	}, nil
}

// sendOnce leaves the invoice a draft unless its mail is in the outbox. Of two
// approved calls, only one finds a draft.
func (b *Books) sendOnce(ctx context.Context, id, mail string) error {
	return b.db.Transact(ctx, func(ctx context.Context) error {
		changed, err := b.db.Exec(ctx, `UPDATE invoices SET state = 'sent' WHERE id = ? AND state = 'draft'`, id)
		if err != nil {
			return framework.NotDone(err)
		}
		if changed == 0 {
			return framework.NotDone(errNotADraft)
		}
		return b.outbox.Create(ctx, id+".eml", []byte(strings.ReplaceAll(mail, "\n", "\r\n")))
	})
}

func (inv Invoice) mail() string {
	var m strings.Builder
	fmt.Fprintf(&m, "To: %s\nSubject: Invoice %s\n", inv.Customer.Value.Email, inv.ID)
	m.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n")
	for _, l := range inv.Lines.Value {
		fmt.Fprintf(&m, "%d x %s = %s: %s\n", l.Quantity, l.UnitPrice, l.amount(), l.Description)
	}
	fmt.Fprintf(&m, "\nTotal: %s EUR\n", inv.Total)
	return m.String()
}
