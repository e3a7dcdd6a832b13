package page

import (
	"slices"

	"github.com/masugata-dev/masugata/internal/approval"
)

// An overview is the part of a caller's questions and grants that a visitor may see.
type overview struct{ approval.Overview }

// only returns the questions of o that keep accepts, and no grants.
func (o overview) only(keep func(approval.Heading) bool) overview {
	open := func(all []approval.Pending) []approval.Pending {
		return slices.DeleteFunc(slices.Clone(all), func(p approval.Pending) bool { return !keep(p.Heading) })
	}
	past := slices.DeleteFunc(slices.Clone(o.Past), func(c approval.Closed) bool { return !keep(c.Heading) })
	return overview{approval.Overview{Waiting: open(o.Waiting), Approved: open(o.Approved), InClient: open(o.InClient), Past: past}}
}

// without returns o less the question with this id.
func (o overview) without(id string) overview {
	rest := o.only(func(h approval.Heading) bool { return h.ID != id })
	rest.Grants, rest.Ended = o.Grants, o.Ended
	return rest
}

func (o overview) batch(id string) overview {
	return o.only(func(h approval.Heading) bool { return h.Batch == id })
}

func (o overview) hasBatch(id string) bool {
	b := o.batch(id)
	return len(b.Waiting)+len(b.Approved)+len(b.Past) > 0
}

func (o overview) grant(id string) (approval.Grant, bool) {
	return find(o.Grants, func(g approval.Grant) bool { return g.ID == id })
}

func (o overview) endedGrant(id string) (approval.EndedGrant, bool) {
	return find(o.Ended, func(g approval.EndedGrant) bool { return g.ID == id })
}

func byID(open []approval.Pending, id string) (approval.Pending, bool) {
	return find(open, func(p approval.Pending) bool { return p.ID == id })
}

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}
