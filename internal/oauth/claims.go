package oauth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/masugata-dev/masugata/internal/identity"
)

const (
	maxClaimName = 256  // dots included, so it bounds nesting too
	maxIDSize    = 1024 // a subject, client or tenant is copied into keys and logs
)

// claims holds a token's claims as text, nested objects under dotted names.
type claims struct {
	raw      map[string]any
	text     map[string][]string
	audience []string
}

func readClaims(raw map[string]any) (claims, error) {
	c := claims{raw: raw, text: make(map[string][]string, len(raw))}
	if err := c.flatten("", raw); err != nil {
		return claims{}, err
	}
	c.audience = c.text["aud"]
	return c, nil
}

func (c claims) flatten(prefix string, object map[string]any) error {
	for name, value := range object {
		name = prefix + name
		if _, taken := c.text[name]; taken || len(name) > maxClaimName {
			return &refusal{"the token's claims cannot be read",
				fmt.Sprintf("the name %.64q is over %d bytes, or is both a dotted name and a nested claim", name, maxClaimName)}
		}
		if nested, ok := value.(map[string]any); ok {
			if err := c.flatten(name+".", nested); err != nil {
				return err
			}
		} else if texts := scalars(value); texts != nil {
			c.text[name] = texts
		}
	}
	return nil
}

// scalars returns a string, number or boolean, or those in a list, as text.
func scalars(value any) []string {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	var texts []string
	for _, item := range list {
		switch item := item.(type) {
		case string:
			texts = append(texts, item)
		case json.Number:
			texts = append(texts, item.String())
		case bool:
			texts = append(texts, strconv.FormatBool(item))
		}
	}
	return slices.Clip(texts)
}

// has reports whether any of the top-level claims is present, in any form.
func (c claims) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.raw[name] != nil })
}

// one returns a claim that has a single value of a sane size, or else "".
func (c claims) one(name string) string {
	if values := c.text[name]; len(values) == 1 && len(values[0]) <= maxIDSize {
		return values[0]
	}
	return ""
}

// required is one for a claim that the token cannot do without.
func (c claims) required(name, reason string) (string, error) {
	if value := c.one(name); value != "" {
		return value, nil
	}
	return "", &refusal{reason, fmt.Sprintf("the claim %q must hold one value of 1 to %d bytes", name, maxIDSize)}
}

// subject returns the person or service that the token is about.
func (c claims) subject(p identity.Policy) (string, error) {
	const reason = "the token has no subject"
	if _, err := c.required("sub", reason); err != nil {
		return "", err
	}
	return c.required(subjectClaim(p), reason)
}

// client returns the client's id, under the first name that issuers give it.
func (c claims) client() (string, error) {
	for _, name := range []string{"client_id", "azp", "cid", "appid"} {
		if c.has(name) && c.raw[name] != "" {
			return c.required(name, "the token's client id is malformed")
		}
	}
	return "", nil
}

func subjectClaim(p identity.Policy) string { return cmp.Or(p.SubjectClaim, "sub") }
