package permit

import (
	"slices"
	"sync"
)

// Handles are made by the author's code, with no server in reach, so what they
// do without is noted for the whole process.
var optOuts struct {
	sync.Mutex
	list []string
}

// NoteOptOut records, for "explain" and the log, a guard that a handle does
// without. The text must hold no credential.
func NoteOptOut(text string) {
	optOuts.Lock()
	defer optOuts.Unlock()
	at, found := slices.BinarySearch(optOuts.list, text)
	if !found {
		optOuts.list = slices.Insert(optOuts.list, at, text)
	}
}

// OptOuts returns what was noted so far, sorted.
func OptOuts() []string {
	optOuts.Lock()
	defer optOuts.Unlock()
	return slices.Clone(optOuts.list)
}
