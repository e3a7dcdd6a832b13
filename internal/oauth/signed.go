package oauth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	maxTokenSize = 16 << 10

	// maxSkew is how far the issuer's clock may be ahead of ours. Expiry gets no
	// such grace: a token that ends early is only renewed early.
	maxSkew = time.Minute
)

var parser = jwt.NewParser(jwt.WithJSONNumber(), jwt.WithStrictDecoding())

// A signed token is from our issuer and in date. What it is for is still open.
type signed struct {
	claims
	mediaType string // the typ header, in lower case, without "application/"
	expires   time.Time
	key       fingerprint
}

// authenticate makes the checks that access tokens and ID tokens share.
func (v *Verifier) authenticate(ctx context.Context, text string) (*signed, error) {
	if len(text) > maxTokenSize {
		return nil, &refusal{"the token is larger than 16 KiB", "have the issuer put fewer groups or claims in it"}
	}
	raw := jwt.MapClaims{}
	token, _, err := parser.ParseUnverified(text, raw)
	// Base64 decoders skip line breaks, which would give a token many spellings.
	if errors.Is(err, jwt.ErrTokenMalformed) || strings.ContainsAny(text, "\r\n") {
		return nil, &refusal{"the token is not a signed JWT",
			"it may be opaque or encrypted; Auth0 issues such tokens unless the request names this API as its audience or resource"}
	}
	if err != nil || !slices.Contains(algorithms, token.Method.Alg()) {
		return nil, &refusal{"the token's signing algorithm is not accepted", "have the issuer sign with one of " + strings.Join(algorithms, ", ")}
	}
	if _, ok := token.Header["crit"]; ok {
		return nil, &refusal{"the token needs a JWT extension that is not supported", "it has a crit header"}
	}
	// This comes before the signature so that other issuers' tokens cause no fetch.
	if issuer, _ := raw["iss"].(string); issuer != v.issuer {
		return nil, &refusal{"the token is from another issuer", fmt.Sprintf("its iss is %.200q, not %q", issuer, v.issuer)}
	}
	k, err := v.checkSignature(ctx, token)
	if err != nil {
		return nil, err
	}
	t := &signed{key: k.print}
	if t.expires, err = checkDates(raw, v.now()); err != nil {
		return nil, err
	}
	if t.claims, err = readClaims(raw); err != nil {
		return nil, err
	}
	if typ, ok := token.Header["typ"]; ok {
		t.mediaType = strings.TrimPrefix(strings.ToLower(fmt.Sprint(typ)), "application/")
	}
	return t, nil
}

// checkSignature returns the published key that signed token. Keys and URLs in
// the token's own header are ignored.
func (v *Verifier) checkSignature(ctx context.Context, token *jwt.Token) (*key, error) {
	id, _ := token.Header["kid"].(string)
	content := token.Raw[:strings.LastIndexByte(token.Raw, '.')]
	find := func(s *snapshot) *key { return s.liveKeys(v.now()).find(id, token.Method.Alg()) }
	signedBy := func(k *key) bool { return k != nil && token.Method.Verify(content, token.Signature, k.public) == nil }

	known := find(v.provider.current.Load())
	if signedBy(known) {
		return known, nil
	}
	// The issuer may have a new key, even under an old id.
	latest := v.provider.refresh(ctx)
	switch k := find(latest); {
	case k != known && signedBy(k):
		return k, nil
	case k != nil:
		return nil, &refusal{"the token's signature is wrong", "it was changed, or not signed by the issuer"}
	case latest.err != nil || latest.liveKeys(v.now()) == nil || ctx.Err() != nil:
		return nil, ErrUnavailable
	}
	return nil, &refusal{"the token's signing key is unknown",
		fmt.Sprintf("the issuer publishes no single %s signing key with id %.64q (RSA keys need %d bits)", token.Method.Alg(), id, minRSABits)}
}

// checkDates returns when the token expires.
func checkDates(raw jwt.MapClaims, now time.Time) (time.Time, error) {
	err := jwt.NewValidator(jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithLeeway(maxSkew),
		jwt.WithTimeFunc(func() time.Time { return now })).Validate(raw)
	expiry, _ := raw.GetExpirationTime() // Validate reports the same error
	switch {
	case expiry != nil && !now.Before(expiry.Time):
		return time.Time{}, &refusal{"the token has expired", "if new tokens fail too, check this machine's clock"}
	case errors.Is(err, jwt.ErrTokenNotValidYet), errors.Is(err, jwt.ErrTokenUsedBeforeIssued):
		return time.Time{}, &refusal{"the token is not valid yet", "this machine's clock may be more than a minute behind the issuer's"}
	case err != nil || expiry == nil:
		return time.Time{}, &refusal{"the token's dates are missing or malformed", "exp is required; exp, nbf and iat must be numbers"}
	}
	return expiry.Time, nil
}
