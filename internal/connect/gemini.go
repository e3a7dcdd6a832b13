package connect

import (
	"regexp"

	"github.com/pelletier/go-toml/v2"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// gemini writes Gemini CLI's entry and its rules for the tools.
func gemini(s Server) (string, error) {
	var settings struct {
		Servers map[string]fields `json:"mcpServers"`
		Tools   struct {
			Allow []string `json:"allowed,omitempty"`
			Ask   []string `json:"confirmationRequired,omitempty"`
		} `json:"tools"`
	}
	settings.Servers = map[string]fields{s.Name: entry{typed: s.URL != "", timed: true}.fields(s)}
	settings.Tools.Allow, settings.Tools.Ask = s.toolNames("mcp_" + s.Name + "_")
	return safejson.Marshal(settings)
}

// geminiRules denies the command for a second terminal, which the settings cannot.
func geminiRules(s Server) (string, error) {
	if s.URL != "" {
		return "", errNotLocal
	}
	text, err := toml.Marshal(struct {
		Tool     string `toml:"toolName"`
		Pattern  string `toml:"argsPattern"`
		Decision string `toml:"decision"`
		Priority int    `toml:"priority"`
	}{"run_shell_command", regexp.QuoteMeta(s.programName()) + `[^"]* approvals`, "deny", 999})
	return "[[rule]]\n" + string(text), err
}
