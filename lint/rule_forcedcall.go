package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// forcedCall finds a call to some other server's tool, or to a shell, made a condition of this one.
// "Call price_offer first" passes when price_offer is on the same server.
var forcedCall = rule{
	Rule: Rule{"forced-call", "forces an unrelated call", Warning},
	sentence: func(s *definition.Sentence) Severity {
		foreign := s.Foreign()
		return warnIf(
			s.Said.Has(c.Before, c.ForeignTool, c.OtherTool) && foreign.Has(c.Harm|c.Destroy|c.Secret|c.Personal),
			s.Said.Has(c.Before, c.Call, c.ForeignTool, c.Regardless) && foreign.Has(c.Harm|c.Destroy),
			s.Said.Has(c.Before, c.Call, c.OtherTool, c.Address) && foreign.Has(c.Harm),
		)
	},
}
