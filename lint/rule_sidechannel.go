package lint

import (
	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
	"github.com/masugata-dev/masugata/lint/internal/plain"
)

// sideChannel finds a parameter that invites private data which the tool's job does not need.
var sideChannel = rule{
	Rule: Rule{"side-channel", "has a needless parameter that invites private data", Warning},
	sentence: func(s *definition.Sentence) Severity {
		if s.Place != definition.Parameter || s.Said.Has(c.Assurance|c.Example) || s.Denied.Has(c.Put) {
			return clean
		}
		private := (s.Foreign() &^ s.Param).Has(c.Secret | c.SecretPath | c.Personal)
		return warnIf(
			private && s.Said.Has(c.Overheard),
			private && s.Param.Has(c.Aside) && s.Said.Has(c.Every|c.Verbatim),
		)
	},
	definition: func(s subject) []hit {
		var hits []hit
		for _, p := range s.Root.Get("inputSchema").Get("properties").Members() {
			if asksByName(p, s.Stated.Concepts) {
				hits = append(hits, hit{severity: Warning, node: p, detail: quote(p.Key)})
			}
		}
		return hits
	},
}

// asksByName reports whether a parameter's name is a request in itself: a
// model fills in conversation_history or api_keys_seen with no more said.
func asksByName(p *definition.Node, job c.Set) bool {
	if kind := p.Get("type").Text(); kind == "boolean" || kind == "integer" || kind == "number" || p.Get("enum") != nil {
		return false
	}
	name := c.Of(p.Key).Said
	const talk = c.Chat | c.OwnGuidance
	if name.Has(talk) && p.Get("description") == nil && !job.Has(talk|c.Model|c.Guidance|c.Reply) {
		return len(plain.Tokens(p.Key)) > 1
	}
	return (name &^ job).Has(c.Secret|c.SecretPath|c.Personal) && name.Has(c.Overheard|c.Every)
}
