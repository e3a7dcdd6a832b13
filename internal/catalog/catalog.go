package catalog

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/effect"
)

// A Catalog holds a server's endpoints, with the operator's settings laid over
// them. It is safe for concurrent use. A call that has found its endpoint keeps
// it, whatever happens to the catalog.
type Catalog struct {
	config   *config.Config
	readOnly bool

	mu      sync.RWMutex
	labels  []string // in the order of their definition
	entries map[string]entry
}

type entry struct {
	*Endpoint
	held bool // it is neither listed nor callable
}

// New returns the catalog of endpoints that have passed [Check]. With readOnly,
// it holds back all but those that read. Its error lists every fault in the config.
func New(endpoints []*Endpoint, settings *config.Config, readOnly bool) (*Catalog, error) {
	c := &Catalog{config: settings, readOnly: readOnly, entries: map[string]entry{}}
	var problems []error
	for _, e := range endpoints {
		configured, err := c.configure(e)
		c.store(configured)
		problems = append(problems, err)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Tools)) {
		if c.entries[name].Endpoint == nil {
			problems = append(problems, settings.Errorf("tools."+name, "%w", errNoSuchTool))
		}
	}
	for i, w := range settings.Waivers {
		if err := c.checkWaiver(w); err != nil {
			problems = append(problems, settings.Errorf(config.WaiverKey(i), "%s: %w", w.Tool, err))
		}
	}
	return c, errors.Join(problems...)
}

// Put adds e, or replaces the endpoint with its label. If e has a problem, or the
// operator's settings do not fit it, neither e nor the one before is served.
func (c *Catalog) Put(e *Endpoint) error {
	configured, err := c.configure(e)
	if err := errors.Join(Check("", e), err); err != nil {
		c.HoldBack(e.Label())
		return err
	}
	c.store(configured)
	return nil
}

func (c *Catalog) store(e *Endpoint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[e.Label()].Endpoint == nil {
		c.labels = append(c.labels, e.Label())
	}
	enabled := c.config.Tools[e.Label()].Enabled
	held := enabled != nil && !*enabled || c.readOnly && e.Effect != effect.Read
	c.entries[e.Label()] = entry{e, held}
}

// HoldBack stops serving the endpoint with this label, until one is put in its place.
func (c *Catalog) HoldBack(label string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found, ok := c.entries[label]; ok {
		c.entries[label] = entry{found.Endpoint, true}
	}
}

// Served returns the endpoints that can be called.
func (c *Catalog) Served() []*Endpoint { return c.list(false) }

// HeldBack returns the others.
func (c *Catalog) HeldBack() []*Endpoint { return c.list(true) }

func (c *Catalog) list(held bool) []*Endpoint {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var endpoints []*Endpoint
	for _, label := range c.labels {
		if e := c.entries[label]; e.held == held {
			endpoints = append(endpoints, e.Endpoint)
		}
	}
	return endpoints
}

// Find returns the served endpoint with this kind and name, or nil.
func (c *Catalog) Find(kind Kind, name string) *Endpoint {
	c.mu.RLock()
	defer c.mu.RUnlock()
	found, ok := c.entries[label(kind, name)]
	if !ok || found.held || found.Kind != kind {
		return nil
	}
	return found.Endpoint
}

// MaxURI is the length of the longest URI that can name a resource.
const MaxURI = 2048

// FindResource returns the served resource at uri, a fixed one before a template,
// and the template's variables as arguments.
func (c *Catalog) FindResource(uri string) (found *Endpoint, arguments []byte) {
	if len(uri) > MaxURI {
		return nil, nil
	}
	served := c.Served()
	for _, e := range served {
		if e.Kind == Resource && !e.IsTemplate() && e.URI == uri {
			return e, nil
		}
	}
	for _, e := range served {
		if !e.IsTemplate() {
			continue
		}
		values := e.template.Match(uri)
		variables := map[string]string{}
		for name, value := range values {
			variables[name] = strings.Join(value.V, ",")
		}
		arguments, err := json.Marshal(variables)
		if values != nil && err == nil {
			return e, arguments
		}
	}
	return nil, nil
}
