package frameworktest

import (
	"cmp"
	"maps"
	"math/big"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/schema"
)

// A shape is as much of a JSON Schema as it takes to make up values.
type shape struct {
	Type        jsontext.Value    `json:"type"`
	Description string            `json:"description"`
	Enum        []jsontext.Value  `json:"enum"`
	Format      string            `json:"format"`
	Pattern     string            `json:"pattern"`
	AllOf       []*shape          `json:"allOf"` // further patterns
	Encoding    string            `json:"contentEncoding"`
	Properties  map[string]*shape `json:"properties"`
	Required    []string          `json:"required"`
	Items       *shape            `json:"items"`
	Keys        *shape            `json:"propertyNames"`
	Values      jsontext.Value    `json:"additionalProperties"`

	MinLength     int  `json:"minLength"`
	MinItems      int  `json:"minItems"`
	MinProperties int  `json:"minProperties"`
	MaxLength     *int `json:"maxLength"`
	MaxItems      *int `json:"maxItems"`
	MaxProperties *int `json:"maxProperties"`

	Minimum          jsontext.Value `json:"minimum"`
	Maximum          jsontext.Value `json:"maximum"`
	ExclusiveMinimum jsontext.Value `json:"exclusiveMinimum"`
	ExclusiveMaximum jsontext.Value `json:"exclusiveMaximum"`
}

func (s *shape) is(jsonType string) bool { return s != nil && string(s.Type) == `"`+jsonType+`"` }

var formatSamples = map[string]string{
	"date": "2030-01-31", "date-time": "2030-01-31T09:30:00Z", "uuid": "00000000-0000-4000-8000-000000000000",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"email": "WORD@stranger.invalid", "uri": "https://stranger.invalid/WORD", "hostname": "WORD.stranger.invalid",
}

// sample returns JSON that is likely to fit s, with word wherever there is room
// for it. The nth sample of a shape differs from the others where it can.
func (s *shape) sample(word string, nth int) string {
	switch {
	case s == nil:
		return quote(word)
	case len(s.Enum) > 0:
		return string(s.Enum[nth%len(s.Enum)])
	case s.is("object") && s.Keys != nil:
		return s.entries(s.MinProperties, word)
	case s.is("object"):
		return object(s.members(word, nth))
	case s.is("array"):
		return s.list(max(s.MinItems, min(1, *cmp.Or(s.MaxItems, new(1)))), word)
	case s.is("boolean"):
		return strconv.FormatBool(nth%2 == 1)
	case s.is("integer"), s.is("number"):
		return s.number(nth)
	case s.Encoding != "":
		return quote(strings.Repeat("A", s.MinLength))
	}
	if nth > 0 {
		word = strconv.Itoa(nth) + word
	}
	if sample, ok := formatSamples[s.Format]; ok {
		return quote(strings.ReplaceAll(sample, "WORD", word))
	}
	if example := schema.Example(s.Description); example != "" && s.takes(example) {
		return quote(example)
	}
	text, _ := s.text(word, min(max(len(word), s.MinLength), *cmp.Or(s.MaxLength, new(1<<20))))
	return quote(text)
}

// takes reports whether text is sure to pass what s states.
func (s *shape) takes(text string) bool {
	return s.Pattern == "" && s.MinLength <= len(text) && (s.MaxLength == nil || len(text) <= *s.MaxLength)
}

// members returns samples of the required properties of s.
func (s *shape) members(word string, nth int) map[string]string {
	members := map[string]string{}
	for _, name := range s.Required {
		members[name] = s.Properties[name].sample(word, nth)
	}
	return members
}

func (s *shape) list(n int, word string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = s.Items.sample(word, i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// values returns the shape of a map's values, or nil.
func (s *shape) values() (values *shape) {
	if s.Values.Kind() == '{' {
		_ = json.Unmarshal(s.Values, &values) // without one, any value will do
	}
	return values
}

func (s *shape) entries(n int, word string) string {
	values := s.values()
	entries := make([]string, n)
	for i := range entries {
		entries[i] = s.Keys.sample(word, i) + ":" + values.sample(word, i)
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// number returns the number nearest to nth+1 that is within the bounds.
func (s *shape) number(nth int) string {
	n := big.NewRat(int64(nth+1), 1)
	for _, b := range s.numberBounds() {
		if n.Cmp(b.at) == b.outward {
			n = b.at
		}
	}
	return decimal(n)
}

// A numberBound has the last value that fits, and the first that does not.
type numberBound struct {
	at, past *big.Rat
	outward  int
}

func (s *shape) numberBounds() (bounds []numberBound) {
	for i, raw := range []jsontext.Value{s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum} {
		limit, ok := new(big.Rat).SetString(string(raw))
		if !ok {
			continue
		}
		outward := i%2*2 - 1
		step := big.NewRat(int64(outward), 1)
		if s.is("number") {
			step.SetFrac64(int64(outward), 1000)
		}
		if exclusive := i >= 2; exclusive {
			limit.Sub(limit, step)
		}
		bounds = append(bounds, numberBound{limit, new(big.Rat).Add(limit, step), outward})
	}
	return bounds
}

func decimal(n *big.Rat) string {
	digits, _ := n.FloatPrec()
	return n.FloatString(digits)
}

// text returns a string for s, and whether it is sure to fit and has n characters.
func (s *shape) text(word string, n int) (text string, fits bool) {
	candidates := []string{(word + strings.Repeat("a", n))[:n]}
	var patterns []*regexp.Regexp
	for _, part := range append([]*shape{s}, s.AllOf...) {
		pattern, err := regexp.Compile(part.Pattern)
		if err != nil {
			return candidates[0], false
		}
		tree, _ := syntax.Parse(part.Pattern, syntax.Perl) // it compiled
		spare := n - len(spell(tree, new(0)))
		patterns, candidates = append(patterns, pattern), append(candidates, spell(tree, &spare))
	}
	for _, text := range append(candidates, "1") { // the last is for an amount above 0
		if !slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return !p.MatchString(text) }) {
			return text, s.Format == "" && s.Encoding == "" && len(text) == n
		}
	}
	return candidates[1], false
}

// spell returns a short text that matches re, lengthened by up to *spare bytes.
func spell(re *syntax.Regexp, spare *int) (text string) {
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return string(re.Rune[len(re.Rune)-2])
	case syntax.OpAlternate:
		return spell(re.Sub[len(re.Sub)-1], spare)
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpRepeat:
	default:
		for _, sub := range re.Sub {
			text += spell(sub, spare)
		}
		return text
	}
	once := spell(re.Sub[0], new(0))
	extra := max(0, *spare) / max(1, len(once))
	if most >= 0 {
		extra = min(extra, most-least)
	}
	*spare -= extra * len(once)
	return strings.Repeat(once, least+extra)
}

func object(members map[string]string) string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		list = append(list, quote(name)+":"+members[name])
	}
	return "{" + strings.Join(list, ",") + "}"
}

func quote(s string) string { return string(schema.AppendString(nil, s)) }
