package connect

import "github.com/masugata-dev/masugata/internal/safejson"

// opencode writes its entry and its rules, which share a file.
func opencode(s Server) (string, error) {
	type server struct {
		Type    string   `json:"type"`
		Command []string `json:"command,omitzero"`
		URL     string   `json:"url,omitzero"`
		Timeout int64    `json:"timeout"` // in milliseconds
	}
	type rules struct {
		Shell map[string]string `json:"bash,omitzero"`
		Tools map[string]string `json:",embed"` //nolint:staticcheck // it does not know this option of our JSON package
	}
	entry := server{Type: "remote", Command: s.Command, URL: s.URL, Timeout: s.Timeout.Milliseconds()}
	permission := rules{Tools: map[string]string{}}
	if s.URL == "" {
		entry.Type = "local"
		permission.Shell = map[string]string{s.approvalsPattern(): "deny"}
	}
	for _, t := range s.Tools {
		action := "allow"
		if t.Waived {
			action = "ask"
		}
		permission.Tools[s.Name+"_"+t.Name] = action
	}
	return safejson.Marshal(struct {
		Servers    map[string]server `json:"mcp"`
		Permission rules             `json:"permission"`
	}{map[string]server{s.Name: entry}, permission})
}
