package guard

import (
	"net/http"

	"github.com/masugata-dev/masugata/internal/permit"
)

// send makes one guarded request. check has counted it if it writes; a refusal takes that back.
func (b *backend) send(req *http.Request) (*http.Response, error) {
	resp, err := b.guarded.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if p, ended := permit.From(req.Context()); ended == nil && turnedDown(resp) && writes(b.actions(resp.Request)) {
		p.Call.Unchanged()
	}
	return resp, nil
}

// turnedDown reports whether the backend says that it did not act. A bare 503
// does not say so: a proxy also gives one when it loses the answer.
func turnedDown(resp *http.Response) bool {
	_, asked := retryAfter(resp)
	return asked || resp.StatusCode/100 == 4
}

// unchanged reports whether resp is from a call in which no guarded handle has changed anything.
func unchanged(resp *http.Response) bool {
	if resp.Request == nil {
		return false
	}
	p, err := permit.From(resp.Request.Context())
	return err == nil && !p.Call.HasChanged()
}
