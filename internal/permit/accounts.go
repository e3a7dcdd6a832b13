package permit

import (
	"maps"
	"slices"
	"sync"
)

// Backends are made with no server in reach, so their accounts are noted for the whole process.
var accounts = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// NoteAccount records that a backend uses the config's account of this name.
func NoteAccount(name string) {
	accounts.Lock()
	defer accounts.Unlock()
	accounts.names[name] = true
}

// Accounts returns the names that were noted so far, sorted.
func Accounts() []string {
	accounts.Lock()
	defer accounts.Unlock()
	return slices.Sorted(maps.Keys(accounts.names))
}
