package provenance

import (
	"cmp"
	"math"
	"slices"
)

// A sighting is one field in which something was read.
type sighting struct {
	order  int // of the entry
	entry  *entry
	record *record // nil for the caller's own arguments
	field  *field
	prose  bool
}

func (s *sighting) source() Source {
	return Source{s.entry.Call, s.entry.Tool, s.record.Label, s.field.Path}
}

// fields calls visit for each field in the history, after the arguments of its call.
func (h *History) fields(arguments func(sighting), visit func(sighting)) {
	for i := range h.entries {
		e := &h.entries[i]
		arguments(sighting{order: i, entry: e})
		for j := range e.Records {
			r := &e.Records[j]
			for k := range r.Fields {
				visit(sighting{order: i, entry: e, record: r, field: &r.Fields[k]})
			}
		}
	}
}

// hasRecord reports whether the caller read the record with this id, having asked for it by that id.
func (h *History) hasRecord(id fingerprint) bool {
	if h.recordIDs == nil {
		h.recordIDs = map[fingerprint]bool{}
		h.fields(func(sighting) {}, func(s sighting) { h.recordIDs[s.record.ID] = true })
	}
	return h.recordIDs[id]
}

// A nameTrail is where one name was read.
type nameTrail struct {
	// sightings leaves out echoes, and all that was read after the caller stored the name.
	sightings []sighting
	// namedBy has the keys of the records that hold the name, unless the caller put it there.
	namedBy map[fingerprint]bool

	mentioned  bool                 // in a stranger's prose, at any time
	storedWith map[fingerprint]bool // the names beside which the caller stored it, if they did
}

func (t *nameTrail) onlyInProse() bool {
	return len(t.sightings) > 0 && !slices.ContainsFunc(t.sightings, func(s sighting) bool { return !s.prose })
}

// follow fills in each of trails.
func (h *History) follow(trails map[fingerprint]*nameTrail) {
	stored := func(s sighting) {
		for name := range s.entry.Stored.all() {
			t := trails[name]
			if t == nil || len(t.storedWith) > maxEntryBytes {
				continue
			}
			if t.storedWith == nil {
				t.storedWith = map[fingerprint]bool{}
			}
			if t.namedBy == nil { // it is no destination, so only the fact matters
				continue
			}
			for other := range s.entry.Stored.all() {
				t.storedWith[other] = true
			}
		}
	}
	h.fields(stored, func(s sighting) {
		note := func(names prints, prose, echo bool) {
			for name := range names.all() {
				t := trails[name]
				if t == nil {
					continue
				}
				t.mentioned = t.mentioned || prose
				if !echo && t.storedWith == nil {
					s.prose = prose
					t.sightings = append(t.sightings, s)
				}
				if t.namedBy != nil && !t.storedIn(s.record) {
					t.namedBy[s.record.Key] = true
				}
			}
		}
		note(s.field.Names, false, false)
		note(s.field.Mentions, true, false)
		note(s.field.Echoes, false, true)
	})
}

// storedIn reports whether the caller may have put the name into r, as when a
// draft for a ticket is read back with that ticket.
func (t *nameTrail) storedIn(r *record) bool { return t.storedWith[r.ID] }

const (
	// sharedBy is the number of things from which a text counts as common, as a canned answer is.
	sharedBy = 3
	// maxHolders is that of records, several of which may have the same id.
	maxHolders = 8
)

// holders are the records that hold some text.
type holders struct {
	first  [maxHolders]*sighting
	count  int
	things int // with different ids
	public bool
}

func (h *holders) add(s *sighting) {
	known := h.first[:h.count]
	if h.count == maxHolders || slices.ContainsFunc(known, func(k *sighting) bool { return k.record.Key == s.record.Key }) {
		return
	}
	if s.record.ID == 0 || !slices.ContainsFunc(known, func(k *sighting) bool { return k.record.ID == s.record.ID }) {
		h.things++
	}
	h.first[h.count] = s
	h.count++
	h.public = h.public || !s.entry.Private
}

func (h *holders) common() bool { return h.things >= sharedBy || h.count == maxHolders }

// foreignTo reports whether the text is private, not common, and from no record that names the destination.
func (h holders) foreignTo(destination *nameTrail) bool {
	if h.count == 0 || h.common() || h.public {
		return false
	}
	return !slices.ContainsFunc(h.first[:h.count], func(s *sighting) bool {
		return destination.namedBy[s.record.Key] || destination.namedBy[s.record.Within]
	})
}

// A passageIndex finds the earliest sightings of each window, one for each record.
type passageIndex map[fingerprint][]*sighting

// A sieve holds each fingerprint that was added, and by chance a few others.
type sieve [1 << 17]bool

func (s *sieve) add(p fingerprint)      { s[p%fingerprint(len(s))] = true }
func (s *sieve) has(p fingerprint) bool { return s[p%fingerprint(len(s))] }

func (h *History) indexPassages(wanted *sieve) passageIndex {
	index := passageIndex{}
	add := func(s sighting, windows prints) {
		for w := range windows.all() {
			if !wanted.has(w) {
				continue
			}
			sameRecord := func(known *sighting) bool {
				return known.record == nil || s.record != nil && known.record.Key == s.record.Key
			}
			if len(index[w]) <= maxHolders && !slices.ContainsFunc(index[w], sameRecord) {
				index[w] = append(index[w], &s)
			}
		}
	}
	h.fields(func(s sighting) { add(s, s.entry.Own) }, func(s sighting) { add(s, s.field.Passages) })
	return index
}

// A stretch is some characters of a folded text that the same records hold.
type stretch struct {
	start, end int
	holders
}

// stretches takes the windows of a text, and returns its parts that were read before the caller wrote them.
func (index passageIndex) stretches(windows []fingerprint) (found []stretch) {
	type hit struct {
		*sighting
		start int
	}
	var open []hit // the windows that cover the present character, oldest entry first
	for i := range len(windows) + window - 1 {
		open = slices.DeleteFunc(open, func(h hit) bool { return h.start+window <= i })
		if i < len(windows) {
			for _, s := range index[windows[i]] {
				open = slices.DeleteFunc(open, func(h hit) bool { return h.sighting == s })
				open = append(open, hit{s, i})
			}
			slices.SortStableFunc(open, func(a, b hit) int { return cmp.Compare(a.order, b.order) })
		}
		written := math.MaxInt
		for _, h := range open {
			if h.record == nil {
				written = min(written, h.order)
			}
		}
		var here holders
		for _, h := range open {
			if h.order < written {
				here.add(h.sighting)
			}
		}
		last := len(found) - 1
		switch {
		case here.count == 0:
		case last >= 0 && found[last].end == i && found[last].holders == here:
			found[last].end++
		default:
			found = append(found, stretch{i, i + 1, here})
		}
	}
	return found
}

// runs joins the neighbouring stretches that keep accepts. It leaves out a run
// shorter than a window, which is only the ragged end of a longer passage.
func runs(stretches []stretch, keep func(holders) bool) (joined []stretch) {
	for _, s := range stretches {
		last := len(joined) - 1
		switch {
		case !keep(s.holders):
		case last >= 0 && joined[last].end == s.start:
			joined[last].end = s.end
		default:
			joined = append(joined, s)
		}
	}
	return slices.DeleteFunc(joined, func(s stretch) bool { return s.end-s.start < window })
}
