// Package vet checks the Go source of MCP servers, whether they are written
// with Masugata, mcp-go or the official SDK. It rebuilds each definition for
// the rules of package lint, and adds rules that need the code.
//
// It is best effort: a clean result proves nothing.
package vet

import (
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/lint/vet/internal/source"
)

// Analyzers holds every check, for go vet and other drivers. They report
// errors and warnings. Notes come only from [Run], since go vet fails on any report.
var Analyzers = []*analysis.Analyzer{
	textAnalyzer, constantAnalyzer, readOnlyAnalyzer, injectionAnalyzer, originAnalyzer, ignoreAnalyzer,
}

// Rules lists the rules that vet adds to those of [lint.Rules].
func Rules() []lint.Rule {
	return []lint.Rule{
		nonConstantText, notReadOnly, sqlInjection, shellInjection, pathInjection, urlInjection,
		falseOrigin, badIgnore,
	}
}

// A finding is a lint.Finding whose File is still a position.
type finding struct {
	lint.Finding
	pos token.Pos
	// anchors are further places at which a comment may suppress it.
	anchors []token.Pos
}

func newFinding(rule lint.Rule, pos token.Pos, detail string) finding {
	message := rule.Summary + ": " + sanitize.RevealLine(detail)
	return finding{Finding: lint.Finding{Rule: rule.ID, Severity: rule.Severity, Message: message}, pos: pos}
}

// newAnalyzer returns an analyzer whose result is what check finds, less what is suppressed or repeated.
func newAnalyzer(name, doc string, check func(*analysis.Pass) []finding, requires ...*analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       name,
		Doc:        doc,
		Requires:   append(requires, source.Analyzer),
		ResultType: reflect.TypeFor[[]finding](),
		Run: func(pass *analysis.Pass) (any, error) {
			found := check(pass)
			if len(found) == 0 {
				return found, nil
			}
			type key struct {
				pos           token.Pos
				rule, message string
			}
			seen, ignored := map[key]bool{}, suppressions(source.Of(pass))
			return slices.DeleteFunc(found, func(f finding) bool {
				k := key{f.pos, f.Rule, f.Message}
				if seen[k] || ignored(f) {
					return true
				}
				seen[k] = true
				if f.Severity > lint.Note {
					pass.Report(analysis.Diagnostic{Pos: f.pos, Category: f.Rule, Message: f.diagnostic()})
				}
				return false
			}), nil
		},
	}
}

func (f finding) diagnostic() string {
	if f.Tool == "" {
		return f.Rule + ": " + f.Message
	}
	return f.Rule + ": " + sanitize.RevealLine(f.Tool) + " " + f.Message
}
