package provenance

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A Reading is what one call hands to its caller.
type Reading struct {
	Call, Tool string
	Approval   string // the id of the approval or grant that the call is under, if any
	Arguments  []Text
	Changed    bool // the call may have stored its arguments

	Documents [][]byte // JSON in which untrusted values are marked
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

// maxEntryBytes is about the most that is kept of one call.
const maxEntryBytes = 384 << 10

// A node is a JSON value.
type node struct {
	name      string // of the member that it is; empty for an item of a list
	text      string // of a string or number
	untrusted bool
	isObject  bool
	children  []node
}

// maxQuoting is how deep JSON is read inside the strings of other JSON.
const maxQuoting = 2

// parse reads the next value. A wrapper stands for its value, and a string of JSON for that JSON.
func parse(dec *jsontext.Decoder, untrusted bool, quoting int) node {
	token, _ := dec.ReadToken() // the JSON is valid
	n := node{untrusted: untrusted}
	switch token.Kind() {
	case '0':
		n.text = token.String()
	case '"':
		n.text = token.String()
		holdsJSON := strings.HasPrefix(n.text, "{") || strings.HasPrefix(n.text, "[")
		if holdsJSON && quoting < maxQuoting && jsontext.Value(n.text).IsValid() {
			return parse(jsontext.NewDecoder(strings.NewReader(n.text)), untrusted, quoting+1)
		}
	case '[':
		for dec.PeekKind() != ']' && dec.PeekKind() != 0 {
			n.children = append(n.children, parse(dec, untrusted, quoting))
		}
		_, _ = dec.ReadToken()
	case '{':
		n.isObject = true
		for dec.PeekKind() == '"' {
			token, _ := dec.ReadToken()
			name := token.String()
			child := parse(dec, untrusted || name == "untrusted", quoting)
			child.name = name
			n.children = append(n.children, child)
		}
		_, _ = dec.ReadToken()
		if !untrusted && len(n.children) > 1 && n.children[0].name == "source" && n.children[1].name == "untrusted" {
			return n.children[1]
		}
	}
	return n
}

func (n *node) hasUntrusted() bool {
	return n.untrusted || slices.ContainsFunc(n.children, func(child node) bool { return child.hasUntrusted() })
}

// id returns the value that names n, or "". A member called "id" comes before others.
func (n *node) id() (id string) {
	for _, child := range n.children {
		switch {
		case !n.isObject || child.text == "":
		case strings.EqualFold(child.name, "id"):
			return child.text
		case id == "" && IsIDField(child.name) && isID(child.text):
			id = child.text
		}
	}
	if id == "" && n.isObject && len(n.children) == 1 { // such as {"ticket": {"id": …}}
		return n.children[0].id()
	}
	return id
}

// An entryMaker fills in one entry.
type entryMaker struct {
	printer
	entry
	arguments    map[string]bool // the names in them
	allUntrusted bool
	room         int
}

func (k *Keeper) newEntry(r Reading) entry {
	m := entryMaker{
		printer: printer{Keeper: k}, entry: entry{Call: r.Call, Tool: r.Tool, Approval: r.Approval, Private: r.Private},
		arguments: map[string]bool{}, room: maxEntryBytes,
	}
	for _, arg := range r.Arguments {
		if !m.fits(len(arg.Text)) {
			continue
		}
		m.Own = append(m.Own, m.passages(arg.Text)...)
		for _, name := range namesIn(arg.Text) {
			if r.Changed && !m.arguments[name] {
				m.Stored = m.Stored.add(m.of(name))
			}
			m.arguments[name] = true
		}
	}

	var root node
	for _, document := range r.Documents {
		root.children = append(root.children, parse(jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowDuplicateNames(true)), false, 0))
	}
	m.allUntrusted = r.Untrusted && !root.hasUntrusted()
	for _, text := range r.Texts {
		root.children = append(root.children, node{text: text, untrusted: r.Untrusted})
	}
	for _, result := range root.children {
		m.addResult(result, r.Arguments)
	}
	for _, value := range r.Opaque {
		if r.Untrusted && value != "" {
			m.Records = append(m.Records, record{Fields: []field{{Untrusted: m.of(value)}}})
		}
	}
	return m.entry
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

// addResult adds a result that has an id as one record. One without is named by
// its first argument, and each object in its lists is a record of its own.
func (m *entryMaker) addResult(result node, arguments []Text) {
	if id := result.id(); id != "" {
		m.addRecord(result, id, true, false)
		return
	}
	var about Text
	if len(arguments) > 0 {
		isText := func(arg Text) bool { return arg.ID || !arg.Closed }
		about = arguments[max(0, slices.IndexFunc(arguments, isText))]
	}
	m.addRecord(result, about.Text, about.Closed, true)
}

func (m *entryMaker) addRecord(n node, id string, showID, splitLists bool) {
	r := record{Key: m.recordKey(id), ID: m.of(idName(id))}
	if showID && isID(id) && !(sanitize.Cleaner{}).HasSecret(id) {
		r.Label = id
	}
	var items []node
	var walk func(n node, path string)
	walk = func(n node, path string) {
		m.addField(&r, path, n.text, n.untrusted)
		for _, child := range n.children {
			switch {
			case !n.isObject && child.isObject && splitLists:
				items = append(items, child)
			case !n.isObject:
				walk(child, path)
			case isFieldName(child.name):
				walk(child, join(path, child.name))
			default: // the key of a map is data
				m.addField(&r, path, child.name, n.untrusted)
				walk(child, path)
			}
		}
	}
	walk(n, "")
	if id == "" && !splitLists { // an item with no id is known by its content
		r.Key = m.of(n.content())
	}
	if len(r.Fields) > 0 {
		m.Records = append(m.Records, r)
	}
	for _, item := range items {
		m.addRecord(item, item.id(), true, false)
	}
}

func (n *node) content() string {
	var all strings.Builder
	var write func(n *node)
	write = func(n *node) {
		all.WriteString(n.text + "\n")
		for i := range n.children {
			write(&n.children[i])
		}
	}
	write(n)
	return all.String()
}

// recordKey is the same for an id whichever tool returned it, unless the id is a bare
// number, which other kinds of thing have too.
func (m *entryMaker) recordKey(id string) fingerprint {
	if strings.Trim(id, digits) == "" {
		return m.of(m.Tool + " " + id)
	}
	return m.of(strings.ToLower(id))
}

var isFieldName = regexp.MustCompile(`^[A-Za-z_]{1,32}$`).MatchString

// join keeps a path short enough to show.
func join(path, name string) string {
	if path == "" || len(path)+len(name) > 40 {
		return cmp.Or(path, name)
	}
	return path + "." + name
}

func (m *entryMaker) addField(r *record, path, text string, untrusted bool) {
	if text == "" || !m.fits(len(text)) {
		return
	}
	f := field{Path: path, Passages: m.passages(text)}
	if untrusted || m.allUntrusted {
		f.Untrusted = m.of(text)
	}
	text = strings.TrimSpace(text)
	names := namesIn(text)
	if len(names) == 0 && IsIDField(path) && isID(text) { // an id can be a plain word
		names = []string{strings.ToLower(text)}
	}
	oneWord := !strings.ContainsAny(text, " \t\n")
	known := map[string]bool{}
	for i, name := range slices.Backward(names) {
		switch {
		case known[name]:
		case m.arguments[name]:
			f.Echoes = f.Echoes.add(m.of(name))
		case f.Untrusted == 0 || oneWord || i == len(names)-1 && isNamedAddress(text):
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
