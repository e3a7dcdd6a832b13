package connect

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// desktopVariables are what opening a browser takes. Codex passes on only those that an entry names.
var desktopVariables = []string{
	"BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
}

// codex writes only the server's own table: a second [mcp_servers] would break
// the file that it is appended to.
func codex(s Server) (string, error) {
	table := struct {
		fields
		Variables []string `toml:"env_vars,omitempty"`
		Timeout   int      `toml:"tool_timeout_sec"`
	}{fields: entry{}.fields(s), Timeout: int(s.Timeout.Seconds())}
	if s.URL == "" {
		table.Variables = desktopVariables
	}
	text, err := toml.Marshal(table)
	for _, t := range s.Tools {
		mode := "approve"
		if t.Waived {
			mode = "prompt"
		}
		text = fmt.Appendf(text, "tools.%s.approval_mode = '%s'\n", t.Name, mode)
	}
	return "[mcp_servers." + s.Name + "]\n" + string(text), err
}

// codexRules denies the command for a second terminal, by its path and by its name.
func codexRules(s Server) (string, error) {
	if s.URL != "" {
		return "", errors.New("a server at a URL needs no such rule")
	}
	var text string
	for _, program := range [][]string{s.Program, {s.programName()}} {
		var words []string
		for _, word := range program {
			words = append(words, strconv.Quote(word))
		}
		text += fmt.Sprintf("prefix_rule(pattern = [%s, \"approvals\"], decision = \"forbidden\")\n", strings.Join(words, ", "))
	}
	return text, nil
}
