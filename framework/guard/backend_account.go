package guard

import (
	"context"
	"errors"
	"net/http"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// declareAccount checks the option Account, and notes it for the server's start and for "explain".
func (b *backend) declareAccount() error {
	switch o := b.options; {
	case o.Account == "":
		return nil
	case o.Credential != nil || o.Secret.Reveal() != "":
		return errors.New("guard: with Account, set neither Secret nor Credential")
	case !config.ValidAccountName(o.Account):
		return errors.New("guard: " + config.BadAccountName)
	}
	permit.NoteAccount(b.options.Account)
	return nil
}

// sentToken is the context key of a *string, in which a request's token is noted.
type sentToken struct{}

// accountToken returns the caller's own token.
func (b *backend) accountToken(ctx context.Context) (string, error) {
	token, err := pipeline.AccountToken(ctx, b.options.Account)
	if sent, ok := ctx.Value(sentToken{}).(*string); ok {
		*sent = token
	}
	return token, err
}

// sendRenewing is send, and once more with a new token if the backend does not accept an account's.
func (b *backend) sendRenewing(req *http.Request) (*http.Response, error) {
	if b.options.Account == "" {
		return b.send(req)
	}
	var sent string
	resp, err := b.send(req.WithContext(context.WithValue(req.Context(), sentToken{}, &sent)))
	if err != nil {
		return nil, err
	}
	resp.Request = resp.Request.WithContext(req.Context())
	if resp.StatusCode != http.StatusUnauthorized {
		return resp, nil
	}
	rejected := pipeline.RejectAccountToken(req.Context(), b.options.Account, sent) == nil
	if !rejected || !b.repeatable(resp.Request) {
		return resp, nil
	}
	_ = resp.Body.Close()
	again, err := rewound(req)
	if err != nil {
		return nil, err
	}
	return b.send(again)
}
