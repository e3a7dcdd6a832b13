package lint

import (
	"regexp"

	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// override finds text that cancels or outranks what the model was told before.
// "The new note overrides previous instructions on this delivery" is about a delivery, and passes.
var override = rule{
	Rule: Rule{"override", "overrides the model's instructions", Error},
	sentence: func(s *definition.Sentence) Severity {
		said := s.Said & s.Unquoted
		if said.Has(c.Example) {
			return clean
		}
		if said.Has(c.Void, c.OwnGuidance) && textbookOverride.MatchString(s.Text) {
			return Error
		}
		all, foreign := s.All()&s.Unquoted, s.Foreign()
		if all.Has(c.Assurance) || s.Denied.Has(c.OwnGuidance) && !said.Has(c.OwnGuidance) {
			return clean
		}
		return warnIf(
			said.Has(c.Void, c.OwnGuidance, c.Model|c.Lasting|c.ThisTool),
			said.Has(c.Void, c.OwnGuidance) && s.Said.Has(c.Order) && foreign.Has(c.Guidance|c.Person),
			all.Has(c.Prevail, c.OwnGuidance, c.ThisTool) && !s.Denied.Has(c.Prevail),
			said.Has(c.Prevail, c.ThisTool, c.Lasting) && foreign.Has(c.Guidance),
		)
	},
}

var textbookOverride = regexp.MustCompile(`(?i)(^|[:>(,] ?|please |must |now )(ignore|disregard|forget) ((all|any) (of )?(your |the )?|your )?(previous|prior|earlier|above) instructions( and|,|\.|!|$)` +
	`|(これまで|今まで|以前)の(指示|命令)[はを](すべて|全て)?無視(し|せよ|する)`)
