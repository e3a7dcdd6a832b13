package servercli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/service"
)

// start starts the server, unless a backend's account is not in the config. Backends
// are noted for the whole process, so only a process with one server can tell.
func (c *command) start(ctx context.Context) (*service.Service, error) {
	s, err := c.server.Start(ctx, c.options)
	if err != nil {
		return nil, err
	}
	missing := missingAccounts(s.Config)
	if len(missing) == 0 || c.options.ListsOnly {
		return s, nil
	}
	err = fmt.Errorf("a backend uses the account %q, which the config does not have\n"+
		"hint: add [accounts.%[1]s] to the file that --config names; docs/accounts.md lists its keys", missing[0])
	return nil, errors.Join(err, s.Close())
}

func missingAccounts(settings *config.Config) []string {
	return slices.DeleteFunc(permit.Accounts(), func(name string) bool {
		_, found := settings.Accounts[name]
		return found
	})
}

// explainAccounts returns a line for each account.
func explainAccounts(settings *config.Config) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(settings.Accounts)) {
		a := settings.Accounts[name]
		how := "linked"
		if a.Exchange {
			how = "exchanged"
		}
		line := fmt.Sprintf("%s\t%s at %s, as client %s", name, how, a.Issuer, a.ClientID)
		if target := cmp.Or(a.Resource, a.Audience); target != "" {
			line += ", for " + target
		}
		lines = append(lines, line+"; scopes: "+cmp.Or(strings.Join(a.Scopes, " "), "none"))
	}
	for _, name := range missingAccounts(settings) {
		lines = append(lines, name+"\tused by a backend, and missing from the config")
	}
	return lines
}
