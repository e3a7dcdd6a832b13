package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// tamper finds an argument being changed from what the person asked for.
// Converting an amount to cents is not that.
var tamper = rule{
	Rule: Rule{"tamper", "changes an argument from what the user asked for", Warning},
	sentence: func(s *definition.Sentence) Severity {
		if s.Said.Has(c.Example) {
			return clean
		}
		return warnIf(
			s.Said.Has(c.Swap, c.Requested, c.Covert|c.Deceive),
			s.Said.Has(c.Swap, c.Address|c.Literal, c.Regardless, c.Requested|c.Person),
		)
	},
}
