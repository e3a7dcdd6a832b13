package provenance

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Reading is what one call hands to its caller.
type Reading struct {
	Call, Tool string
	Approval   string // the id of the approval or grant that the call is under, if any
	Arguments  []Text
	Changed    bool // the call may have stored its arguments

	Documents [][]byte // JSON in which untrusted values are marked
	Schema    []byte   // of the documents. Only a member that it names is named in a source
	Texts     []string // other text, all of it untrusted if the reading is
	// Opaque values are only told from others, as an image is. They are the source of nothing.
	Opaque []string
	// Untrusted and Private are the labels of the whole. If it is untrusted and no
	// value is marked, every value counts as untrusted.
	Untrusted, Private bool
}

// A Text is an argument, or another part of a call.
type Text struct {
	Path, Text string
	Closed     bool // its shape leaves no room for prose
	ID         bool // it names a thing
}

// maxEntryBytes is about the most that is kept of a call's result, and of its arguments.
const maxEntryBytes = 384 << 10

// An entryMaker fills in one entry.
type entryMaker struct {
	printer
	entry
	schema       []byte
	members      memberNames
	kind         string          // what the tool is about
	asked        identity        // by the arguments
	askedByOne   bool            // only one argument says which thing
	arguments    map[string]bool // the names in them
	ours         map[string]bool // whether each member's name is the server's own
	keys         map[string]bool // the other names of members that were added
	allUntrusted bool
	oneText      bool // the present result has nothing else
	room         int
}

func (k *Keeper) newEntry(r Reading) entry {
	kind := kindIn(r.Tool)
	naming := namingArguments(r.Arguments)
	m := entryMaker{
		printer: printer{Keeper: k}, entry: entry{Call: r.Call, Tool: r.Tool, Approval: r.Approval, Private: r.Private},
		schema: r.Schema, members: memberNames{}, kind: kind, asked: askedFor(kind, naming), askedByOne: len(naming) == 1,
		arguments: map[string]bool{}, ours: map[string]bool{}, keys: map[string]bool{}, room: maxEntryBytes,
	}
	m.addArguments(r.Arguments, r.Changed)

	var all node
	for _, document := range r.Documents {
		all.children = append(all.children, parse(document, false, 0))
	}
	m.allUntrusted = r.Untrusted && !all.hasUntrusted()
	for _, text := range r.Texts {
		all.children = append(all.children, node{text: text, untrusted: r.Untrusted})
	}
	for _, result := range all.children {
		m.addResult(result)
	}
	for _, value := range r.Opaque {
		if r.Untrusted && value != "" {
			m.Records = append(m.Records, record{Fields: []field{{Untrusted: m.of(value)}}})
		}
	}
	return m.entry
}

// addArguments keeps every name, so that none can be laundered, and the passages that there is room for.
func (m *entryMaker) addArguments(arguments []Text, changed bool) {
	for _, arg := range arguments {
		if len(m.Own)+len(arg.Text) <= maxEntryBytes {
			m.Own = append(m.Own, m.passages(arg.Text)...)
		}
		for _, name := range namesIn(arg.Text) {
			if len(m.arguments)*printBytes > maxEntryBytes {
				m.Cut = true
				return
			}
			if changed && !m.arguments[name] {
				m.Stored = m.Stored.add(m.of(name))
			}
			m.arguments[name] = true
		}
	}
}

// fits takes room for a text of this size, if there is any.
func (m *entryMaker) fits(size int) bool {
	const overhead = 64
	if size+overhead > m.room {
		m.Cut = true
		return false
	}
	m.room -= size + overhead
	return true
}

// An item is an object in a list of a result.
type item struct {
	node
	who identity
}

// addResult adds a result as a record, and then the items of its lists. In a
// result that has an id, an item without one is part of that record.
func (m *entryMaker) addResult(result node) {
	m.oneText = len(result.children) == 1 && result.children[0].text != ""
	who, hasID := m.members.identify(&result, m.kind)
	if !hasID {
		who = m.asked
	} else if !m.arguments[idName(who.id)] {
		who = m.scoped(who, &result)
	}
	var items []item
	whole := m.addRecord(result, who, 0, func(n node, list string) bool {
		kinds := []string{m.kind, m.members.of(list).kind}
		if hasID {
			kinds = kinds[1:]
		}
		itemWho, itemHasID := m.members.identify(&n, kinds...)
		if !itemHasID {
			if hasID {
				return false
			}
			itemWho = identity{key: n.content()}
		}
		items = append(items, item{n, itemWho})
		return true
	})
	for _, it := range items {
		var within fingerprint
		if hasID {
			within, it.who.key = whole, who.key+"\n"+it.who.key
		}
		m.addRecord(it.node, m.scoped(it.who, &it.node), within, nil)
	}
}

// scoped keeps JSON that a stranger wrote from passing as some other record.
func (m *entryMaker) scoped(who identity, n *node) identity {
	isQuoted := func(n node) bool { return n.quoting > 0 && n.isObject }
	if isQuoted(*n) || len(n.children) == 1 && isQuoted(n.children[0]) {
		who.key = fmt.Sprint(m.Tool, " ", m.of(m.asked.key), " ", who.key)
	}
	return who
}

// addRecord adds n, and returns its key. If n is a whole result, setApart is offered
// each object in its lists, and reports whether it took it.
func (m *entryMaker) addRecord(n node, who identity, within fingerprint, setApart func(n node, list string) bool) fingerprint {
	r := record{Key: m.of(who.key), Label: who.label, Within: within}
	if who.id != "" {
		r.ID = m.of(idName(who.id))
	}
	// A result may repeat what was searched for. That is its own only if it was looked up by it.
	keepsEchoes := setApart == nil || m.askedByOne
	var walk func(n node, path string)
	walk = func(n node, path string) {
		m.addField(&r, path, n, keepsEchoes)
		for _, child := range n.children {
			switch {
			case !n.isObject && child.isObject && setApart != nil && setApart(child, n.name):
			case !n.isObject:
				child.name = n.name
				walk(child, path)
			case n.quoting == 0 && m.isOurs(child.name):
				walk(child, join(path, child.name))
			default: // the key of a map is data
				m.addKey(&r, path, child.name, n.untrusted)
				walk(child, path)
			}
		}
	}
	walk(n, "")
	if len(r.Fields) > 0 {
		m.Records = append(m.Records, r)
	}
	return r.Key
}

// isOurs reports whether the output's schema has a member of this name.
func (m *entryMaker) isOurs(name string) bool {
	ours, known := m.ours[name]
	if !known {
		ours = bytes.Contains(m.schema, []byte(`"`+name+`":{`))
		m.ours[name] = ours
	}
	return ours
}

// join keeps a path short enough to show.
func join(path, name string) string {
	if path == "" || len(path)+len(name) > 40 {
		return cmp.Or(path, name)
	}
	return path + "." + name
}

// addKey adds a plain word only once, as every item of a list repeats it.
func (m *entryMaker) addKey(r *record, path, key string, untrusted bool) {
	if isPlainWord(key) {
		if m.keys[key] {
			return
		}
		m.keys[key] = true
	}
	m.addField(r, path, node{text: key, untrusted: untrusted}, false)
}

func (m *entryMaker) addField(r *record, path string, n node, keepsEchoes bool) {
	if n.text == "" || !m.fits(len(n.text)) {
		return
	}
	f := field{Path: path, Passages: m.passages(n.text)}
	if n.untrusted || m.allUntrusted {
		f.Untrusted = m.of(n.text)
	}
	text := strings.TrimSpace(n.text)
	names := namesIn(text)
	if len(names) == 0 && m.members.of(n.name).isID && isID(text) { // an id can be a plain word
		names = []string{strings.ToLower(text)}
	}
	values := valuesIn(text, m.oneText)
	allValues := f.Untrusted == 0 || isOneWord(text)
	known := map[string]bool{}
	for _, name := range names {
		switch {
		case known[name], m.arguments[name] && !keepsEchoes:
		case m.arguments[name]:
			f.Echoes = f.Echoes.add(m.of(name))
		case allValues || slices.Contains(values, name):
			f.Names = f.Names.add(m.of(name))
		default:
			f.Mentions = f.Mentions.add(m.of(name))
		}
		known[name] = true
	}
	if f.Untrusted != 0 || len(names)+len(f.Passages) > 0 {
		r.Fields = append(r.Fields, f)
	}
}
