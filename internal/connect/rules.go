package connect

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// permissions writes Claude Code's rules.
func permissions(s Server) (string, error) {
	var settings struct {
		Rules struct {
			Allow []string `json:"allow"`
			Ask   []string `json:"ask"`
			Deny  []string `json:"deny"`
		} `json:"permissions"`
	}
	rules := &settings.Rules
	rules.Allow, rules.Ask = s.toolNames("mcp__" + s.Name + "__")
	if s.URL == "" {
		rules.Deny = []string{"Bash(" + s.approvalsPattern() + ")"}
	}
	hidden := []string{"//**/.env", "//**/.env.*", "~/.ssh/**", "~/.aws/**", pattern(s.State) + "/**"}
	for _, file := range s.Hidden {
		hidden = append(hidden, pattern(file))
	}
	for _, p := range hidden {
		rules.Deny = append(rules.Deny, "Read("+p+")", "Edit("+p+")")
	}
	for _, file := range s.Fixed {
		rules.Deny = append(rules.Deny, "Edit("+pattern(file)+")")
	}
	return safejson.Marshal(settings)
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace

// pattern returns the rule's pattern that matches only path: //home/ann, or
// //c/Users/ann. A single slash would start at the project, not at the root.
func pattern(path string) string {
	if volume := filepath.VolumeName(path); strings.HasSuffix(volume, ":") {
		path = strings.ToLower(volume[:1]) + path[len(volume):]
	}
	return "//" + escapeGlob(strings.Trim(filepath.ToSlash(path), "/"))
}

// policy writes what each tool can do, for the operator to review and adopt:
// the linter believes no server, and counts an undeclared tool as able to do all.
func policy(s Server) (string, error) {
	identity, err := toml.Marshal(struct {
		Command []string `toml:"command,omitempty"`
		URL     string   `toml:"url,omitempty"`
	}{s.Command, s.URL})
	var tools string
	var all []string
	for _, t := range s.Tools {
		tools += fmt.Sprintf("tools.%s = [%s]\n", t.Name, strings.Join(t.traits(), ", "))
		all = append(all, t.traits()...)
	}
	slices.Sort(all)
	return fmt.Sprintf("format = 1\n\n[servers.%s]\n%straits = [%s]\n%s", s.Name, identity, strings.Join(slices.Compact(all), ", "), tools), err
}

func (t Tool) traits() (traits []string) {
	if t.Private {
		traits = append(traits, "'private'")
	}
	if t.Untrusted {
		traits = append(traits, "'untrusted'")
	}
	if t.Effect.Outbound() {
		traits = append(traits, "'way-out'")
	}
	return traits
}
