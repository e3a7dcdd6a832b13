package pipeline

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A download is invoked twice, with the same caller and arguments. The model's
// call gets a link. Opening the link repeats the call with a sink, and only then
// does Run run.

// download takes the place of the last steps.
func (c *call) download(ctx context.Context, plan catalog.Plan) (Outcome, error) {
	if c.Sink != nil {
		return c.sendFile(ctx, plan)
	}
	link, err := c.newLink(ctx)
	if err != nil {
		return Outcome{}, err
	}
	return c.result(func(dst []byte, cleaner sanitize.Cleaner, limit int) ([]byte, bool, error) {
		return c.Endpoint.Output.Encode(dst, reflect.ValueOf(link).Elem(), cleaner, limit)
	})
}

func (c *call) newLink(ctx context.Context) (*download.Link, error) {
	p := c.pipeline
	if len(c.Arguments) > download.MaxArguments {
		return nil, &Refusal{Code: CodeInvalid, Text: "The arguments of a download may have at most 8 KiB."}
	}
	if c.Page == nil {
		return nil, &Refusal{Code: CodeUnavailable, Text: "The server has no page on which the user could open a file."}
	}
	index, err := c.Page.Index()
	if err != nil {
		return nil, unavailable(err)
	}
	_, wait, err := p.Store.Take(ctx, c.key, download.Limit)
	if err != nil {
		return nil, unavailable(err)
	}
	if wait > 0 {
		return nil, &Refusal{Code: CodeRateLimited, Text: "You have asked for too many links.", Wait: wait}
	}
	expires := p.Now().Add(download.Life).UTC().Truncate(time.Second)
	request := download.Request{Caller: c.Caller, Call: c.id, Tool: c.Endpoint.Name, Arguments: c.Arguments, Expires: expires}
	for _, account := range p.Config.Accounts {
		if account.Exchange {
			request.Token = c.Caller.Token()
		}
	}
	id, err := p.Links.Keep(ctx, request)
	if err != nil {
		return nil, unavailable(err)
	}
	return &download.Link{URL: index + id, Expires: expires}, nil
}

type fileKey struct{}

// File returns what the Run of a download writes to.
func File(ctx context.Context) *download.File { return ctx.Value(fileKey{}).(*download.File) }

// sendFile returns an outcome with no value, as the caller's model is handed nothing.
func (c *call) sendFile(ctx context.Context, plan catalog.Plan) (Outcome, error) {
	file := download.NewFile(c.Endpoint.File, c.Sink, c.cleaner)
	defer file.Close()
	_, err := supervise(context.WithValue(ctx, fileKey{}, file), c, stepRun, plan.Run)
	if err == nil {
		err = file.Finish()
	}
	if errors.Is(err, download.ErrNotTaken) {
		return Outcome{}, &Refusal{Code: CodeCancelled, Text: "The download was cancelled."}
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Decision: audit.DecisionAllowed, Ending: audit.OutcomeOK}, nil
}
