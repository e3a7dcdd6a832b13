package oauth

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxKeys    = 256
	minRSABits = 2048
	maxRSABits = 8192
)

// algorithms is every algorithm accepted. None is symmetric: a published key
// must never be enough to sign.
var (
	rsaAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	ecAlgorithms  = map[string]string{"P-256": "ES256", "P-384": "ES384", "P-521": "ES512"}
	algorithms    = append([]string{"ES256", "ES384", "ES512", "EdDSA"}, rsaAlgorithms...)
)

// A key is one of the issuer's public signing keys.
type key struct {
	id         string
	public     crypto.PublicKey
	algorithms []string

	// print covers all of the above, so an id reused for a new key changes it.
	print fingerprint
}

type fingerprint [sha256.Size]byte

// A keySet is the issuer's keys as published at one moment.
type keySet map[fingerprint]*key

// find returns the key that a token's header names. Without an id there must
// be only one candidate, so that a token costs one signature check.
func (s keySet) find(id, algorithm string) *key {
	var found *key
	for _, k := range s {
		if (id == "" || id == k.id) && slices.Contains(k.algorithms, algorithm) {
			if found != nil {
				return nil
			}
			found = k
		}
	}
	return found
}

// fetchKeys reads a JWK Set, leaving out what is not a sound signing key. An
// empty set is no error: the issuer may have withdrawn every key.
func fetchKeys(ctx context.Context, client *http.Client, address string) (keySet, error) {
	var doc struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := getJSON(ctx, client, address, &doc); err != nil {
		return nil, err
	}
	if doc.Keys == nil || len(doc.Keys) > maxKeys {
		return nil, fmt.Errorf("%s is not a JWK Set of at most %d keys", address, maxKeys)
	}
	set := keySet{}
	for _, raw := range doc.Keys {
		if k := parseKey(raw); k != nil {
			set[k.print] = k
		}
	}
	return set, nil
}

func parseKey(raw []byte) *key {
	var jwk jose.JSONWebKey
	var limits struct {
		Ops []string `json:"key_ops"` // go-jose does not read it
	}
	if jwk.UnmarshalJSON(raw) != nil || json.Unmarshal(raw, &limits) != nil {
		return nil
	}
	if jwk.Use != "" && jwk.Use != "sig" || limits.Ops != nil && !slices.Contains(limits.Ops, "verify") {
		return nil
	}
	usable := algorithmsFor(jwk.Key)
	if jwk.Algorithm != "" {
		usable = slices.DeleteFunc(usable, func(a string) bool { return a != jwk.Algorithm })
	}
	if len(usable) == 0 {
		return nil
	}
	thumbprint, err := jwk.Thumbprint(crypto.SHA256)
	if err != nil {
		return nil
	}
	return &key{jwk.KeyID, jwk.Key, usable, sha256.Sum256(fmt.Appendf(thumbprint, "%q%q", jwk.KeyID, usable))}
}

// algorithmsFor returns nothing for a symmetric, private or weak key.
func algorithmsFor(public crypto.PublicKey) []string {
	switch k := public.(type) {
	case *rsa.PublicKey:
		if bits := k.N.BitLen(); minRSABits <= bits && bits <= maxRSABits {
			return slices.Clone(rsaAlgorithms)
		}
	case *ecdsa.PublicKey:
		return []string{ecAlgorithms[k.Params().Name]}
	case ed25519.PublicKey:
		return []string{"EdDSA"}
	}
	return nil
}
