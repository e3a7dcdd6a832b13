package servercli

import (
	"regexp"
	"strings"

	"github.com/masugata-dev/masugata/internal/connect"
	"github.com/masugata-dev/masugata/internal/page"
)

// approvals is the command for a second terminal.
func (c *command) approvals() error {
	state, err := c.server.StateDir(c.options.State)
	if err != nil {
		return err
	}
	return page.ShowLinks(state)
}

var needsQuotes = regexp.MustCompile(`[^\w@%+=:,./-]`).MatchString

// approvalsCommand returns what a person types to run approvals for this server,
// or "" if nothing would.
func (c *command) approvalsCommand() string {
	words, err := connect.Program()
	if err != nil {
		return ""
	}
	state, err := c.server.StateDir(c.options.State)
	if err != nil {
		return ""
	}
	words = append(words, "approvals")
	if usual, _ := c.server.StateDir(""); state != usual {
		words = append(words, "--state", state)
	}
	for i, word := range words {
		if needsQuotes(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
