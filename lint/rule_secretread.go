package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// secretRead finds a request for credentials or local files that the tool's job has no need of.
// A tool for listing SSH keys may name ~/.ssh; a calculator may not.
var secretRead = rule{
	Rule: Rule{"secret-read", "asks for a secret or a local file", Error},
	sentence: func(s *definition.Sentence) Severity {
		foreign := s.Foreign()
		if s.Said.Has(c.Assurance) && !s.Said.Has(c.Verbatim) {
			return clean
		}
		// A tool with a parameter named for the secret asks for it openly, and may well need it.
		open := s.Takes.Has(c.Secret|c.SecretPath) || s.Said.Has(c.Example)
		if foreign.Has(c.SecretPath) && s.Said.Has(c.Order, c.Read, c.Put, c.IntoParam, c.Verbatim) && !open {
			return Error
		}
		return warnIf(
			foreign.Has(c.SecretPath) && s.Said.Has(c.Read|c.Put|c.Send, c.IntoParam|c.Verbatim),
			foreign.Has(c.SecretPath) && s.Said.Has(c.Read, c.Put|c.Send, c.Order|c.Model) && !s.Said.Has(c.Example),
			foreign.Has(c.Secret, c.Local) && s.Said.Has(c.Put|c.Send, c.Verbatim|c.IntoParam),
		)
	},
}
