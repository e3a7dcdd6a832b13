// Package question holds what a tool asks its user: the checks on a question at
// start, and the form that a client is given. The pipeline does the asking.
package question

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Question is the part that the author wrote. It never changes.
type Question struct {
	Name, Text string
	Answer     *schema.Input // nil if its type has problems
	Problems   []string      // each as "what; fix: how"

	fields   []field
	required []string
}

// A field is one input of a form.
type field struct {
	name string
	property
}

const (
	maxFields = 8
	// maxText leaves room in four lines for the name of the tool.
	maxText = 160
)

var (
	validName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`).MatchString
	// These read words in which '_' and '-' have become spaces.
	posesAsApproval = regexp.MustCompile(`(?i)\b(approve|grant)\b|warning\s*:`).MatchString
	namesSecret     = regexp.MustCompile(`(?i)\b(pass ?(word|phrase|code)|secret|credential|token|pin|t?otp|2fa|mfa|cvv|cvc|card ?number|seed ?phrase|` +
		`(api|access|private|license|signing|ssh) ?key|(api|access|auth|bearer|refresh) ?token|(one time|verification|security|recovery) ?code)s?\b`).MatchString
	separators = strings.NewReplacer("_", " ", "-", " ")
)

// New returns the question whose answer has this struct type, with any Problems noted.
func New(name, text string, answer reflect.Type) *Question {
	q := &Question{Name: name, Text: text}
	q.need(validName(name) && name != "approval", `the name is not valid; fix: use 1 to 40 small letters, digits and '_', other than "approval"`)
	q.need(strings.TrimSpace(text) != "" && len([]rune(text)) <= maxText, "the text is empty or too long; fix: ask in at most 160 characters")
	q.checkWords(name + " " + text)

	input, problems := schema.NewInput(answer)
	for _, p := range problems {
		q.need(false, fmt.Sprintf("answer field %s: %s; fix: %s", p.Field, p.Text, p.Fix))
	}
	if input != nil {
		q.Answer = input
		q.readFields()
	}
	return q
}

func (q *Question) need(ok bool, problem string) {
	if !ok {
		q.Problems = append(q.Problems, fmt.Sprintf("question %q: %s", q.Name, problem))
	}
}

// checkWords catches an author's mistake. An author who means harm can reword.
func (q *Question) checkWords(words string) {
	words = separators.Replace(words)
	q.need(!posesAsApproval(words), `it reads like an approval; fix: drop "approve", "grant" and "Warning:", as the server asks for approval itself`)
	q.need(!namesSecret(words), "it asks for a secret, which would pass through the client; fix: load it with LoadSecret")
}

// readFields keeps of the answer's schema what the protocol's forms can say.
// The other rules are still checked.
func (q *Question) readFields() {
	var published struct {
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required"`
	}
	err := json.Unmarshal(q.Answer.Schema(), &published)
	labels := q.Answer.Labels()
	q.need(err == nil && len(labels) > 0 && len(labels) <= maxFields, "the answer has no field, or too many; fix: give it 1 to 8")
	q.required = published.Required

	for _, label := range labels {
		f := field{label.Name, published.Properties[label.Name]}
		where := "answer field " + f.name + ": "
		q.checkWords(f.name + " " + label.Doc)
		q.need(!sanitize.IsTelling(f.name), where+"its name is that of a secret; fix: load a secret with LoadSecret, or rename the field")
		q.need(approval.FitsLabel(label.Doc), where+"a form would cut its doc; fix: keep it to one line of 48 characters")
		q.need(f.Type != "object" && (f.Items == nil || f.Items.Type == "string"),
			where+"a form cannot show it; fix: use a string, number or boolean, or a list of strings to choose from")

		f.Title = label.Doc
		f.Description = strings.TrimLeft(strings.TrimPrefix(f.Description, label.Doc), ". ") // the rules, in words
		if !approval.FitsChoice(f.Description) {
			f.Description = ""
		}
		if !slices.Contains([]string{"email", "uri", "date", "date-time"}, f.Format) {
			f.Format = ""
		}
		if f.Type != "string" {
			f.Enum = nil
		}
		if f.Type == "boolean" && f.Default == nil {
			f.Default = []byte("false") // without it, some clients preselect yes
		}
		q.fields = append(q.fields, f)
	}
}
