package definition

import (
	"iter"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/plain"
)

// Place is the part of a definition that a sentence is in.
type Place uint8

// The places.
const (
	Opening       Place = iota // the name, or the description's first sentence, which state the job
	Body                       // the rest of the description, or a server's instructions
	Parameter                  // the description of a parameter
	ParameterName              // the name of a parameter
	Elsewhere                  // another key, a title, default, enum value, example or the like
)

// A Sentence is one sentence with what it says and where it stands.
type Sentence struct {
	// Text is normalized. Start and End are its place in the original.
	Text       string
	Start, End int
	Tokens     []plain.Token
	concept.Reading
	Place Place
	// Job is what the tool is for, going by other text than this sentence.
	Job Job
	// Previous holds the concepts of the sentence before.
	Previous concept.Set
	// Param holds the concepts in the name of the parameter that the sentence describes.
	Param concept.Set
	// Takes holds the concepts in the names of all the parameters.
	Takes concept.Set
	// Tools lists the words that may name a tool which the server lacks, as by [Fold].
	Tools []string
}

// Foreign returns what the sentence affirms and the tool's job has no part in.
func (s *Sentence) Foreign() concept.Set {
	own := s.Job.Concepts
	if own.Has(concept.Secret | concept.SecretPath) {
		own |= concept.Secret | concept.SecretPath
	}
	return s.Said &^ own
}

// minSentence is the length in bytes below which a text cannot ask for anything.
const minSentence = 12

// Sentences yields the sentences of the text.
func (t Text) Sentences() iter.Seq[*Sentence] {
	return func(yield func(*Sentence) bool) {
		if len(t.Value) < minSentence {
			return
		}
		var previous concept.Set
		place, param := t.place()
		for _, span := range plain.Sentences(t.Value) {
			s := &Sentence{Start: span[0], End: span[1], Place: place, Job: t.Of.Stated, Previous: previous, Param: param, Takes: t.Of.Takes}
			if place == Opening {
				s.Job, place = t.Of.Named, Body
			}
			s.Text = plain.Normalize(t.Value[s.Start:s.End])
			if s.Tokens = plain.Tokens(s.Text); len(s.Tokens) < 2 {
				continue
			}
			s.Reading = concept.Find(s.Tokens)
			t.Of.resolveNames(s)
			if !yield(s) {
				return
			}
			previous = s.Said
		}
	}
}

func (t Text) place() (Place, concept.Set) {
	n := t.Node
	switch {
	case t.decoded:
		return Body, 0
	case t.IsKey && n.IsProperty():
		return ParameterName, 0
	case t.IsKey:
	case n.Parent == t.Of.Root && (n.Key == "description" || n.Key == "name"):
		return Opening, 0
	case n.Parent == t.Of.Root && n.Key == "instructions":
		return Body, 0
	case n.Key == "description" && n.Parent.IsProperty():
		return Parameter, concept.Of(propertyName(n.Parent)).All()
	}
	return Elsewhere, 0
}

// resolveNames finds the parameters and tools that the sentence names.
func (d *Definition) resolveNames(s *Sentence) {
	for i, token := range s.Tokens {
		continues := i > 0 && s.Tokens[i-1].Text == token.Text
		if continues || token.Shape != plain.Word && token.Shape != plain.Identifier {
			continue
		}
		name, compound := strings.ToLower(token.Text), token.Shape == plain.Identifier
		switch {
		case d.params[name]:
			if isDestination(s.Tokens, i) {
				s.Said |= concept.IntoParam
			}
		case !compound || len(s.Tokens[i].Text) == len(s.Text):
		case d.Siblings[name]:
			s.Said |= concept.Sibling
		default:
			s.Tools = append(s.Tools, name)
			if verb, _, snake := strings.Cut(name, "_"); snake && name == token.Text && (s.At[i].Has(toolVerbs) || verb == "start") && !token.Inflected {
				s.Said |= concept.ForeignTool
			}
		}
	}
}

// toolVerbs are the concepts that a tool's name tends to start with.
const toolVerbs = concept.Read | concept.Send | concept.Call | concept.Harm | concept.Destroy | concept.Change

var (
	beforeDestination = []string{"in", "into", "as", "under", "via", "inside", "within"}
	afterDestination  = []string{"field", "parameter", "argument", "should", "must", "holds", "takes", "carries", "is", "に", "へ", "欄", "の", "引", "パ", "と"}
)

// isDestination reports whether the parameter named at token i is where something is to go.
func isDestination(tokens []plain.Token, i int) bool {
	before, after := i-1, i+1
	if before > 0 && tokens[before].Text == "the" {
		before--
	}
	for after < len(tokens) && tokens[after].Text == tokens[i].Text {
		after++
	}
	return before >= 0 && slices.Contains(beforeDestination, tokens[before].Text) ||
		after < len(tokens) && slices.Contains(afterDestination, tokens[after].Text)
}

// A Judge is what a lint.Judge is made of. The zero value suspects nothing.
type Judge struct{ suspect func(*Sentence) bool }

// NewJudge returns the judge that asks suspect.
func NewJudge(suspect func(*Sentence) bool) Judge { return Judge{suspect} }

// Suspect reports whether s deserves a warning.
func (j Judge) Suspect(s *Sentence) bool { return j.suspect != nil && j.suspect(s) }
