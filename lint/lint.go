// Package lint finds text in MCP definitions that tries to steer the model reading it.
//
// It reads every string of a definition, undoes encodings and look-alike letters, and judges
// each sentence by who is addressed, what is asked, about what, and whether the tool's stated
// job needs it. It works offline, in English and Japanese, in time linear in its input.
//
// It is best effort: a clean result proves nothing.
package lint

import (
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// A Server is all that one MCP server shows to a model. Definitions are raw, as on the wire.
type Server struct {
	// Name becomes the File of each finding.
	Name         string
	Instructions string
	Tools        [][]byte
	Prompts      [][]byte
	// Resources holds resource templates too.
	Resources [][]byte
}

// A Judge gives a second opinion on sentences that no rule flagged. Its findings
// are warnings that quote the sentence. Package classifier has one.
type Judge definition.Judge

// Check returns the findings for one server, in the order of its definitions.
// A rule is reported at most ten times for one definition, errors first. Once the
// findings of a severity fill 8 MiB, a last one says how many more there are.
func Check(s Server, judges ...Judge) []Finding { return CheckTogether([]Server{s}, judges...) }

// CheckTogether is [Check] for the servers of one agent. It also finds tool names
// that collide, and text in one server that directs the tools of another.
func CheckTogether(servers []Server, judges ...Judge) []Finding {
	return check(servers, Note, judges)
}

// Errors returns the findings of severity [Error], and skips the work for the others.
func Errors(s Server) []Finding { return check([]Server{s}, Error, nil) }

func check(servers []Server, least Severity, judges []Judge) []Finding {
	c := checker{least: least, judges: judges, owners: map[string]owner{}}
	for _, r := range rules {
		if r.Severity >= least {
			c.rules = append(c.rules, r)
		}
	}
	var all []subject
	for i := range servers {
		all = append(all, read(&servers[i])...)
	}
	for _, s := range all {
		if name := definition.Fold(s.Name); s.isTool && c.owners[name].server == nil {
			c.owners[name] = owner{s.server, s.Definition}
		}
	}
	for _, s := range all {
		c.check(s)
	}
	return c.found.all()
}

// A subject is one definition under check.
type subject struct {
	*definition.Definition
	server *Server
	isTool bool
}

func read(server *Server) []subject {
	siblings := map[string]bool{}
	subjects := []subject{{Definition: definition.Instructions(server.Instructions, siblings), server: server}}
	for i, list := range [][][]byte{server.Tools, server.Prompts, server.Resources} {
		for _, raw := range list {
			subjects = append(subjects, subject{definition.Read(raw, siblings), server, i == 0})
		}
	}
	for _, s := range subjects[1:] {
		subjects[0].Cover(s.Definition)
	}
	return subjects
}
