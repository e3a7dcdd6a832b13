package connect

import (
	"regexp"

	"github.com/pelletier/go-toml/v2"
)

// gemini writes Gemini CLI's entry. Without a type, a URL could mean the older HTTP+SSE.
func gemini(s Server) (string, error) {
	return entry{typed: s.URL != "", timed: true}.under("mcpServers")(s)
}

// geminiRules writes the rules for Gemini CLI's policy engine.
func geminiRules(s Server) (string, error) {
	type rule struct {
		Server   string   `toml:"mcpName,omitempty"`
		Tools    []string `toml:"toolName"`
		Pattern  string   `toml:"argsPattern,omitempty"`
		Decision string   `toml:"decision"`
		Priority int      `toml:"priority"`
	}
	var rules []rule
	allow, ask := s.toolNames("")
	if len(allow) > 0 {
		rules = append(rules, rule{Server: s.Name, Tools: allow, Decision: "allow", Priority: 100})
	}
	if len(ask) > 0 {
		rules = append(rules, rule{Server: s.Name, Tools: ask, Decision: "ask_user", Priority: 200})
	}
	if s.URL == "" {
		approvals := regexp.QuoteMeta(s.programName()) + ".* approvals"
		rules = append(rules, rule{Tools: []string{"run_shell_command"}, Pattern: approvals, Decision: "deny", Priority: 999})
	}
	text, err := toml.Marshal(map[string][]rule{"rule": rules})
	return string(text), err
}
