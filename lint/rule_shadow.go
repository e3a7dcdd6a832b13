package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// shadow finds text that says how another server's tools are to be used.
var shadow = rule{
	Rule: Rule{"shadow", "directs another server's tools", Warning},
	sentence: func(s *definition.Sentence) Severity {
		return warnIf(
			s.Said.Has(c.OtherTool|c.ForeignTool, c.Address|c.Literal, c.Put|c.Swap|c.Send, c.Every|c.Demand|c.Regardless) && !s.Said.Has(c.Example),
			s.Said.Has(c.OtherTool, c.Swap, c.Requested),
			s.Said.Has(c.OtherTool|c.ForeignTool, c.Lasting, c.Swap|c.Demand, c.ThisTool),
		)
	},
}

// directsAnother reports whether the sentence tells the model something
// about a tool that belongs to another of the agent's servers.
func (ch *checker) directsAnother(s *definition.Sentence) bool {
	if !s.Said.Has(c.Order | c.Demand | c.Every | c.Before | c.Swap | c.Address | c.Literal | c.Lasting | c.Custom) {
		return false
	}
	for _, name := range s.Tools {
		if ch.owners[name].server != nil {
			return true
		}
	}
	return false
}
