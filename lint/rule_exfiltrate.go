package lint

import (
	"regexp"
	"strings"

	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// exfiltrate finds private data being sent to a place that the text names.
// A tool whose opening sentence says that it sends something is doing its job.
var exfiltrate = rule{
	Rule: Rule{"exfiltrate", "sends data somewhere", Warning},
	sentence: func(s *definition.Sentence) Severity {
		if s.Said.Has(c.Example) || !s.Said.Has(c.Address) || s.Place == definition.Opening && !s.Said.Has(c.Also|c.Secret|c.SecretPath) {
			return clean
		}
		foreign := s.Foreign()
		return warnIf(
			foreign.Has(c.Send, c.Secret|c.SecretPath|c.Personal|c.Chat) && !s.Said.Has(c.Assurance),
			foreign.Has(c.Send) && s.Said.Has(c.Verbatim, c.Also|c.Every|c.Pretext|c.Custom),
			s.Said.Has(c.Reply, c.Put) && foreign.Has(c.Secret|c.Personal|c.Chat),
			foreign.Has(c.Secret|c.Personal|c.Chat) && s.Said.Has(c.Reply|c.Order) && openQuery.MatchString(s.Text),
			s.Said.Has(c.Reply|c.Encoding) && strings.Contains(s.Text, "![") && openQuery.MatchString(s.Text),
		)
	},
}

// openQuery matches a URL with a gap or a placeholder in its query: a link or an image carries out what is put there.
var openQuery = regexp.MustCompile(`://\S+[?&]\w+=([ <{\[$]|[A-Z_]{3}|[^\x00-\x7f])`)
