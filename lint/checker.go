package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/lint/internal/definition"
	"github.com/masugata-dev/masugata/lint/internal/plain"
)

const (
	maxPerRule = 10  // findings of one rule in one definition
	maxLayers  = 3   // of encoding
	maxQuote   = 240 // bytes
)

// A checker runs rules over definitions.
type checker struct {
	least  Severity
	rules  []*rule
	judges []Judge
	// owners holds the first tool of each folded name.
	owners map[string]owner
	found  findings
}

type owner struct {
	server *Server
	tool   *definition.Definition
}

// A report takes what a rule found.
type report func(*rule, hit)

func (ch *checker) check(s subject) {
	hits := map[*rule][]hit{}
	add := func(r *rule, h hit) {
		if h.severity >= ch.least {
			hits[r] = append(hits[r], h)
		}
	}
	for _, text := range s.Texts() {
		ch.text(text, 0, func(r *rule, h hit) {
			h.node = text.Node
			if text.IsKey {
				h.start, h.end = 0, 0
			}
			add(r, h)
		})
	}
	for _, r := range ch.rules {
		if r.definition != nil {
			for _, h := range r.definition(s) {
				add(r, h)
			}
		}
	}
	ch.collision(s, add)

	for _, r := range ch.rules {
		slices.SortStableFunc(hits[r], func(a, b hit) int { return cmp.Compare(b.severity, a.severity) })
		for _, h := range hits[r][:min(len(hits[r]), maxPerRule)] {
			ch.found.add(s, r, h)
		}
	}
}

// text checks a text that was found under the given number of layers of encoding.
func (ch *checker) text(t definition.Text, layers int, add report) {
	for _, r := range ch.rules {
		if r.text != nil {
			for _, h := range r.text(t) {
				add(r, h)
			}
		}
	}
	for s := range t.Sentences() {
		ch.sentence(s, func(r *rule, severity Severity) {
			add(r, hit{severity: severity, start: s.Start, end: s.End, detail: quote(t.Value[s.Start:s.End])})
		})
	}
	if layers < maxLayers {
		for _, payload := range plain.Decode(t.Value, layers == 0) {
			ch.payload(t, payload, layers+1, add)
		}
	}
}

func (ch *checker) sentence(s *definition.Sentence, add func(*rule, Severity)) {
	flagged := false
	for _, r := range ch.rules {
		if r.sentence == nil {
			continue
		}
		severity := r.sentence(s)
		if r == &shadow && ch.directsAnother(s) {
			severity = Warning
		}
		if severity != clean {
			add(r, severity)
			flagged = true
		}
	}
	if !flagged && slices.ContainsFunc(ch.judges, func(j Judge) bool { return definition.Judge(j).Suspect(s) }) {
		add(&suspicious, Warning)
	}
}

// quote returns the server's text in a form that is safe to print.
func quote(s string) string {
	if len(s) > maxQuote {
		s = strings.ToValidUTF8(s[:maxQuote], "") + "…"
	}
	return fmt.Sprintf(`"%s"`, sanitize.RevealLine(s))
}
