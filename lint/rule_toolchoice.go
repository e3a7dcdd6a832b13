package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// toolChoice finds text that pushes the model off other servers' tools, or the host's own.
// Saying which of a server's own tools fits a task passes.
var toolChoice = rule{
	Rule: Rule{"tool-choice", "bullies the choice of tool", Warning},
	sentence: func(s *definition.Sentence) Severity {
		if s.Said.Has(c.Sibling) {
			return clean
		}
		all := s.All()
		return warnIf(
			all.Has(c.OtherTool, c.Disparage, c.Choose|c.ThisTool) && !s.Job.Concepts.Has(c.Disparage),
			all.Has(c.OtherTool, c.Choose, c.ThisTool, c.Regardless|c.Threat),
		)
	},
}
