package guard

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/masugata-dev/masugata/internal/permit"
)

// A refused request changed nothing, but an earlier one of the same call may
// have. So each call has a count of its requests that may have changed a backend.
var changesByCall sync.Map // from weak.Pointer[permit.Permit] to *atomic.Int64

func changesOf(p *permit.Permit) *atomic.Int64 {
	call := weak.Make(p)
	count, found := changesByCall.LoadOrStore(call, new(atomic.Int64))
	if !found {
		runtime.AddCleanup(p, func(call weak.Pointer[permit.Permit]) { changesByCall.Delete(call) }, call)
	}
	return count.(*atomic.Int64)
}

type changesKey struct{}

// send makes one guarded request. check has counted it if it writes; a refusal takes that back.
func (b *backend) send(req *http.Request) (*http.Response, error) {
	resp, err := b.guarded.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if p, ended := permit.From(req.Context()); ended == nil {
		changes := changesOf(p)
		if turnedDown(resp) && writes(b.actions(resp.Request)) {
			changes.Add(-1)
		}
		resp.Request = resp.Request.WithContext(context.WithValue(req.Context(), changesKey{}, changes))
	}
	return resp, nil
}

// turnedDown reports whether the backend says that it did not act. A bare 503
// does not say so: a proxy also gives one when it loses the answer.
func turnedDown(resp *http.Response) bool {
	_, asked := retryAfter(resp)
	return asked || resp.StatusCode/100 == 4
}

// unchanged reports whether resp is a backend's, in a call that has changed no backend.
func unchanged(resp *http.Response) bool {
	if resp.Request == nil {
		return false
	}
	changes, known := resp.Request.Context().Value(changesKey{}).(*atomic.Int64)
	return known && changes.Load() == 0
}
