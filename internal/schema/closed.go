package schema

// OpenField returns the path of an argument that can hold free text, or "" if
// all are enums, numbers, booleans, dates and ids.
func (in *Input) OpenField() string { return in.root.openField("") }

func (n *node) openField(path string) string {
	switch n.kind {
	case kindPointer, kindList:
		return n.elem.openField(path)
	case kindMap:
		if open := n.key.openField(path); open != "" {
			return open
		}
		return n.elem.openField(path)
	case kindStruct:
		for i := range n.fields {
			if open := n.fields[i].openField(fieldPath(path, n.fields[i].name)); open != "" {
				return open
			}
		}
		return ""
	}
	if n.leaf(path, "").Closed {
		return ""
	}
	return path
}
