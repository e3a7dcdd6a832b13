package provenance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// An identity tells one record from others. Taking two things for one would hide
// a theft, and taking one for two would warn of honest work.
type identity struct {
	key   string // the same wherever the same thing is read
	id    string
	label string // the id, if that is safe to keep and to show
}

var (
	// IsIDField reports whether the last field of a path is named as one for ids is.
	IsIDField = regexp.MustCompile(`(^|[._-])(?i:ids?|key|number)(\[\d*\])?$|[a-z](Ids?|IDs?)(\[\d*\])?$`).MatchString

	isID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.:/-]{0,39}$`).MatchString
	// isWordless matches an id that leaves a stranger no room for a message.
	isWordless = regexp.MustCompile(`^[A-Za-z]{0,10}[_-]?\d[[:xdigit:]_.-]*$|^[[:xdigit:]-]+$`).MatchString

	word    = regexp.MustCompile(`[A-Z]?[a-z]+`)
	notKind = strings.Fields("get list search find read fetch show view lookup query resource prompt my all by id key number")
)

// kindIn returns what a tool, a list or a field is about: "order" for list_orders and for orderId.
func kindIn(name string) (kind string) {
	for _, w := range word.FindAllString(name, -1) {
		if w = strings.ToLower(w); !slices.Contains(notKind, w) {
			kind += strings.TrimSuffix(w, "s")
		}
	}
	return kind
}

// A memberName says what the name of a member, a list or a tool means.
type memberName struct {
	kind string
	isID bool
}

// memberNames remembers each, as every item of a list repeats them.
type memberNames map[string]memberName

func (known memberNames) of(name string) memberName {
	meaning, found := known[name]
	if !found {
		meaning = memberName{kindIn(name), IsIDField(name)}
		known[name] = meaning
	}
	return meaning
}

// keyOf is the same for an id whatever returned it, but a bare number needs its kind.
func keyOf(kind, id string) string {
	if strings.Trim(id, digits) == "" {
		return kind + " " + id
	}
	return strings.ToLower(id)
}

// identify finds the id of n, which is one of these kinds of thing, among its members.
// If it cannot tell n's own id from those that n refers to, it takes them all.
func (known memberNames) identify(n *node, kinds ...string) (who identity, found bool) {
	if !n.isObject {
		return who, false
	}
	var keys []string
	for _, member := range n.children {
		name := known.of(member.name)
		if !name.isID || !isID(member.text) {
			continue
		}
		switch kind := name.kind; {
		case strings.EqualFold(member.name, "id"):
			return identityOf(member, kinds[0]), true
		case kind != "" && slices.Contains(kinds, kind):
			return identityOf(member, kind), true
		case keys == nil:
			who = identityOf(member, kind)
		}
		keys = append(keys, keyOf(name.kind, member.text))
	}
	if keys == nil && len(n.children) == 1 { // such as {"ticket": {"id": …}}
		return known.identify(&n.children[0], kinds...)
	}
	slices.Sort(keys)
	who.key = strings.Join(keys, "\n")
	return who, keys != nil
}

func identityOf(member node, kind string) identity {
	who := identity{key: keyOf(kind, member.text), id: member.text}
	calledID := strings.HasSuffix(strings.ToLower(member.name), "id") // a key or a number can be private
	if (calledID || !isPersonal(who.id)) && (!member.untrusted || isWordless(who.id)) {
		who.label = shown(who.id)
	}
	return who
}

func shown(id string) string {
	if !isID(id) || (sanitize.Cleaner{}).HasSecret(id) {
		return ""
	}
	return id
}

// askedFor identifies a result by the arguments that say which thing was wanted.
func askedFor(kind string, naming []Text) (who identity) {
	if len(naming) == 0 {
		return identity{key: kind + " "}
	}
	var keys []string
	for _, arg := range naming {
		keys = append(keys, keyOf(kind, arg.Text))
	}
	who.key, who.id = strings.Join(keys, "\n"), naming[0].Text
	if naming[0].Closed && len(naming) == 1 {
		who.label = shown(who.id)
	}
	return who
}

// namingArguments returns the ids and free texts among arguments, or else the first.
func namingArguments(arguments []Text) []Text {
	naming := slices.DeleteFunc(slices.Clone(arguments), func(arg Text) bool { return arg.Text == "" || arg.Closed && !arg.ID })
	if len(naming) == 0 {
		return arguments[:min(1, len(arguments))]
	}
	return naming
}
