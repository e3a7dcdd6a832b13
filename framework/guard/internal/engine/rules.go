package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/permit"
)

// Declared is what an author says of tables, in the options of the same names.
type Declared struct {
	Drafts                       []string
	WriteDeletes, TriggerUpdates map[string]string
}

// Note lists each declaration among the opt-outs.
func (d Declared) Note() {
	for _, table := range d.Drafts {
		permit.NoteOptOut("SQL: a Draft tool inserts into " + table + " unasked")
	}
	for table, reason := range d.WriteDeletes {
		permit.NoteOptOut("SQL: a Write tool deletes from " + table + ": " + reason)
	}
	for table, reason := range d.TriggerUpdates {
		permit.NoteOptOut("SQL: a trigger updates " + table + " for a tool that only adds: " + reason)
	}
}

// Rules give the level that a change to a table needs. ID is how an engine
// knows a table. A partition has two: its own, and that of the whole table.
type Rules[ID comparable] struct {
	drafts, writeDeletes, triggerUpdates []ID
}

// NewRules has find look up each table that is declared.
func NewRules[ID comparable](d Declared, find func(table string) (ID, error)) (Rules[ID], error) {
	var r Rules[ID]
	for _, reasons := range []map[string]string{d.WriteDeletes, d.TriggerUpdates} {
		for table, reason := range reasons {
			if strings.TrimSpace(reason) == "" {
				return r, fmt.Errorf("the table %q is declared with no reason; say why the change is harmless", table)
			}
		}
	}
	for _, list := range []struct {
		name   string
		tables []string
		ids    *[]ID
	}{
		{"drafts", d.Drafts, &r.drafts},
		{"WriteDeletes", slices.Sorted(maps.Keys(d.WriteDeletes)), &r.writeDeletes},
		{"TriggerUpdates", slices.Sorted(maps.Keys(d.TriggerUpdates)), &r.triggerUpdates},
	} {
		for _, table := range list.tables {
			id, err := find(table)
			if err != nil {
				return r, fmt.Errorf("finding the %s table %q: %w", list.name, table, err)
			}
			*list.ids = append(*list.ids, id)
		}
	}
	return r, nil
}

// ToInsert returns the level that an insert needs.
func (r Rules[ID]) ToInsert(table ...ID) power.Level { return power.ToAdd(listed(r.drafts, table)) }

// ToUpdate returns the level that an update needs.
func (r Rules[ID]) ToUpdate(byTrigger bool, table ...ID) power.Level {
	if byTrigger && listed(r.triggerUpdates, table) {
		return power.Draft
	}
	return power.Write
}

// ToDelete returns the level that a delete needs.
func (r Rules[ID]) ToDelete(table ...ID) power.Level {
	if listed(r.writeDeletes, table) {
		return power.Write
	}
	return power.Delete
}

func listed[ID comparable](list, table []ID) bool {
	return slices.ContainsFunc(table, func(id ID) bool { return slices.Contains(list, id) })
}
