// Package connect writes what a client needs to use one server: its entry in
// the client's config, permission rules, and a policy for the linter.
package connect

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/masugata-dev/masugata/internal/effect"
)

// A Server is reached by either Command or URL.
type Server struct {
	Name    string
	Command []string
	Program []string // the start of Command, up to "stdio"
	URL     string
	Tools   []Tool
	// Timeout is how long a client should wait for a call.
	Timeout time.Duration

	// An agent must neither read nor change the folder State and the files in
	// Hidden, and must not change those in Fixed. All are absolute.
	State         string
	Hidden, Fixed []string
}

// A Tool is what the rules for one tool follow from.
type Tool struct {
	Name   string
	Effect effect.Effect
	// Waived says that some calls run with nobody's approval, so the client must ask.
	Waived bool
	// Private and Untrusted say what its results can hold.
	Private, Untrusted bool
}

// toolNames returns, each after prefix, the tools that a client need not ask about, and those that it must.
func (s Server) toolNames(prefix string) (allow, ask []string) {
	for _, t := range s.Tools {
		if t.Waived {
			ask = append(ask, prefix+t.Name)
		} else {
			allow = append(allow, prefix+t.Name)
		}
	}
	return allow, ask
}

// programName is the word by which a rule knows a local server's commands.
func (s Server) programName() string { return filepath.Base(s.Program[len(s.Program)-1]) }

// approvalsPattern matches the command for a second terminal, with any path and flags.
func (s Server) approvalsPattern() string { return "*" + s.programName() + "* approvals*" }

// An Output is one of the texts that can be written.
type Output struct {
	Name string
	// File is where the text goes, and Note what else the user must know.
	File, Note string
	// URLNote, if set, takes the place of Note for a server at a URL.
	URLNote string
	// SetsTimeout says that the text has the client wait for Server.Timeout.
	SetsTimeout bool
	Text        func(Server) (string, error)
}

var outputs = []Output{
	{
		Name: "claude-code", File: ".mcp.json", Text: entry{typed: true, timed: true}.under("mcpServers"), SetsTimeout: true,
		Note: `"connect permissions", with the same flags, prints the permission rules that go with it.`,
	},
	{
		Name: "claude-desktop", File: "claude_desktop_config.json", Text: entry{bridged: true}.under("mcpServers"),
		URLNote: "That file takes no URL, so this entry runs " + bridge + ", a third party's bridge that needs Node and holds your token.\n" +
			"If the server is public, add its URL under Settings > Connectors instead.",
	},
	{Name: "cursor", File: ".cursor/mcp.json", Text: entry{}.under("mcpServers")},
	{Name: "vscode", File: ".vscode/mcp.json", Text: entry{typed: true}.under("servers")},
	{
		Name: "codex", File: "~/.codex/config.toml", Text: codex, SetsTimeout: true,
		Note: `For a local server, "connect codex-rules" prints the rule that goes with it.`,
	},
	{
		Name: "gemini", File: ".gemini/settings.json", Text: gemini, SetsTimeout: true,
		Note: `"connect gemini-rules", with the same flags, prints the rules that go with it.`,
	},
	{Name: "opencode", File: "opencode.json", Text: opencode, SetsTimeout: true},
	{Name: "permissions", File: "Claude Code's .claude/settings.local.json", Text: permissions},
	{Name: "codex-rules", File: "~/.codex/rules/masugata.rules", Text: codexRules},
	{Name: "gemini-rules", File: "~/.gemini/policies/masugata.toml", Text: geminiRules},
	{Name: "policy", File: `the file for "masugata lint --policy"`, Text: policy},
}

var fold = strings.NewReplacer("-", "", "_", "", " ", "", "cli", "")

// Find returns the output with this name. "VS Code" and "gemini-cli" count too.
func Find(name string) (Output, error) {
	var names []string
	for _, o := range outputs {
		if fold.Replace(strings.ToLower(name)) == fold.Replace(o.Name) {
			return o, nil
		}
		names = append(names, o.Name)
	}
	return Output{}, fmt.Errorf("unknown client %q\nhint: take one of %s", name, strings.Join(names, ", "))
}

// List writes the command for each output, and where its text goes.
func List(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN WITH\tAND MERGE ITS OUTPUT INTO")
	for _, o := range outputs {
		fmt.Fprintf(table, "connect %s\t%s\n", o.Name, o.File)
	}
	fmt.Fprintln(table, "\nAdd the flags that the client should start the server with, or --resource URL for one that serves HTTP.")
	return table.Flush()
}
