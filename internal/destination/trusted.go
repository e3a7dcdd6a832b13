package destination

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Prefixes are beginnings of URLs. The zero value covers none.
type Prefixes []string

// NewPrefix checks that prefix is a plain https URL, and returns it with its host.
func NewPrefix(prefix string) (spelled string, host Place, err error) {
	spelled, host, ok := plainURL(prefix)
	if !ok {
		return "", "", errors.New(`"` + prefix + `" is not an https URL without a query, a fragment or ".."`)
	}
	return spelled, host, nil
}

// Covers reports whether raw is a plain URL under one of ps. A prefix ends at a
// slash: "/docs" covers "/docs/a", and not "/docs-by-anyone".
func (ps Prefixes) Covers(raw string) bool {
	spelled, _, ok := plainURL(raw)
	return ok && slices.ContainsFunc(ps, func(prefix string) bool {
		return spelled == prefix || strings.HasPrefix(spelled, strings.TrimSuffix(prefix, "/")+"/")
	})
}

// plainURL refuses a URL with a query, and one whose path a server could read
// as leading out of where it starts. A fragment is never sent, so it is dropped.
func plainURL(raw string) (spelled string, host Place, ok bool) {
	raw, _, _ = strings.Cut(raw, "#")
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "https" || strings.Contains(raw, "?") {
		return "", "", false
	}
	host, err = Parse(raw)
	if err != nil || strings.ContainsAny(u.Path, `\;%?`) || strings.Contains(u.Path, "..") || strings.Contains(u.Path, "//") {
		return "", "", false
	}
	return "https://" + string(host) + "/" + strings.TrimPrefix(u.EscapedPath(), "/"), host, true
}
