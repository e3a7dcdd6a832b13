package schema

import "strings"

// unguessedTag exempts a field of a result from the masking that goes by names
// and places. Its value is the reason.
const unguessedTag = "unguessed"

// unguessed reports whether m, compiled as n, has a sound unguessed tag, and records it.
func (c *compiler) unguessed(m member, n *node, p place) bool {
	reason, tagged := m.Tag.Lookup(unguessedTag)
	reason = strings.TrimSpace(reason)
	switch {
	case !tagged, n.kind == kindInvalid:
	case c.input:
		c.problem(p, "remove it", "the unguessed tag is for results")
	case reason == "":
		c.problem(p, `say why the field holds no credential, such as unguessed:"a share link's public ID"`, "the unguessed tag gives no reason")
	case !n.onlyText():
		c.problem(p, "move it to the field that holds the text", "the unguessed tag is for a string, or a list or map of strings")
	default:
		c.optOuts = append(c.optOuts, unguessedTag+" on "+p.path+": "+reason)
		return true
	}
	return false
}

// onlyText reports whether n is a string, or holds nothing but strings.
func (n *node) onlyText() bool {
	for n.elem != nil {
		n = n.elem
	}
	return n.kind.isString() && n.kind != kindTime
}

// vetUnreached reports an unguessed tag on m, in a type that is written by encoding/json.
func (c *compiler) vetUnreached(m member, p place) {
	if _, tagged := m.Tag.Lookup(unguessedTag); tagged {
		c.problem(p, "copy the value to a field of a plain struct", "the unguessed tag has no effect in a type that only encoding/json can write")
	}
}
