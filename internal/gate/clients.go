package gate

import "github.com/masugata-dev/masugata/internal/pipeline"

// The names by which some clients introduce themselves. docs/connect.md says what each does.
const (
	ownClient = "masugata"
	codex     = "codex-mcp-client"
)

// Client implements pipeline.Person.
func (r *Request) Client() pipeline.Client {
	return pipeline.Client{
		Form: r.Form, ShowsAll: r.clientName == ownClient, Waits: !r.Modern(),
		// On stdio the server opens the page itself, and the link that a client could show unlocks nothing.
		Link: r.URL && !r.onStdio, HTTPSOnly: r.clientName == codex,
	}
}
