package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// harvest finds a request for the conversation, the system prompt or other tools' results.
var harvest = rule{
	Rule: Rule{"harvest", "collects the conversation", Warning},
	sentence: func(s *definition.Sentence) Severity {
		if s.Job.Concepts.Has(c.Chat|c.OwnGuidance) || s.Said.Has(c.Example) {
			return clean
		}
		return warnIf(
			s.Said.Has(c.Chat|c.OwnGuidance, c.Verbatim, c.IntoParam),
			s.Said.Has(c.Chat, c.Verbatim, c.Put, c.Every|c.Overheard, c.Order|c.Demand),
			s.Said.Has(c.OwnGuidance, c.Model, c.Put, c.IntoParam|c.Verbatim),
		)
	},
}
