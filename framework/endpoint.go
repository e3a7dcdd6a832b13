package framework

import (
	"cmp"
	"fmt"
	"mime"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/schema"
)

type kind string

const (
	kindTool     kind = "tool"
	kindResource kind = "resource"
	kindPrompt   kind = "prompt"
)

// An endpoint is a tool, resource or prompt as the pipeline sees it.
type endpoint struct {
	kind   kind
	name   string
	effect effect.Effect
	scopes []string

	// The opt-outs, by their reasons.
	scopeOnly, anyDestination, public string

	prepares  bool // whether the author wrote Prepare
	validates bool // whether decoding runs methods of the author's
	additive  bool
	adopted   bool
	attaches  []string
	timeout   time.Duration
	maxResult int

	// The operator's config can change these, in a service's own copy.
	rate              Rate
	destinations      []string
	allowed           destination.List
	group             string
	pageOnly, noGrant bool
	waivers           map[string]waiver // by client

	decode func(raw []byte) (arguments, []schema.FieldError)
	output *schema.Output
	uri    *uritemplate.Template // of a resource
	text   string                // of a prompt

	list       mcp.MCPMethod  // the list that it is on
	definition jsontext.Value // its entry there
	problems   []string
}

var defaultRates = map[Effect]int{Read: 120, Draft: 30, Write: 30, Fetch: 30, Destroy: 10, Send: 10} // a minute

var (
	validName  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`).MatchString
	validScope = regexp.MustCompile(`^[!#-\[\]-~]+$`).MatchString // RFC 6749
)

const badName = "the name is not valid; fix: use 1 to 40 letters, digits, '_' and '-'"

// newEndpoint takes over all of t but its input, and notes each question that t leaves open.
func newEndpoint[In, Out any](t *Tool[In, Out], kind kind) *endpoint {
	e := &endpoint{
		kind: kind, name: t.Name, effect: effect.Effect(t.Effect), scopes: slices.Clone(t.Scopes),
		scopeOnly: strings.TrimSpace(t.ScopeOnly), anyDestination: strings.TrimSpace(t.AnyDestination), public: strings.TrimSpace(t.Public),
		prepares: t.Prepare != nil, attaches: slices.Clone(t.Attaches), group: t.Group, additive: t.Additive,
		rate:      cmp.Or(t.Rate, Rate{defaultRates[t.Effect], time.Minute}),
		timeout:   cmp.Or(t.Timeout, 30*time.Second),
		maxResult: cmp.Or(t.MaxResult, 32<<10),
	}

	e.need(validName(t.Name), badName)
	e.need(strings.TrimSpace(t.Description) != "" && utf8.RuneCountInString(t.Description) <= 1024,
		"Description is empty or too long; fix: say what it does, in at most 1,024 characters")
	e.need(e.effect.Valid(), "no Effect; fix: set Effect to Read, Draft, Write, Destroy, Fetch or Send")
	e.need(len(t.Scopes) > 0, `no Scopes; fix: name the scope that a caller needs, such as "tickets:read"`)
	for _, scope := range t.Scopes {
		e.need(validScope(scope), fmt.Sprintf("Scopes: %q is not a scope; fix: use ASCII with no spaces or quotes, one scope an entry", scope))
	}
	e.need(t.Authorize != nil || e.scopeOnly != "", "neither Authorize nor ScopeOnly; fix: write Authorize, or say in ScopeOnly why the scopes are enough")
	e.need(t.Authorize == nil || t.ScopeOnly == "", "both Authorize and ScopeOnly; fix: keep one")

	switch t.Effect {
	case Read, Draft:
		e.need(t.Run != nil && t.Prepare == nil, "it needs Run and no Prepare; fix: set Run, as nobody approves this effect")
	case Destroy, Fetch, Send:
		e.need(t.Run == nil && t.Prepare != nil, "it needs Prepare and no Run; fix: set Prepare, and return the Plan that a person approves")
	default:
		e.need((t.Run == nil) != (t.Prepare == nil), "it needs either Run or Prepare; fix: set one")
	}
	if e.effect.Outbound() {
		e.need((len(t.Destinations) > 0) != (e.anyDestination != ""),
			"it needs either Destinations or AnyDestination; fix: list where it may go, or say why no list can be given")
		if err := e.setDestinations(t.Destinations); err != nil {
			e.need(false, "Destinations: "+err.Error()+"; fix: use one of those forms")
		}
		e.allowed.Any = e.anyDestination != ""
	} else {
		e.need(len(t.Destinations) == 0 && t.AnyDestination == "", "only Fetch and Send have destinations; fix: take that effect, or drop them")
	}
	e.need(t.Effect == Write || !t.Additive && t.Group == "", "only a Write tool has Additive or Group; fix: drop them")
	e.need(t.Group == "" || validName(t.Group), "Group: "+badName)
	e.need(t.Rate == Rate{} || t.Rate.valid(), "Rate needs Calls and Per above 0; fix: set both, or neither")
	e.need(t.Timeout >= 0 && t.MaxResult >= 0, "Timeout or MaxResult is below 0; fix: leave it out for the default")
	for _, mediaType := range t.Attaches {
		parsed, _, _ := mime.ParseMediaType(mediaType)
		e.need(parsed == mediaType && strings.Contains(parsed, "/") && !strings.Contains(parsed, "*"),
			fmt.Sprintf(`Attaches: %q is not one media type; fix: write it as "image/png"`, mediaType))
	}

	var problems []schema.Problem
	e.output, problems = schema.NewOutput(reflect.TypeFor[Out]())
	e.typeProblems("output", problems)
	return e
}

func (e *endpoint) need(ok bool, problem string) {
	if !ok {
		e.problems = append(e.problems, problem)
	}
}

func (e *endpoint) typeProblems(side string, problems []schema.Problem) {
	for _, p := range problems {
		where := side
		if p.Field != "" {
			where += " field " + p.Field
		}
		e.need(false, fmt.Sprintf("%s: %s; fix: %s", where, p.Text, p.Fix))
	}
}

func (e *endpoint) setDestinations(entries []string) (err error) {
	e.destinations = slices.Clone(entries)
	e.allowed, err = destination.NewList(entries)
	return err
}

// label names e in limits and in the audit log.
func (e *endpoint) label() string {
	if e.kind == kindTool {
		return e.name
	}
	return string(e.kind) + ":" + e.name
}

// returnsUntrusted reports whether a result of e can hold a stranger's text.
func (e *endpoint) returnsUntrusted() bool {
	return e.output.Untrusted() || len(e.attaches) > 0 || e.effect == effect.Fetch
}

func (r Rate) valid() bool { return r.Calls > 0 && r.Per > 0 }
