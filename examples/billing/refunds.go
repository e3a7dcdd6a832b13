package main

import (
	"context"
	"fmt"

	"github.com/masugata-dev/masugata/framework"
)

// Refund is the input of issue_refund.
//
// A model that retries may well make up a new idempotency key, so there is
// none. It says how much it believes was refunded before, and that stops being
// true as soon as one refund goes through.
type Refund struct {
	InvoiceRef
	Amount Money  `json:"amount" validate:"decimal=13.2,gt=0" doc:"How much to pay back now, in euros."`
	Before Money  `json:"refunded_before" validate:"decimal=13.2,gte=0" doc:"The invoice's refunded amount, from get_invoice. Keep it the same on a retry."`
	Reason string `json:"reason" validate:"min=1,max=200" doc:"Why, for the books."`
}

// Refunded is the output of issue_refund.
type Refunded struct {
	Number   int64 `json:"refund"`
	Refunded Money `json:"refunded" validate:"decimal=2" doc:"All refunds of the invoice, this one included."`
}

// A ceiling is on all refunds of one invoice together, so that several small
// ones cannot get round it.
const baseCeiling = 50 * Euro

var ceilings = map[string]Money{"supervisor": 500 * Euro, "manager": 5000 * Euro}

func underCeiling(_ context.Context, who framework.Caller, in Refund) error {
	ceiling := baseCeiling
	for _, role := range who.Claims("roles") {
		ceiling = max(ceiling, ceilings[role])
	}
	if in.Before+in.Amount > ceiling {
		return framework.Errorf("This user may refund at most %d euros of one invoice, in all. Someone with a higher role must do it.", int64(ceiling/Euro))
	}
	return nil
}

// refundable returns the invoice, if in can be taken from it as it is now.
func (b *Books) refundable(ctx context.Context, in Refund) (Summary, error) {
	inv, err := b.summary(ctx, in.Invoice)
	switch {
	case err != nil:
	case inv.State != "paid":
		err = framework.Errorf("Only a paid invoice can be refunded.")
	case inv.Refunded != in.Before:
		err = framework.Errorf("Nothing was refunded now: refunded_before is not the invoice's refunded amount. " +
			"If this was a retry, the refund may already have been made. Read the invoice, and tell the user.")
	case in.Amount > inv.Total-inv.Refunded:
		err = framework.Errorf("That is more than is left of what the customer paid.")
	}
	return inv, err
}

// issueRefund checks twice: now, so that nobody is asked in vain, and again in
// the transaction that pays, where no other refund can come between.
func (b *Books) issueRefund(ctx context.Context, who framework.Caller, in Refund) (framework.Plan[Refunded], error) {
	inv, err := b.refundable(ctx, in)
	if err != nil {
		return framework.Plan[Refunded]{}, err
	}
	return framework.Plan[Refunded]{
		Summary: fmt.Sprintf("Refund %s EUR of invoice %s.", in.Amount, inv.ID),
		Preview: fmt.Sprintf("Paid: %s EUR\nRefunded before: %s EUR\nTo: %s, %q", inv.Total, inv.Refunded, inv.CustomerID, inv.Customer.Value.Name),
		Run:     func(ctx context.Context) (Refunded, error) { return b.refundOnce(ctx, who, in) },
	}, nil
}

func (b *Books) refundOnce(ctx context.Context, who framework.Caller, in Refund) (Refunded, error) {
	out := Refunded{Refunded: in.Before + in.Amount}
	err := b.db.Transact(ctx, func(ctx context.Context) error {
		if _, err := b.refundable(ctx, in); err != nil {
			return framework.NotDone(err)
		}
		const add = `INSERT INTO refunds (invoice, amount, reason, issued_by) VALUES (?, ?, ?, ?) RETURNING number`
		return b.db.QueryRow(ctx, add, in.Invoice, in.Amount, in.Reason, who.Subject).Scan(&out.Number)
	})
	return out, err
}
