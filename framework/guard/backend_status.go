package guard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

const (
	maxErrorBody = 64 << 10
	usualWait    = 5 * time.Second // if the backend names none
	longestWait  = 24 * time.Hour
)

// CheckStatus returns nil for a status of 2xx, and otherwise an error to return
// from the tool as it is. It may read the body, and does not close it.
//
//   - 403, 404 and 410 are [framework.ErrNotFound].
//   - 400, 409 and 422 give the model the body, marked as untrusted.
//   - 429 and 503 tell the model how long to wait.
//   - Any other gives the model only the status.
//   - A 301 or 302 that turned the request into a GET is an error, whatever followed.
//
// The error is a [framework.NotDone] if no guarded handle can have changed anything
// in this call. Changes by other means are not seen, so make those last.
func CheckStatus(resp *http.Response) error {
	if turnedIntoGET(resp) {
		return framework.Errorf("The backend redirected the request, and did not say whether it carried it out.")
	}
	if resp.StatusCode/100 == 2 {
		return nil
	}
	err := statusError(resp)
	if unchanged(resp) {
		return framework.NotDone(err)
	}
	return err
}

// turnedIntoGET reports whether resp answers the GET that a client makes of another
// method after a 301 or 302. Only a 303 says that the first request was carried out.
func turnedIntoGET(resp *http.Response) bool {
	for resp.Request != nil && resp.Request.Response != nil {
		method := resp.Request.Method
		resp = resp.Request.Response
		if resp.StatusCode != http.StatusSeeOther && resp.Request != nil && resp.Request.Method != method {
			return true
		}
	}
	return false
}

func statusError(resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return framework.ErrNotFound
	case http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity:
		// Without its body, the status still tells the model that its request was at fault.
		if body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)); len(body) > 0 {
			return framework.Errorf("The backend refused the request, with status %d: %s", resp.StatusCode, body)
		}
	case http.StatusUnauthorized:
		return framework.Errorf("The backend did not accept the credential. Other arguments will not help; tell the user.")
	case http.StatusTooManyRequests:
		return &pipeline.Refusal{Code: pipeline.CodeRateLimited, Text: "The backend is limiting requests.", Wait: modelWait(resp)}
	case http.StatusServiceUnavailable:
		return &pipeline.Refusal{Code: pipeline.CodeBusy, Text: "The backend is not available.", Wait: modelWait(resp)}
	}
	return framework.Errorf("The backend answered with status %d.", resp.StatusCode)
}

func modelWait(resp *http.Response) time.Duration {
	wait, asked := retryAfter(resp)
	if !asked {
		return usualWait
	}
	return min(max(wait, time.Second), longestWait)
}

var errUnreachable = refuse(pipeline.CodeBusy, "The server cannot reach its backend. Try again later.")

// JSON makes a request through a client from [Backend], with body as JSON unless
// it is nil. It applies [CheckStatus], and decodes the answer with encoding/json.
// With struct{} for Out, it ignores the answer; a 204 gives the zero Out.
//
// Put a caller's value into path with url.PathEscape, or with url.Values.
func JSON[Out any](ctx context.Context, client *http.Client, method, path string, body any) (out Out, err error) {
	req, err := newJSONRequest(ctx, method, path, body)
	if err != nil {
		return out, err
	}
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return out, fmt.Errorf("%w (%w)", errUnreachable, err)
	}
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	if err := CheckStatus(resp); err != nil {
		return out, err
	}
	if _, ignored := any(out).(struct{}); ignored || resp.StatusCode == http.StatusNoContent {
		return out, nil
	}
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(answer, &out); err != nil {
		return out, fmt.Errorf("decoding the backend's answer: %w", err)
	}
	return out, nil
}

func newJSONRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	header := http.Header{"Accept": {"application/json"}}
	var encoded []byte
	if body != nil {
		var err error
		encoded, err = json.Marshal(body)
		if err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(ctx, method, path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return req, nil
}
