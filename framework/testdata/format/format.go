// Package format must not compile: a stranger's text would leave as the server's.
package format

import (
	"context"

	"github.com/masugata-dev/masugata/framework"
)

func wrong(ctx context.Context, subject string) error {
	framework.Progressf(ctx, 1, 2, subject)
	return framework.Errorf("Ticket "+subject+" is locked (%d)", 1)
}

func right(subject string) error {
	const locked = "Ticket %s is locked"
	return framework.Errorf(locked+" (%d)", subject, 1)
}
