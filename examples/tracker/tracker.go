package main

import (
	"context"
	"io"
	"net/http"

	"github.com/masugata-dev/masugata/framework/guard"
)

// A Tracker holds what the handlers share. Its client is a guarded handle: it
// adds the caller's own token, and stops a Read tool from changing anything.
type Tracker struct {
	url string
	api *http.Client
}

func (t *Tracker) open(context.Context, string) (_ io.Closer, err error) {
	t.api, err = guard.Backend(t.url, guard.BackendOptions{Account: "tracker"})
	return nil, err
}
