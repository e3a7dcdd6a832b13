package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"mime"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/schema"
	"github.com/masugata-dev/masugata/lint"
)

var callsPerMinute = map[effect.Effect]int{
	effect.Read: 120, effect.Draft: 30, effect.Write: 30, effect.Fetch: 30, effect.Destroy: 10, effect.Send: 10,
}

var (
	// ValidName reports whether a server, endpoint or group may have this name.
	ValidName  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`).MatchString
	validScope = regexp.MustCompile(`^[!#-\[\]-~]+$`).MatchString // RFC 6749
)

// BadName is the problem with a name that is not valid.
const BadName = "the name is not valid; fix: use 1 to 40 letters, digits, '_' and '-'"

const unauthorized = "neither Authorize nor ScopeOnly; fix: write Authorize, or say in ScopeOnly why the scopes are enough"

// NewEndpoint fills in the defaults, and notes in Problems each question that is left open.
func NewEndpoint(spec Spec, code Code) *Endpoint {
	e := &Endpoint{Spec: spec, Code: code}
	e.Scopes, e.Attaches = slices.Clone(e.Scopes), slices.Clone(e.Attaches)
	e.ScopeOnly = strings.TrimSpace(e.ScopeOnly)
	e.AnyDestination = strings.TrimSpace(e.AnyDestination)
	e.Public = strings.TrimSpace(e.Public)
	e.LastingGrant = strings.TrimSpace(e.LastingGrant)
	e.checkSpec()
	e.checkDestinations()
	e.checkQuestions()
	if err := errors.Join(e.checkLasting(), e.setTrustedURLs(e.TrustedURLs)); err != nil {
		e.Problems = append(e.Problems, strings.Split(err.Error(), "\n")...)
	}

	e.Rate = cmp.Or(e.Rate, config.Rate{Calls: callsPerMinute[e.Effect], Per: time.Minute})
	e.Timeout = cmp.Or(e.Timeout, 30*time.Second)
	e.MaxResult = cmp.Or(e.MaxResult, 32<<10)
	e.define()
	return e
}

// OrScopeOnly returns e, or a copy with this reason if e has neither Authorize nor a reason of its own.
func (e *Endpoint) OrScopeOnly(reason string) *Endpoint {
	reason = strings.TrimSpace(reason)
	if reason == "" || e.Authorizes || e.ScopeOnly != "" {
		return e
	}
	covered := *e
	covered.ScopeOnly = reason
	covered.Problems = slices.DeleteFunc(slices.Clone(e.Problems), func(p string) bool { return p == unauthorized })
	return &covered
}

// Need notes problem unless ok.
func (c *Code) Need(ok bool, problem string) {
	if !ok {
		c.Problems = append(c.Problems, problem)
	}
}

// NoteTypeProblems notes those of the "input" or "output" type.
func (c *Code) NoteTypeProblems(side string, problems []schema.Problem) {
	for _, p := range problems {
		where := side
		if p.Field != "" {
			where += " field " + p.Field
		}
		c.Problems = append(c.Problems, fmt.Sprintf("%s: %s; fix: %s", where, p.Text, p.Fix))
	}
}

func (e *Endpoint) checkSpec() {
	e.Need(ValidName(e.Name), BadName)
	e.Need(strings.TrimSpace(e.Description) != "" && utf8.RuneCountInString(e.Description) <= 1024,
		"Description is empty or too long; fix: say what it does, in at most 1,024 characters")
	e.Need(e.Effect.Valid(), "no Effect; fix: set Effect to Read, Draft, Write, Destroy, Fetch or Send")
	e.Need(len(e.Scopes) > 0, `no Scopes; fix: name the scope that a caller needs, such as "tickets:read"`)
	for _, scope := range e.Scopes {
		e.Need(validScope(scope), fmt.Sprintf("Scopes: %q is not a scope; fix: use ASCII with no spaces or quotes, one scope an entry", scope))
	}
	e.Need(e.Authorizes || e.ScopeOnly != "", unauthorized)
	e.Need(!e.Authorizes || e.ScopeOnly == "", "both Authorize and ScopeOnly; fix: keep one")
	e.Need(e.Effect == effect.Write || !e.Additive && e.Group == "", "only a Write tool has Additive or Group; fix: drop them")
	e.Need(e.Group == "" || ValidName(e.Group), "Group: "+BadName)
	e.Need(e.Rate == config.Rate{} || e.Rate.Calls > 0 && e.Rate.Per > 0, "Rate needs Calls and Per above 0; fix: set both, or neither")
	e.Need(e.Timeout >= 0 && e.MaxResult >= 0, "Timeout or MaxResult is below 0; fix: leave it out for the default")
	for _, mediaType := range e.Attaches {
		parsed, _, _ := mime.ParseMediaType(mediaType)
		e.Need(parsed == mediaType && strings.Contains(parsed, "/") && !strings.Contains(parsed, "*"),
			fmt.Sprintf(`Attaches: %q is not one media type; fix: write it as "image/png"`, mediaType))
	}
}

func (e *Endpoint) checkDestinations() {
	listed, anywhere := len(e.Destinations) > 0, e.AnyDestination != ""
	if !e.Effect.Outbound() {
		e.Need(!listed && !anywhere, "only Fetch and Send have destinations; fix: take that effect, or drop them")
		return
	}
	e.Need(listed != anywhere, "it needs either Destinations or AnyDestination; fix: list where it may go, or say why no list can be given")
	if err := e.setDestinations(e.Destinations); err != nil {
		e.Need(false, "Destinations: "+err.Error()+"; fix: use one of those forms")
	}
	e.Allowed.Any = anywhere
}

func (e *Endpoint) setDestinations(entries []string) (err error) {
	e.Destinations = slices.Clone(entries)
	e.Allowed, err = destination.NewList(entries)
	return err
}

// checkLasting allows a lasting grant only where a stranger's text can choose
// among things, but cannot write anything.
func (e *Endpoint) checkLasting() error {
	switch {
	case e.LastingGrant == "":
		return nil
	case e.Effect != effect.Write || e.Group != "" || e.NoGrant:
		return errors.New("a lasting grant is for one Write tool that takes grants, and never for a group; fix: drop it, or the group")
	case e.OpenField != "":
		return fmt.Errorf("with a lasting grant, no argument may hold free text, and %s can; fix: make it an enum, a number, a date or an id", e.OpenField)
	}
	return nil
}

func (e *Endpoint) setTrustedURLs(reasons map[string]string) error {
	e.TrustedURLs, e.Trusted = maps.Clone(reasons), nil
	for _, prefix := range slices.Sorted(maps.Keys(reasons)) {
		spelled, host, err := destination.NewPrefix(prefix)
		switch {
		case e.Effect != effect.Fetch:
			return errors.New("only a Fetch tool has trusted URLs; fix: drop them")
		case err != nil:
			return fmt.Errorf(`trusted URLs: %w; fix: write it as "https://docs.example/guide/"`, err)
		case !e.Allowed.Allows(host):
			return fmt.Errorf("the trusted URL %q is outside the tool's destinations; fix: add its host to them, or drop it", prefix)
		case strings.TrimSpace(reasons[prefix]) == "":
			return fmt.Errorf("the trusted URL %q has no reason; fix: say why no stranger can read its requests", prefix)
		}
		e.Trusted = append(e.Trusted, spelled)
	}
	return nil
}

// Check returns every problem of a server with these instructions and endpoints, one a line.
func Check(instructions string, endpoints ...*Endpoint) error {
	var problems []error
	names, uris := map[string]bool{}, map[string]bool{}
	for _, e := range endpoints {
		report := func(problem string) { problems = append(problems, fmt.Errorf("%s %q: %s", e.Kind, e.Name, problem)) }
		name := strings.ToLower(e.Label())
		if names[name] {
			report("the name is used twice, in some letter case; fix: rename one")
		}
		if e.Kind == Resource && uris[e.URI] {
			report("the URI is used twice; fix: change one")
		}
		names[name], uris[e.URI] = true, true
		for _, problem := range e.Problems {
			report(problem)
		}
	}
	for _, f := range lint.Errors(Shown(instructions, endpoints)) {
		problems = append(problems, fmt.Errorf("%q: %s: %s; fix: reword it (lint rule %s)", f.Tool, f.Field, f.Message, f.Rule))
	}
	return errors.Join(problems...)
}

// Shown returns all that a model would read of a server.
func Shown(instructions string, endpoints []*Endpoint) lint.Server {
	shown := lint.Server{Instructions: instructions}
	for _, e := range endpoints {
		switch {
		case e.Definition == nil: // it has a problem that is reported already
		case e.Kind.Completes(): // no list shows it
		case e.Kind == Tool:
			shown.Tools = append(shown.Tools, e.Definition)
		case e.Kind == Prompt:
			shown.Prompts = append(shown.Prompts, e.Definition)
		default:
			shown.Resources = append(shown.Resources, e.Definition)
		}
	}
	return shown
}
