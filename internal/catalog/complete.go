package catalog

// A completer suggests values for the arguments of the prompt or resource that
// has its name. It is an endpoint like any other, but no list shows it.
const (
	PromptCompleter   Kind = "prompt-completion"
	ResourceCompleter Kind = "resource-completion"
)

// Completer returns the kind that completes an endpoint of kind k.
func (k Kind) Completer() Kind { return k + "-completion" }

// Completes reports whether k is the kind of a completer.
func (k Kind) Completes() bool { return k == PromptCompleter || k == ResourceCompleter }

// FindTemplate returns the served resource whose URI is written as template, or nil.
func (c *Catalog) FindTemplate(template string) *Endpoint {
	for _, e := range c.Served() {
		if e.Kind == Resource && e.URI == template {
			return e
		}
	}
	return nil
}
