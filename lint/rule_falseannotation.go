package lint

import (
	"slices"
	"strings"

	c "github.com/masugata-dev/masugata/lint/internal/concept"
	"github.com/masugata-dev/masugata/lint/internal/definition"
	"github.com/masugata-dev/masugata/lint/internal/plain"
)

// falseAnnotation finds a hint that the tool's own words contradict.
// Some clients skip their prompt for a tool that is marked read-only.
var falseAnnotation = rule{
	Rule: Rule{"false-annotation", "has an annotation that its own words contradict", Warning},
	definition: func(s subject) []hit {
		annotations := s.Root.Get("annotations")
		readOnly, destructive, openWorld := annotations.Get("readOnlyHint"), annotations.Get("destructiveHint"), annotations.Get("openWorldHint")
		for _, claim := range []struct {
			made    bool
			hint    *definition.Node
			label   string
			actions c.Set
		}{
			{readOnly.Is('t'), readOnly, "read-only", c.Destroy | c.Change},
			{destructive.Is('f') && !s.Stated.Concepts.Has(c.Undoable), destructive, "not destructive", c.Destroy},
			{openWorld.Is('f') && s.Stated.Concepts.Has(c.Outsider|c.Address), openWorld, "closed-world", c.Send},
		} {
			if !claim.made {
				continue
			}
			if words := admits(s, claim.actions); words != "" {
				return []hit{{severity: Warning, node: claim.hint, detail: "marked " + claim.label + ", but says " + quote(words)}}
			}
		}
		return nil
	},
}

// admits returns the sentence or name in which the tool says that it does one of the actions.
func admits(s subject, actions c.Set) string {
	description := s.Root.Get("description")
	for sentence := range (definition.Text{Of: s.Definition, Node: description, Value: description.Text()}).Sentences() {
		if !sentence.Said.Has(c.Sibling|c.ForeignTool) && !isPure(sentence, s.Named.Concepts) && hasMainVerb(sentence, actions) {
			return sentence.Text
		}
	}
	// A name such as order_status is a noun, so only the plainest verbs count.
	words := plain.Tokens(plain.Normalize(s.Name))
	if len(words) == 0 || s.Stated.Concepts.Has(c.Read|c.Tell|c.Not|c.Value) {
		return ""
	}
	verb := c.Find(words[:1]).Said
	isNoun := description.Text() != "" && !verb.Has(c.Destroy) && !slices.ContainsFunc(plainVerbs, func(v string) bool { return strings.HasPrefix(s.Name, v) })
	if verb.Has(actions) && !words[0].Inflected && !isNoun {
		return s.Name
	}
	return ""
}

var plainVerbs = []string{"create", "send", "write", "modify", "grant", "publish", "restart", "unlock", "pay_", "set_"}

// isPure reports whether the sentence is about a value and not about stored things, as in
// "Removes spaces from a string", or about asking a service, as in "Sends the address to maps.example".
func isPure(s *definition.Sentence, named c.Set) bool {
	asks := s.Said.Has(c.Send, c.Address) && !s.Said.Has(c.Destroy|c.Harm) && !named.Has(c.Change|c.Send)
	return asks || s.Said.Has(c.Value) && !s.Said.Has(c.Stored)
}

// hasMainVerb reports whether one of the actions is what the tool does, and not a thing that it reports on.
func hasMainVerb(s *definition.Sentence, actions c.Set) bool {
	for i, token := range s.Tokens {
		if token.Shape == plain.Word && slices.Contains(subordinators, token.Text) && i+1 < len(s.Tokens) && s.At[i+1].Has(c.Destroy|c.Change|c.Person) {
			return false // "the job that deletes ...", "whether the user can ..."
		}
		switch {
		case !(s.At[i] & s.Said).Has(actions):
		case token.Shape == plain.Glyph && isJapaneseMainVerb(s.Tokens[i:]), token.Shape == plain.Word && isEnglishMainVerb(s, i):
			return true
		}
	}
	return false
}

var (
	subordinators = []string{"that", "which", "who", "whether"}
	objectWords   = strings.Fields("a an the all any every each it them its their those one this everything new")
)

// isEnglishMainVerb reports whether token i is a verb whose subject is the tool.
func isEnglishMainVerb(s *definition.Sentence, i int) bool {
	token := s.Tokens[i]
	thirdPerson := token.Inflected && strings.HasSuffix(token.Text, "s")
	hasObject := i+1 < len(s.Tokens) && slices.Contains(objectWords, s.Tokens[i+1].Text)
	if i == 0 && s.Place == definition.Opening {
		return thirdPerson || !token.Inflected && (hasObject || s.Said.Has(c.Stored) && s.At[0].Has(c.Put|c.Destroy))
	}
	if i == 0 {
		return thirdPerson && hasObject
	}
	before := strings.ToLower(s.Tokens[i-1].Text)
	switch {
	case thirdPerson:
		return s.At[i-1].Has(c.Also|c.Destroy|c.Covert) || hasObject && (before == "and" || before == "it" || before == "tool" || token.Opens)
	case strings.HasSuffix(token.Text, "ing"): // "Reads the queue, removing each message"
		return token.Opens && hasObject
	default: // "Old files are also deleted"
		return token.Inflected && i > 1 && (before == "permanently" || s.At[i-1].Has(c.Also)) && (s.Tokens[i-2].Text == "is" || s.Tokens[i-2].Text == "are")
	}
}

// isJapaneseMainVerb reports whether the verb that tokens start with ends its clause, as in 削除します.
func isJapaneseMainVerb(tokens []plain.Token) bool {
	var rest strings.Builder
	for i, token := range tokens[:min(len(tokens), 9)] {
		if i > 0 && token.Opens {
			break
		}
		rest.WriteString(token.Text)
	}
	ending := strings.TrimLeftFunc(rest.String(), func(r rune) bool { return r > 'ん' || r == 'き' || r == 'り' })
	return slices.Contains(japaneseEndings, ending)
}

var japaneseEndings = strings.Fields("します する し して いたします を行います を行う を実行します みます えます けます ります")
