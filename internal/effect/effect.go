// Package effect names what a tool does to the world. Annotations, approval,
// default rates and the powers of guarded handles all follow from it.
package effect

import "slices"

// An Effect is what a tool does. The zero value is no effect, and allows nothing.
type Effect string

// The effects. Package framework documents them.
const (
	Read    Effect = "read"
	Draft   Effect = "draft"
	Write   Effect = "write"
	Destroy Effect = "destroy"
	Fetch   Effect = "fetch"
	Send    Effect = "send"
)

// All lists the effects.
func All() []Effect { return []Effect{Read, Draft, Write, Destroy, Fetch, Send} }

// Valid reports whether e is one of All.
func (e Effect) Valid() bool { return slices.Contains(All(), e) }

// Risky reports whether a call needs a person's approval.
func (e Effect) Risky() bool { return e != Read && e != Draft }

// Outbound reports whether a call can carry data to a destination.
func (e Effect) Outbound() bool { return e == Fetch || e == Send }

// Changes reports whether a call leaves something different behind it.
func (e Effect) Changes() bool { return e != Read && e != Fetch }
