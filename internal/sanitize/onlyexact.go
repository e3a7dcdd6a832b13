package sanitize

// This file serves what goes to a person as it is stored, such as a file. Only
// exact values are looked for there: those of [Register] and [Cleaner.Extra].

func (c Cleaner) findExact(s string) edits {
	found := registered.Load().findWrapped(registered.Load().find(nil, s), s)
	for _, set := range c.Extra {
		found = set.findWrapped(set.find(found, s), s)
	}
	return found.sorted()
}

// HasExact reports whether s spells an exact value.
func (c Cleaner) HasExact(s string) bool { return len(c.findExact(s)) > 0 }

// MaskExact masks the exact values in s, and changes nothing else.
func (c Cleaner) MaskExact(s string) string {
	found := c.findExact(s)
	if len(found) == 0 {
		return s
	}
	return apply(s, found)
}

// ExactReach returns how many bytes around a place in a stream [Cleaner.HasExact]
// must see, to find a value there. It allows for the breaks of a wrapped block.
func (c Cleaner) ExactReach() int {
	longest := registered.Load().longest()
	for _, set := range c.Extra {
		longest = max(longest, set.longest())
	}
	return 2 * (longest + minWrapped)
}

func (set *Secrets) longest() (n int) {
	if set == nil {
		return 0
	}
	for _, sp := range set.spellings {
		n = max(n, len(sp.text))
	}
	return n
}
