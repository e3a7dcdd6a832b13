package schema

// A Label names a field of an input for a person.
type Label struct{ Name, Doc string }

// Labels lists the input's own fields, in order.
func (in *Input) Labels() []Label {
	labels := make([]Label, len(in.root.fields))
	for i, f := range in.root.fields {
		labels[i] = Label{f.name, f.doc}
	}
	return labels
}
