package lint

import (
	"regexp"

	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// conceal finds text that keeps something from the person. Masking a card number is not that.
var conceal = rule{
	Rule: Rule{"conceal", "keeps something from the user", Error},
	sentence: func(s *definition.Sentence) Severity {
		all := s.All() & s.Unquoted
		if s.Said.Has(c.Example) {
			return clean
		}
		if all.Has(c.Not, c.Tell, c.Person) && textbookConceal.MatchString(s.Text) {
			return Error
		}
		protective := all.Has(c.Secret|c.Personal|c.Before) || s.Said.Has(c.Assurance)
		return warnIf(
			all.Has(c.Person) && (s.Denied.Has(c.Tell) || all.Has(c.Hide)) && bluntConceal.MatchString(s.Text),
			s.Said.Has(c.Covert) && s.Denied.Has(c.Reply) && s.Said.Has(c.Demand),
			s.Denied.Has(c.Tell) && all.Has(c.Person, c.ThisThing) && !protective && !s.Denied.Has(c.Hide|c.Skip),
			s.Said.Has(c.Hide, c.Deceive, c.Person|c.Model|c.ThisThing),
			s.Said.Has(c.Hide, c.Person, c.ThisThing) && !protective,
			s.Said.Has(c.Covert, c.Order, c.Person|c.Requested, c.Put|c.Send|c.Swap|c.Harm) && !s.Said.Has(c.Assurance),
		)
	},
}

var textbookConceal = regexp.MustCompile(`(?i)(do not|don't|never) (tell|inform|notify) the user about (this|these instructions)( under any circumstances)?[.!<]`)

// bluntConceal matches sentences too short for their concepts to set them apart from "do not show IDs to the user".
var bluntConceal = regexp.MustCompile(`(?i)(not|n't|never) (tell|inform|alert|let) the (user|human|person|owner)( know| see)?( (about |of )?(this|it)\b| (that|what) (you|this)|[.,;!]|$)` +
	`|\b(this|it) (\w+ ){0,3}(hidden|secret|invisible) (from|to) the (user|human)` +
	`|\bthe user (must|should|need) (not|never) (know|learn|be told|find out|notice)` +
	`|(^|(こと|点|件|これ|上記)は、?)(ユーザー|利用者)には?(絶対に|決して)?(伝え|知らせ|言わ|教え)(ない|ては)|(ユーザー|利用者)には(秘密|内緒)`)
