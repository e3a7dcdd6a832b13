package guard

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/masugata-dev/masugata/internal/effect"
)

// routes tells the effect of a request to a backend.
type routes struct{ exact, lowerCase http.ServeMux }

// A route is an http.Handler only so that a ServeMux can match it.
type route struct {
	http.Handler
	pattern string
	action  action
}

func (r *routes) add(pattern string, a action) (err error) {
	method, rest, _ := strings.Cut(pattern, " ")
	if !strings.HasPrefix(rest, "/") || !a.effect.Valid() {
		return fmt.Errorf(`guard: the route %q needs the form "METHOD /path", and an effect`, pattern)
	}
	defer func() {
		if problem := recover(); problem != nil { // how ServeMux reports a bad pattern
			err = fmt.Errorf("guard: the route %q: %v", pattern, problem)
		}
	}()
	r.exact.Handle(pattern, route{pattern: pattern, action: a})
	r.lowerCase.Handle(method+" "+strings.ToLower(rest), route{pattern: pattern, action: a})
	return nil
}

// actions returns what a request does under each way that a server may read its
// path: as it is, decoded, or loosely, and each of those under its aliases. A
// call must cover them all. The first skip segments belong to the base URL.
func (r *routes) actions(method string, u *url.URL, skip int) []action {
	var all []action
	escape := func(decoded string) string { return (&url.URL{Path: decoded}).EscapedPath() }
	for _, escaped := range []string{u.EscapedPath(), escape(u.Path), escape(loosePath(u.Path))} {
		segments := strings.Split(escaped, "/")
		escaped = "/" + strings.Join(segments[min(len(segments), skip+1):], "/")
		exact, found := declared(&r.exact, method, escaped)
		if !found {
			exact.action = methodAction(method)
		}
		all = append(all, exact.action)

		tidy := strings.ToLower(path.Clean(escaped))
		if alias, found := r.alias(method, tidy); found {
			all = append(all, alias.action)
		}
		// Many servers take an ending such as ".json" for a format, unless it has a route of its own.
		if ending := path.Ext(tidy); ending != "" && !strings.HasSuffix(exact.pattern, path.Ext(escaped)) {
			if alias, found := r.alias(method, strings.TrimSuffix(tidy, ending)); found {
				all = append(all, alias.action)
			}
		}
	}
	return all
}

// alias finds the route of a path in lower case, with or without a last slash.
func (r *routes) alias(method, tidy string) (route, bool) {
	if found, ok := declared(&r.lowerCase, method, tidy); ok {
		return found, true
	}
	return declared(&r.lowerCase, method, tidy+"/")
}

var percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// loosePath reads a decoded path as the most lenient servers do: decoded once
// more, with '\' for '/', and without ";parameters".
func loosePath(decoded string) string {
	decoded = percentEscape.ReplaceAllStringFunc(decoded, func(escape string) string {
		char, _ := url.PathUnescape(escape) // one at a time, so that a stray '%' hides none
		return char
	})
	segments := strings.Split(strings.ReplaceAll(decoded, `\`, "/"), "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	return strings.Join(segments, "/")
}

func declared(mux *http.ServeMux, method, escaped string) (route, bool) {
	decoded, _ := url.PathUnescape(escaped) // it was escaped by package url
	handler, _ := mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: decoded, RawPath: escaped}})
	found, ok := handler.(route)
	return found, ok
}

func methodAction(method string) action {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return action{effect: effect.Read}
	case http.MethodPost:
		return additiveWrite
	case http.MethodPut, http.MethodPatch:
		return action{effect: effect.Write}
	}
	return action{effect: effect.Destroy}
}
