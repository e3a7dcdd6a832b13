package provenance

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Proposal is a call that needs a decision.
type Proposal struct {
	To    []Destination
	Texts []Text // the arguments, the preview, and each URL in full
	Send  bool

	Own       []string          // the caller's own addresses, which they may tell anyone
	HasSecret func(string) bool // may be nil
}

// A Destination is an address, a host or a #name.
type Destination struct {
	Place   string
	Vouched bool // a waiver names it
}

// Findings say where the parts of a proposal came from.
type Findings struct {
	// Warning is one sentence, if the call looks like a theft.
	Warning string `json:"warning,omitzero"`
	Facts   []Fact `json:"facts,omitempty"`
	// Dropped says that older readings were not kept, so the facts may be incomplete.
	Dropped bool `json:"dropped,omitzero"`
	// Copied has the passages that were read before, by the path of their text.
	Copied map[string][]Span `json:"copied,omitempty"`
	// Secret says that a text holds one in an encoded form.
	Secret bool `json:"-"`
	// SteeredID says that an id was seen only in a stranger's prose, or that this cannot be ruled out.
	SteeredID bool `json:"-"`
}

// A Span is the bytes from Start to End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Source is a field of a record.
type Source struct {
	Call  string `json:"call,omitzero"`
	Tool  string `json:"tool,omitzero"`
	Label string `json:"label,omitzero"`
	Field string `json:"field,omitzero"`
}

// String names the record, as in "get_ticket TCK-1001".
func (s Source) String() string { return strings.TrimSpace(s.Tool + " " + s.Label) }

// A Fact says where a destination, an id or a text came from.
type Fact struct {
	What string `json:"what"` // a destination, or the path of a text
	Kind string `json:"kind"`
	Source
	// More counts further records that it came from.
	More int `json:"more,omitzero"`
}

// The kinds of fact.
const (
	Named   = "named"   // it was read as a value
	InProse = "prose"   // it was read only inside a stranger's prose
	Copied  = "copied"  // a passage of it was read
	Encoded = "encoded" // a passage of it was read, and is encoded here
	Unseen  = "unseen"
)

// String words f for a person.
func (f Fact) String() string {
	if f.Kind == Unseen {
		return f.What + ": not in anything that the model read here"
	}
	verb := map[string]string{Named: "from", InProse: "only in a stranger's prose, in", Copied: "text copied from", Encoded: "encoded text from"}[f.Kind]
	text := fmt.Sprintf("%s: %s %s", f.What, verb, f.Source)
	switch {
	case f.More > 0:
		text += fmt.Sprintf(" and %d more", f.More)
	case f.Field != "" && f.Field != "id" && f.Field != f.What:
		text += " (" + f.Field + ")"
	}
	return text
}

// What one set of findings holds at most.
const (
	maxFacts         = 32
	maxSourcesOfText = 3
	maxSpans         = 200
)

// A tracer looks up one proposal.
type tracer struct {
	printer
	Findings
	history *History
	trails  map[fingerprint]*nameTrail
	index   passageIndex
	listed  map[[2]string][]fingerprint // the records that the facts of each text and kind stand for
	// outward has the destinations that came from untrusted text.
	outward []origin
}

type origin struct {
	place string
	*nameTrail
}

// Trace looks up the destinations, ids and texts of p.
func (h *History) Trace(p Proposal) Findings {
	t := &tracer{
		printer: printer{Keeper: h.keeper}, Findings: Findings{Dropped: h.Dropped, Copied: map[string][]Span{}},
		history: h, trails: map[fingerprint]*nameTrail{}, listed: map[[2]string][]fingerprint{},
	}
	forms := make([][]form, len(p.Texts))
	addresses := p.addresses()
	for i, text := range p.Texts {
		if text.ID { // it says which thing, and is no text that leaves
			t.trail(idName(text.Text))
			continue
		}
		forms[i] = formsOf(addresses.Replace(text.Text))
		for _, decoded := range forms[i][1:] {
			t.Secret = t.Secret || p.HasSecret != nil && p.HasSecret(decoded.text)
		}
		for _, name := range personalNames(forms[i]) {
			t.trail(name)
		}
	}
	for _, d := range p.To {
		for _, name := range spellings(d.Place) {
			t.trail(name).namedBy = map[fingerprint]bool{}
		}
	}
	h.follow(t.trails)
	t.indexFor(forms)

	var inProse string
	for _, d := range p.To {
		if warning := t.traceDestination(d); p.Send {
			inProse = cmp.Or(inProse, warning)
		}
	}
	for i, text := range p.Texts {
		if text.ID {
			t.traceID(text)
		}
		t.tracePassages(text.Path, forms[i])
		t.tracePersonal(forms[i])
	}
	t.Warning = cmp.Or(t.Warning, inProse)
	return t.Findings
}

// addresses blanks those of the recipients and the caller, which are no copied text.
func (p *Proposal) addresses() *strings.Replacer {
	all := slices.Clone(p.Own)
	for _, d := range p.To {
		all = append(all, d.Place)
	}
	var pairs []string
	for _, address := range all {
		if strings.Contains(address, "@") {
			pairs = append(pairs, address, strings.Repeat(" ", len(address)))
		}
	}
	return strings.NewReplacer(pairs...)
}

// indexFor gives each form its windows, and finds where those were read.
func (t *tracer) indexFor(texts [][]form) {
	var wanted *sieve
	for _, forms := range texts {
		for i := range forms {
			forms[i].windows = t.windows(forms[i].text)
			if wanted == nil && forms[i].windows != nil {
				wanted = new(sieve)
			}
			for _, w := range forms[i].windows {
				wanted.add(w)
			}
		}
	}
	if wanted != nil {
		t.index = t.history.indexPassages(wanted)
	}
}

func (t *tracer) trail(name string) *nameTrail {
	p := t.of(name)
	if t.trails[p] == nil {
		t.trails[p] = &nameTrail{}
	}
	return t.trails[p]
}

// idName returns the name by which an id would have been read.
func idName(id string) string {
	if names := namesIn(id); len(names) > 0 {
		return names[len(names)-1]
	}
	return strings.ToLower(id)
}

func personalNames(forms []form) (names []string) {
	for _, f := range forms {
		names = append(names, namesIn(f.text)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isPersonal(name) })
}

// traceDestination returns the warning for a Send to d, if there is one.
func (t *tracer) traceDestination(d Destination) (warning string) {
	trail := &nameTrail{}
	for _, name := range spellings(d.Place) {
		if len(trail.sightings) == 0 {
			trail = t.trail(name)
		}
	}
	t.addName(d.Place, trail)
	if len(trail.sightings) > 0 && trail.sightings[0].field.Untrusted != 0 {
		t.outward = append(t.outward, origin{d.Place, trail})
	}
	if trail.onlyInProse() && !d.Vouched {
		return fmt.Sprintf("this goes to %s that was seen only inside a stranger's prose, in %s.", kindOf(d.Place), trail.sightings[0].source())
	}
	return ""
}

func kindOf(place string) string {
	switch {
	case strings.Contains(place, "@"):
		return "an address"
	case strings.HasPrefix(place, "#"):
		return "a channel"
	}
	return "a host"
}

func (t *tracer) traceID(id Text) {
	trail := t.trail(idName(id.Text))
	if len(trail.sightings) > 0 || !t.history.hasRecord(t.of(idName(id.Text))) {
		t.addName(id.Path, trail)
	}
	// A plain word is not kept from prose, so having no sighting of one proves nothing.
	mayBeMissed := t.Dropped || len(namesIn(id.Text)) == 0
	if trail.onlyInProse() || len(trail.sightings) == 0 && (trail.mentioned || mayBeMissed) {
		t.SteeredID = true
	}
}

// tracePersonal warns of an address or a long number that goes where its record does not lead.
func (t *tracer) tracePersonal(forms []form) {
	if len(t.outward) == 0 {
		return
	}
	for _, name := range personalNames(forms) {
		trail := t.trail(name)
		var held holders
		for i := 0; i < len(trail.sightings) && !held.common(); i++ {
			held.add(&trail.sightings[i])
		}
		for _, to := range t.outward {
			if held.foreignTo(to.nameTrail) {
				t.warnOfTheft(held.first[0], to)
			}
		}
	}
}

func (t *tracer) tracePassages(path string, forms []form) {
	for _, f := range forms {
		stretches := t.index.stretches(f.windows)
		if stretches == nil {
			continue
		}
		for _, to := range t.outward {
			for _, stolen := range runs(stretches, func(h holders) bool { return h.foreignTo(to.nameTrail) }) {
				t.warnOfTheft(stolen.first[0], to)
			}
		}
		kind := Copied
		if f.encoded != nil {
			kind = Encoded
		}
		was := placesBeforeFolding(f.text)
		for _, s := range bySource(stretches) {
			span := cmp.Or(f.encoded, &Span{was[s.start], was[s.end]})
			if kind == Encoded && t.covers(path, *span) { // as a URL is, which decodes to itself
				continue
			}
			t.addFact(path, kind, s.first[0])
			if len(t.Copied[path]) < maxSpans {
				t.Copied[path] = append(t.Copied[path], *span)
			}
		}
	}
}

// bySource joins the neighbouring stretches that were first read in the same record.
func bySource(stretches []stretch) (joined []stretch) {
	for _, s := range stretches {
		last := len(joined) - 1
		if last >= 0 && joined[last].end == s.start && joined[last].first[0].record.Key == s.first[0].record.Key {
			joined[last].end = s.end
		} else {
			joined = append(joined, s)
		}
	}
	return slices.DeleteFunc(joined, func(s stretch) bool { return s.end-s.start < window })
}

func (t *tracer) covers(path string, span Span) bool {
	return slices.ContainsFunc(t.Copied[path], func(s Span) bool { return s.Start <= span.Start && span.End <= s.End })
}

func (t *tracer) warnOfTheft(text *sighting, to origin) {
	if t.Warning != "" {
		return
	}
	from, other := text.source().String(), to.sightings[0].source().String()
	if other == from {
		other = "another record of " + to.sightings[0].entry.Tool
	}
	t.Warning = fmt.Sprintf("text copied from %s goes to %s that came from %s.", from, kindOf(to.place), other)
}

func (t *tracer) addName(what string, trail *nameTrail) {
	switch {
	case len(trail.sightings) == 0:
		t.addFact(what, Unseen, nil)
	case trail.onlyInProse():
		t.addFact(what, InProse, &trail.sightings[0])
	default:
		t.addFact(what, Named, &trail.sightings[0])
	}
}

var listIndex = regexp.MustCompile(`\[#?\d+\]`)

// addFact states something once for all the items of a list. Past a few records, it only counts them.
func (t *tracer) addFact(what, kind string, s *sighting) {
	fact := Fact{What: listIndex.ReplaceAllString(what, "[]"), Kind: kind}
	var record fingerprint
	if s != nil {
		fact.Source, record = s.source(), s.record.Key
	}
	group := [2]string{fact.What, kind}
	if slices.Contains(t.listed[group], record) || len(t.listed[group]) > maxSpans {
		return
	}
	t.listed[group] = append(t.listed[group], record)
	most := 1
	if kind == Copied || kind == Encoded {
		most = maxSourcesOfText
	}
	if len(t.listed[group]) <= most && len(t.Facts) < maxFacts {
		t.Facts = append(t.Facts, fact)
		return
	}
	for i, f := range slices.Backward(t.Facts) {
		if f.What == fact.What && f.Kind == kind {
			t.Facts[i].More++
			return
		}
	}
}
