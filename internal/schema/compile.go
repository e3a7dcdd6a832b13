package schema

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

const fromServer = "server"

// compiler builds the tree for one type, and notes every problem on the way.
type compiler struct {
	input    bool
	problems []Problem
	open     []reflect.Type // the types being compiled, outermost first

	untrusted     bool     // an Untrusted was seen
	methods       bool     // a type's own Validate or text methods were seen
	serverFields  []string // paths tagged from:"server"
	optOuts       []string // the unguessed tags, in words
	foreignFields int      // fields described inside Untrusted so far
}

// place is what a field's tags and surroundings say about the type in it.
type place struct {
	path    string
	rules   []string // of the validate tag, still to be applied
	pattern string
	source  string // for an Untrusted here
	server  bool   // at or below from:"server"
	foreign bool   // inside Untrusted, where a type may be someone else's
}

// inner returns the place of a list's items or a map's keys or values.
func (p place) inner(suffix string, rules []string) place {
	p.path, p.rules = p.path+suffix, rules
	return p
}

func (c *compiler) problem(p place, fix, format string, args ...any) {
	c.problems = append(c.problems, Problem{Field: p.path, Text: fmt.Sprintf(format, args...), Fix: fix})
}

func (c *compiler) compile(t reflect.Type, p place) *node {
	n := &node{typ: t, max: unbounded}
	n.kind = c.classify(t, p)
	c.open = append(c.open, t)
	defer func() { c.open = c.open[:len(c.open)-1] }()

	switch n.kind {
	case kindInvalid:
		return n
	case kindPointer:
		n.elem = c.compile(t.Elem(), p)
		return n
	case kindUntrusted:
		c.untrusted, p.foreign = true, true
		n.opening = appendOpening(nil, cmp.Or(p.source, "result"))
		n.elem = c.compile(t.Field(1).Type, p)
		return n
	case kindList, kindMap:
		c.container(n, p)
	case kindStruct:
		c.applyRules(n, p)
		c.structure(n, p)
	default:
		c.scalar(n, p)
	}
	if n.kind == kindForeign {
		c.vetForeign(t, p, map[reflect.Type]bool{})
	}
	n.validates = c.input && implements[validatable](t)
	c.methods = c.methods || n.validates || n.kind == kindText
	if c.input && !n.validates && hasMethods(t) {
		if _, ok := reflect.PointerTo(t).MethodByName("Validate"); ok {
			c.problem(p, "declare it as Validate() error", "the Validate method of %s would never be called", t)
		}
	}
	return n
}

type validatable interface{ Validate() error }

// hasMethods spares most types the search for each of the methods that matter here.
func hasMethods(t reflect.Type) bool {
	return (t.Kind() == reflect.Struct || t.PkgPath() != "") && reflect.PointerTo(t).NumMethod() > 0
}

func implements[I any](t reflect.Type) bool {
	return hasMethods(t) && reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// marked reports whether t is a struct whose first field is an M.
func marked[M any](t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Type == reflect.TypeFor[M]()
}

// barred reports a type that may not be at p, whatever its tags say.
func (c *compiler) barred(t reflect.Type, p place) bool {
	switch {
	case marked[Forbidden](t):
		c.problem(p, "remove the field, and keep the secret in the server", "a %s must never pass through a model", t.Name())
	case marked[Mark](t) && c.input:
		c.problem(p, "use the plain type", "Untrusted is for results; every argument is untrusted already")
	case marked[Mark](t) && p.foreign:
		c.problem(p, "keep only the outer one", "Untrusted is inside another Untrusted")
	case slices.Contains([]reflect.Kind{reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer}, t.Kind()):
		c.problem(p, `remove the field, or tag it json:"-"`, "%s has no JSON form", t)
	default:
		return false
	}
	return true
}

// classify picks the kind of node for t.
func (c *compiler) classify(t reflect.Type, p place) kind {
	// undescribed is for a type whose JSON no schema can be derived for.
	undescribed := func(fix, format string) kind {
		if p.foreign {
			return kindForeign
		}
		if !c.input {
			fix += "; or wrap it in framework.Untrusted"
		}
		c.problem(p, fix, format, t)
		return kindInvalid
	}
	ownJSON := implements[json.Marshaler](t) || implements[json.MarshalerTo](t)
	ownText := implements[encoding.TextMarshaler](t)
	if c.input {
		ownJSON = implements[json.Unmarshaler](t) || implements[json.UnmarshalerFrom](t)
		ownText = implements[encoding.TextUnmarshaler](t)
	}
	switch {
	case c.barred(t, p):
		return kindInvalid
	case marked[Mark](t):
		return kindUntrusted
	case t == reflect.TypeFor[time.Time]():
		return kindTime
	case t == reflect.TypeFor[time.Duration]() && !p.foreign:
		return undescribed("use an integer with the unit in its name, such as timeout_seconds", "a model cannot tell that %s counts nanoseconds")
	case ownJSON && (p.foreign || !ownText), t.PkgPath() == "encoding/json":
		return undescribed("use plain fields, or give the type MarshalText and UnmarshalText", "%s has its own JSON form, which no schema describes")
	case ownText && !implements[encoding.TextMarshaler](t):
		return undescribed("add MarshalText", "%s cannot be shown for approval or audited")
	case ownText && !p.foreign && shadowed(t) != "":
		c.problem(p, "give the embedded field a name; or, if one string is meant, remove the json tags",
			"%s embeds a text type, so it is one string and its field %s would be lost", t, shadowed(t))
		return kindInvalid
	case ownText:
		return kindText
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return kindPointer
	case slices.Contains(c.open, t):
		return undescribed("use a flat list whose items name their parent", "%s contains itself, so its depth has no bound")
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return kindString
	case t.Kind() == reflect.Bool:
		return kindBool
	case zero.CanInt():
		return kindInt
	case zero.CanUint():
		return kindUint
	case zero.CanFloat():
		return kindFloat
	case t.Kind() == reflect.Struct:
		return kindStruct
	case t.Kind() == reflect.Map:
		return kindMap
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return kindBytes
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return kindList
	}
	return undescribed("use a concrete type, behind one pointer at most", "no schema describes %s")
}

func (c *compiler) scalar(n *node, p place) {
	if own, ok := declared[n.typ]; ok {
		p.rules = append(splitRules(own.Validate), p.rules...)
		p.server = p.server || own.From == fromServer
	}
	before := len(c.problems)
	c.applyRules(n, p)
	c.applyTypeEnum(n, p)
	switch {
	case !n.kind.isString() || len(c.problems) > before:
	case c.input && n.max == unbounded && n.enum == nil:
		c.problem(p, "add max=N to the validate tag (for a list's items or a map's values, after dive; for its keys, as dive,keys,max=N,endkeys), a rule such as oneof, id or uuid, or a method Enum() []T to its type",
			"the string has no bound")
	case !c.input && !n.closed() && !p.server && !p.foreign:
		c.problem(p, `if anyone else can have written it, wrap it (for a map's keys, the whole map) in framework.Untrusted; else give it a closed shape, such as oneof, uuid or date, or tag it from:"server"`,
			"the string does not say who wrote it")
	}
}

// container compiles a list or map. Its rules are: own, dive, keys, the keys', endkeys, the elements'.
func (c *compiler) container(n *node, p place) {
	own, rest := cutRules(p.rules, "dive")
	if n.typ.Kind() == reflect.Array {
		n.min, n.max = n.typ.Len(), n.typ.Len()
	}
	if n.kind == kindMap {
		var keys []string
		if len(rest) > 0 && rest[0] == "keys" {
			if !slices.Contains(rest, "endkeys") {
				c.problem(p, "end the rules for keys with endkeys", "keys has no endkeys")
			}
			keys, rest = cutRules(rest[1:], "endkeys")
		}
		c.mapKey(n, p.inner("[key]", keys))
	}
	n.elem = c.compile(n.typ.Elem(), p.inner("[]", rest))
	if p.foreign && rest == nil && n.elem.kind == kindPointer && n.elem.elem.kind.isScalar() {
		n.elem.kind, n.elem.elem = kindForeign, nil // the pointer is there to be null, as in a series with gaps
	}

	p.rules, p.pattern = own, "" // a pattern is for the strings inside
	before := len(c.problems)
	c.applyRules(n, p)
	if c.input && n.max == unbounded && len(c.problems) == before {
		c.problem(p, "add max=N to the validate tag, before any dive", "the number of %s has no bound", n.unit())
	}
}

func (c *compiler) mapKey(n *node, p place) {
	p.pattern = ""
	n.key = c.compile(n.typ.Key(), p)
	switch k := n.key.kind; {
	case k == kindInvalid, k.isString():
	case (k == kindInt || k == kindUint) && !c.input:
	case k == kindForeign && n.typ.Key().Kind() != reflect.Interface:
		n.kind = kindForeign
	default:
		c.problem(p, "use string keys, or a list of structs", "%s cannot be the key of a JSON object", n.typ.Key())
	}
}
