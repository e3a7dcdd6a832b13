package schema

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// maxForeignFields bounds how much of other people's structs a schema spells
// out. Further structs are published as plain objects.
const maxForeignFields = 200

var (
	ownTags = []string{"json", "validate", "pattern", "default", "doc", "from", unguessedTag}
	// otherTags belong to storage and file formats, and cannot be a slip for one of ours.
	otherTags = []string{"bson", "bun", "cbor", "csv", "db", "dynamodbav", "firestore", "gorm", "mapstructure", "msgpack", "protobuf", "redis", "sql", "toml", "xml", "yaml"}
)

// member is a Go field that appears in JSON, perhaps by way of embedded structs.
type member struct {
	reflect.StructField
	name     string
	options  []string // of the json tag
	indirect bool     // behind an embedded pointer, which may be nil
}

func (c *compiler) structure(n *node, p place) {
	members := c.members(n.typ, p, []reflect.Type{n.typ})
	if p.foreign {
		c.foreignFields += len(members)
		if c.foreignFields > maxForeignFields || !ordinary(members) {
			n.kind = kindForeign
			return
		}
	}
	if len(members) == 0 && !p.foreign && hidesState(n.typ) {
		c.problem(p, "export its fields, or give it MarshalText and UnmarshalText", "%s has no exported field, so its value would be lost", n.typ)
	}
	n.fields, n.byName = make([]field, 0, len(members)), make(map[string]int, len(members))
	for i, m := range members {
		at := place{path: fieldPath(p.path, m.name), source: m.name, server: p.server, foreign: p.foreign}
		if _, taken := n.byName[m.name]; taken {
			c.problem(at, "give one of them another name in its json tag", "two fields have the JSON name %q", m.name)
		}
		n.byName[m.name] = i
		n.fields = append(n.fields, c.field(m, at))
	}
	if !p.foreign {
		c.relate(n, members, p)
	}
}

// hidesState reports whether t has an unexported field that holds something, as in type Day time.Time.
func hidesState(t reflect.Type) bool {
	for f := range t.Fields() {
		if !f.IsExported() && f.Type.Size() > 0 && f.Tag == "" {
			return true
		}
	}
	return false
}

// shadowed returns the name of a tagged field of t that a text type embedded
// beside it would hide, by lending t its MarshalText; or "".
func shadowed(t reflect.Type) (name string) {
	if t.Kind() != reflect.Struct {
		return ""
	}
	lent := false
	for f := range t.Fields() {
		if tag := f.Tag.Get("json"); f.Anonymous && f.Type.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
			lent = true
		} else if tag != "" && tag != "-" {
			name = f.Name
		}
	}
	if !lent {
		return ""
	}
	return name
}

// members lists the fields of t, with those of embedded structs in their place.
func (c *compiler) members(t reflect.Type, p place, outer []reflect.Type) []member {
	list := make([]member, 0, t.NumField())
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		options := strings.Split(tag, ",")
		name, inner := options[0], f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		embedded := f.Anonymous && inner.Kind() == reflect.Struct
		at := place{path: fieldPath(p.path, cmp.Or(name, f.Name)), foreign: p.foreign}
		switch {
		case tag == "-":
		case embedded && name == "" && !marked[Mark](inner) && !marked[Forbidden](inner):
			if !p.foreign {
				c.vetEmbedded(f, outer, at)
			} else if _, tagged := f.Tag.Lookup(unguessedTag); tagged {
				c.problem(at, "move it to the field that holds the text", "the unguessed tag has no effect on an embedded struct")
			}
			if slices.Contains(outer, inner) {
				continue
			}
			for _, m := range c.members(inner, p, append(outer, inner)) {
				m.Index = slices.Concat(f.Index, m.Index)
				m.indirect = m.indirect || inner != f.Type
				list = append(list, m)
			}
		case f.IsExported(), embedded && p.foreign:
			list = append(list, member{StructField: f, name: cmp.Or(name, f.Name), options: options[1:]})
		case !p.foreign && slices.ContainsFunc(ownTags, func(key string) bool { return f.Tag.Get(key) != "" }):
			c.problem(at, "export the field", "the field has tags but is not exported")
		}
	}
	return list
}

func (c *compiler) vetEmbedded(f reflect.StructField, outer []reflect.Type, p place) {
	const name = "give the field a name"
	switch {
	case slices.ContainsFunc(c.tagKeys(f.Tag, p), func(key string) bool { return slices.Contains(ownTags[1:], key) }):
		c.problem(p, "move the tags to its fields, or "+name, "tags on an embedded struct have no effect")
	case f.Type.Kind() == reflect.Pointer && (c.input || slices.Contains(outer, f.Type.Elem())):
		c.problem(p, "embed the struct itself, or "+name, "this pointer cannot be embedded")
	case c.input && implements[validatable](f.Type) && !implements[validatable](outer[0]):
		c.problem(p, "give the outer struct a Validate method that calls each", "several embedded structs have a Validate method, so none would be called")
	}
}

// ordinary reports whether someone else's struct needs none of the rarer rules of encoding/json.
func ordinary(members []member) bool {
	seen := map[string]bool{}
	for _, m := range members {
		if seen[m.name] || !m.IsExported() || slices.Contains(m.options, "string") {
			return false
		}
		seen[m.name] = true
	}
	return true
}

func (c *compiler) field(m member, p place) field {
	f := field{
		name: m.name, goName: m.Name, quoted: string(AppendString(nil, m.name)) + ":", index: m.Index, doc: m.Tag.Get("doc"),
		omitZero: slices.Contains(m.options, "omitzero"), omitEmpty: slices.Contains(m.options, "omitempty"),
		hasIsZero: !c.input && implements[zeroer](m.Type),
		isLabel:   sanitize.IsLabel(m.name), isHolder: sanitize.IsHolder(m.name),
	}
	if p.foreign { // its other tags were written for some other program
		f.node = c.compile(m.Type, p)
		f.unguessed = c.unguessed(m, f.node, p)
		f.optional = f.omitZero || f.omitEmpty || f.kind == kindPointer || m.indirect
		return f
	}
	c.vetTags(m, p)
	p.rules, p.pattern = splitRules(m.Tag.Get("validate")), m.Tag.Get("pattern")
	var relations []string
	p.rules, relations = cutRelations(p.rules)
	f.omitZero = f.omitZero || slices.ContainsFunc(relations, isConditional)
	if len(p.rules) > 0 && (p.rules[0] == "omitempty" || p.rules[0] == "omitzero" || p.rules[0] == "omitnil") {
		p.rules, f.omitZero = p.rules[1:], true
	}
	from := m.Tag.Get("from")
	if from == fromServer {
		p.server = true
		c.serverFields = append(c.serverFields, p.path)
	} else if from != "" {
		p.source = from
	}
	f.node = c.compile(m.Type, p)
	f.unguessed = c.unguessed(m, f.node, p)
	if from != "" {
		c.vetFrom(f.node, from, p)
	}
	if text, ok := m.Tag.Lookup("default"); ok {
		c.preset(&f, text, p)
	}

	own, _ := cutRules(p.rules, "dive")
	required := slices.Contains(own, "required")
	f.optional = f.omitZero || f.omitEmpty || f.preset != nil
	if required && f.optional {
		c.problem(p, "remove required, or else omitzero, omitempty, default or the condition", "the field is both required and optional")
	}
	f.optional = f.optional || m.indirect || (f.kind == kindPointer || f.wrapsPointer()) && !required
	return f
}

func (c *compiler) vetTags(m member, p place) {
	for _, key := range c.tagKeys(m.Tag, p) {
		if !slices.Contains(ownTags, key) && !slices.Contains(otherTags, key) {
			c.problem(p, "use one of: "+strings.Join(ownTags, ", "), "the tag %q is unknown", key)
		}
	}
	for _, option := range m.options {
		if option != "omitzero" && option != "omitempty" {
			c.problem(p, "use omitzero or omitempty, or no option", "the json option %q is not supported", option)
		}
	}
	if c.input && !plainName(m.name) {
		c.problem(p, "use 1 to 64 ASCII letters, digits, _ and -", "some clients refuse the name %q", m.name)
	}
}

// tagKeys lists a tag's keys. reflect passes over a malformed tag in silence,
// which would switch off the rules in it.
func (c *compiler) tagKeys(tag reflect.StructTag, p place) (keys []string) {
	for rest := strings.Trim(string(tag), " "); rest != ""; {
		key, after, _ := strings.Cut(rest, ":")
		value, err := strconv.QuotedPrefix(after)
		if err != nil || value[0] != '"' || !wordOf(key, "_-.") || slices.Contains(keys, key) {
			c.problem(p, `write each key once, as key:"value", with spaces between them and each backslash doubled`, "the tag is malformed at %q", rest)
			break
		}
		keys, rest = append(keys, key), strings.TrimLeft(after[len(value):], " ")
	}
	return keys
}

func (c *compiler) vetFrom(n *node, from string, p place) {
	keyed := false // from:"server" on a map speaks of its keys
	for n.kind != kindUntrusted && n.elem != nil {
		keyed, n = keyed || n.kind == kindMap, n.elem
	}
	switch {
	case n.kind == kindInvalid:
	case c.input:
		c.problem(p, "remove it", "the from tag is for results")
	case from == fromServer && n.kind == kindUntrusted && !keyed:
		c.problem(p, `name who wrote it, such as from:"customer email"`, `an Untrusted cannot be from:"server"`)
	case from != fromServer && n.kind != kindUntrusted:
		c.problem(p, `wrap the value in framework.Untrusted, or write from:"server"`, "from:%q names a source, but the field is not Untrusted", from)
	}
}

// preset records a field's default, which must pass the field's own rules.
func (c *compiler) preset(f *field, text string, p place) {
	const fix = "write a value that the field accepts: a string as it is, anything else as JSON"
	if !c.input {
		c.problem(p, "remove it", "the default tag is for arguments")
		return
	}
	f.preset = jsontext.Value(text)
	if f.target().kind.isString() {
		f.preset = AppendString(nil, text)
	}
	if slices.ContainsFunc(c.problems, func(q Problem) bool { return strings.HasPrefix(q.Field, p.path) && within(q.Field[len(p.path):]) }) {
		return // the field cannot be decoded yet
	}
	defer func() { // decoding runs the author's methods
		if r := recover(); r != nil {
			c.problem(p, fix, "the default %q causes a panic: %v", text, r)
		}
	}()
	v := reflect.New(f.typ).Elem()
	if errs := decode(nil, f.node, f.preset, v); errs != nil {
		c.problem(p, fix, "the default %q is refused: %s", text, strings.TrimSpace(fmt.Sprint(errs[0].Path, " ", errs[0].Rule)))
	} else if f.preset.Kind() == '"' && !f.target().kind.isString() {
		c.problem(p, fix, "the default %q is a string, and the field is not", text)
	}
	if f.kind.isScalar() && f.kind != kindText && f.kind != kindBytes {
		f.presetValue = v
	}
}

// within reports whether what follows a field's path leads to that field or into it.
func within(rest string) bool { return rest == "" || rest[0] == '.' || rest[0] == '[' }
