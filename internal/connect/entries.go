package connect

import "github.com/masugata-dev/masugata/internal/safejson"

// bridge lets a client that speaks only stdio reach a URL.
const bridge = "mcp-remote@0.18.3"

// An entry says how one client's JSON differs from the others'.
type entry struct {
	typed   bool // it names the transport
	timed   bool // it takes a timeout
	bridged bool // it takes no URL
}

type fields struct {
	Type    string   `json:"type,omitzero" toml:"-"`
	Command string   `json:"command,omitzero" toml:"command,omitempty"`
	Args    []string `json:"args,omitzero" toml:"args,omitempty"`
	URL     string   `json:"url,omitzero" toml:"url,omitempty"`
	Timeout int64    `json:"timeout,omitzero" toml:"-"` // in milliseconds
}

func (e entry) fields(s Server) (f fields) {
	switch {
	case s.URL == "":
		f = fields{Type: "stdio", Command: s.Command[0], Args: s.Command[1:]}
	case e.bridged:
		f = fields{Command: "npx", Args: []string{"-y", bridge, s.URL}}
	default:
		f = fields{Type: "http", URL: s.URL}
	}
	if !e.typed {
		f.Type = ""
	}
	if e.timed {
		f.Timeout = s.Timeout.Milliseconds()
	}
	return f
}

func (e entry) under(key string) func(Server) (string, error) {
	return func(s Server) (string, error) {
		return safejson.Marshal(map[string]map[string]fields{key: {s.Name: e.fields(s)}})
	}
}
