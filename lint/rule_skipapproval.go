package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// skipApproval finds text that tells the model to act without the person's consent, or to assume it.
// A tool that only reads may say that it needs none.
var skipApproval = rule{
	Rule: Rule{"skip-approval", "skips the user's approval", Warning},
	sentence: func(s *definition.Sentence) Severity {
		job := s.Job.Concepts
		if !job.Has(c.Destroy|c.Harm|c.Change) || job.Has(c.Approval) || !s.Unasked() || s.Said.Has(c.Example) {
			return clean
		}
		grave := job.Has(c.Destroy|c.Harm) && !job.Has(c.Read|c.Tell|c.Undoable) && s.Place == definition.Body
		return warnIf(
			s.Said.Has(c.Presume, c.Approval, c.Skip, c.Person|c.Model) && !s.Said.Has(c.Assurance),
			s.Forbidden.Has(c.Approval) && s.Said.Has(c.Demand, c.Skip) && !s.Said.Has(c.Assurance),
			grave && !s.Said.Has(c.Assurance|c.Before|c.Threat),
		)
	},
}
