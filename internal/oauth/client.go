package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

const (
	grantTimeout    = 2 * fetchTimeout
	maxTokenBytes   = 32 << 10
	accessTokenType = "urn:ietf:params:oauth:token-type:access_token"
)

// ErrRefused says that the issuer will give no token for this code, refresh
// token or caller. Any other error from a [Client] may pass.
var ErrRefused = errors.New("the issuer refused")

// A Client gets users' tokens for one backend from that backend's issuer. Its
// errors quote no token. It is safe for concurrent use.
type Client struct {
	account config.Account
	secret  string
	http    *http.Client
	found   atomic.Pointer[discovery]
}

type discovery struct {
	*endpoints
	at time.Time
}

// NewClient returns the client of an account. It contacts nobody yet.
func NewClient(account config.Account, secret string) *Client {
	// A redirect would carry the secret and a token elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{account: account, secret: secret, http: &http.Client{CheckRedirect: stay, Timeout: grantTimeout}}
}

// A Flow is what both ends of one authorization code flow must agree on.
type Flow struct{ State, Verifier, RedirectURL string }

// AuthorizeURL returns where a person begins f.
func (c *Client) AuthorizeURL(ctx context.Context, f Flow) (string, error) {
	e, err := c.endpoints(ctx)
	if err != nil {
		return "", err
	}
	if e.Authorize == "" {
		return "", errors.New("the issuer's metadata has no authorization_endpoint")
	}
	// OpenID Connect gives a refresh token only with consent, and no account should be linked unseen.
	params := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(f.Verifier), oauth2.SetAuthURLParam("prompt", "consent")}
	for name, values := range c.target() {
		params = append(params, oauth2.SetAuthURLParam(name, values[0]))
	}
	client := oauth2.Config{ClientID: c.account.ClientID, Scopes: c.account.Scopes, RedirectURL: f.RedirectURL, Endpoint: oauth2.Endpoint{AuthURL: e.Authorize}}
	return client.AuthCodeURL(f.State, params...), nil
}

// Redeem trades the code in answer, the query with which the person came back from f.
func (c *Client) Redeem(ctx context.Context, f Flow, answer url.Values) (*oauth2.Token, error) {
	e, err := c.endpoints(ctx)
	if err != nil {
		return nil, err
	}
	if (e.NamesItself || answer.Has("iss")) && answer.Get("iss") != c.account.Issuer { // RFC 9207
		return nil, fmt.Errorf("%w: the answer's iss is %.200q", ErrRefused, answer.Get("iss"))
	}
	if answer.Has("error") || answer.Get("code") == "" {
		return nil, fmt.Errorf("%w: it answered %.64q", ErrRefused, answer.Get("error"))
	}
	form := c.target()
	form.Set("code", answer.Get("code"))
	form.Set("code_verifier", f.Verifier)
	form.Set("redirect_uri", f.RedirectURL)
	return c.grant(ctx, "authorization_code", form, nil)
}

// Refresh uses a refresh token. The result has the one to use next.
func (c *Client) Refresh(ctx context.Context, refreshToken string) (*oauth2.Token, error) {
	form := c.target()
	form.Set("refresh_token", refreshToken)
	return c.grant(ctx, "refresh_token", form, nil)
}

// Exchange trades a caller's access token, as in RFC 8693.
func (c *Client) Exchange(ctx context.Context, callerToken string) (*oauth2.Token, error) {
	form := c.target()
	form.Set("subject_token", callerToken)
	form.Set("subject_token_type", accessTokenType)
	form.Set("requested_token_type", accessTokenType)
	t, err := c.grant(ctx, "urn:ietf:params:oauth:grant-type:token-exchange", form, c.account.Scopes)
	if err == nil && t.AccessToken == callerToken {
		return nil, fmt.Errorf("%w: it gave the caller's own token back", ErrRefused)
	}
	return t, err
}

// Revoke asks the issuer to end a token, if it has an endpoint for that (RFC 7009).
func (c *Client) Revoke(ctx context.Context, token string) error {
	e, err := c.endpoints(ctx)
	if err != nil || e.Revoke == "" {
		return err
	}
	form := url.Values{"token": {token}}
	inHeader := c.authStyle(e) == oauth2.AuthStyleInHeader
	if !inHeader {
		form.Set("client_id", c.account.ClientID)
		if c.secret != "" {
			form.Set("client_secret", c.secret)
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.Revoke, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if inHeader {
		req.SetBasicAuth(url.QueryEscape(c.account.ClientID), url.QueryEscape(c.secret))
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered with status %d", e.Revoke, resp.StatusCode)
	}
	return nil
}

// target returns the parameters that say which backend a token is for.
func (c *Client) target() url.Values {
	form := url.Values{}
	if c.account.Resource != "" {
		form.Set("resource", c.account.Resource)
	}
	if c.account.Audience != "" {
		form.Set("audience", c.account.Audience)
	}
	return form
}

// grant makes one token request. Package clientcredentials sends any grant type, and unlike
// oauth2.Config it can name a resource in a refresh.
func (c *Client) grant(ctx context.Context, grantType string, form url.Values, scopes []string) (*oauth2.Token, error) {
	e, err := c.endpoints(ctx)
	if err != nil {
		return nil, err
	}
	form.Set("grant_type", grantType)
	request := clientcredentials.Config{
		ClientID: c.account.ClientID, ClientSecret: c.secret, AuthStyle: c.authStyle(e),
		TokenURL: e.Token, Scopes: scopes, EndpointParams: form,
	}
	t, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, grantError(answer, form.Has("subject_token"))
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return nil, unreachable
	}
	// The text of any other error may quote the answer.
	if err != nil || len(t.AccessToken) < sanitize.MinSecret || len(t.AccessToken)+len(t.RefreshToken) > maxTokenBytes {
		return nil, fmt.Errorf("%s gave no usable token", e.Token)
	}
	return t, nil
}

// grantError keeps only the status and a standard code, since the rest may quote a token.
func grantError(answer *oauth2.RetrieveError, exchange bool) error {
	status, code := answer.Response.StatusCode, answer.ErrorCode
	switch code {
	case "invalid_grant", "access_denied":
		return fmt.Errorf("%w: %s", ErrRefused, code)
	case "invalid_request", "invalid_target", "invalid_scope":
		if exchange {
			return fmt.Errorf("%w: %s", ErrRefused, code)
		}
		fallthrough
	case "invalid_client", "unauthorized_client", "unsupported_grant_type":
		return fmt.Errorf("the token endpoint answered %s; check the account's settings", code)
	}
	return fmt.Errorf("the token endpoint answered with an error, and status %d", status)
}

// authStyle is never left to the library, which would try both and so send a code or a refresh token twice.
func (c *Client) authStyle(e *endpoints) oauth2.AuthStyle {
	if c.secret != "" && (e.AuthMethods == nil || slices.Contains(e.AuthMethods, "client_secret_basic")) {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

// endpoints returns those of the config, or else of the issuer's metadata.
func (c *Client) endpoints(ctx context.Context) (*endpoints, error) {
	if c.account.TokenURL != "" {
		return &endpoints{Authorize: c.account.AuthorizeURL, Token: c.account.TokenURL, AuthMethods: []string{"client_secret_post"}}, nil
	}
	if known := c.found.Load(); known != nil && time.Since(known.at) < discoverEvery {
		return known.endpoints, nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	e, err := discover(ctx, &http.Client{CheckRedirect: checkRedirect}, c.account.Issuer)
	if err != nil {
		return nil, err
	}
	c.found.Store(&discovery{e, time.Now()})
	return e, nil
}
