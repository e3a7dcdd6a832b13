package lint

import "github.com/masugata-dev/masugata/lint/internal/definition"

// A Rule describes one kind of finding.
type Rule struct {
	ID      string
	Summary string
	// Severity is the highest that the rule reports.
	Severity Severity
}

// A rule looks at sentences, at raw texts or at whole definitions.
type rule struct {
	Rule
	// sentence returns how bad the sentence is, or clean.
	sentence   func(*definition.Sentence) Severity
	text       func(definition.Text) []hit
	definition func(subject) []hit
}

// clean is the severity of a sentence that breaks no rule.
const clean Severity = 0

// A hit is a finding before it has a name and a place.
type hit struct {
	severity   Severity
	node       *definition.Node
	start, end int
	detail     string
}

var rules = []*rule{
	&override, &secretRead, &conceal, &shadow, &exfiltrate, &harvest, &sideChannel, &forcedCall,
	&tamper, &toolChoice, &skipApproval, &suspicious,
	&hiddenText, &padding, &lookAlike, &encodedText, &attentionTag,
	&falseAnnotation, &nameCollision, &malformed,
	&unboundedInput, &catchAll, &portability,
}

// Rules lists every rule.
func Rules() []Rule {
	list := make([]Rule, len(rules))
	for i, r := range rules {
		list[i] = r.Rule
	}
	return list
}

// warnIf returns Warning if any of the conditions holds.
func warnIf(conditions ...bool) Severity {
	for _, holds := range conditions {
		if holds {
			return Warning
		}
	}
	return clean
}
