// Package audit writes, reads and verifies the audit log: JSON Lines in which
// each record is sealed with a hash of itself and of the record before it.
//
// Each process writes a chain of its own, so servers that share a state folder
// need no lock. docs/audit.md gives the format and what a chain can prove.
package audit

import "time"

// Values of [Record.Kind].
const (
	KindIntent   = "intent"   // a changing call is about to run, or a file to be sent
	KindOutcome  = "outcome"  // a call ended, refused ones too
	KindCount    = "count"    // refusals before sign-in, or a caller's repeated ones, added up
	KindApproval = "approval" // a person decided or revoked on the page
	KindStart    = "start"    // written by Open
	KindStop     = "stop"     // written by Close
)

// Values of [Record.Decision].
const (
	DecisionAllowed = "allowed"
	DecisionRefused = "refused"
	DecisionAsked   = "asked"
)

// Values of [Record.Outcome].
const (
	OutcomeOK        = "ok"
	OutcomeError     = "error"
	OutcomeUnknown   = "unknown" // the action may have happened
	OutcomeTimeout   = "timeout"
	OutcomeCancelled = "cancelled"
	OutcomePanic     = "panic"
)

// A Record is one line of the log. Empty fields are left out of it.
type Record struct {
	Time time.Time `json:"time,omitzero"` // if zero, the time of writing
	Kind string    `json:"kind"`

	Call    string `json:"call,omitzero"`
	Parent  string `json:"parent,omitzero"` // the call that made this one
	Issuer  string `json:"issuer,omitzero"`
	Subject string `json:"subject,omitzero"`
	Tenant  string `json:"tenant,omitzero"`
	Client  string `json:"client,omitzero"`
	Tool    string `json:"tool,omitzero"`
	Effect  string `json:"effect,omitzero"`
	Args    []Arg  `json:"args,omitzero,omitempty"`

	Decision string   `json:"decision,omitzero"`
	Rule     string   `json:"rule,omitzero"` // the deciding rule, such as rate_limited
	To       []string `json:"to,omitzero,omitempty"`

	// Exposure is what the caller had been handed before this call.
	Exposure *Exposure `json:"exposure,omitzero"`
	// These say where the parts of a call that needed a decision came from.
	Warning string   `json:"warning,omitzero"`
	Sources []Source `json:"sources,omitzero,omitempty"`
	Dropped bool     `json:"dropped,omitzero"` // older readings were not kept

	// Untrusted and Private say what this call handed out.
	Untrusted bool `json:"untrusted,omitzero"`
	Private   bool `json:"private,omitzero"`

	Approval string `json:"approval,omitzero"` // id of the approval or grant
	Outcome  string `json:"outcome,omitzero"`
	Count    int    `json:"count,omitzero"`
}

// An Arg is one argument of a call: the Value if its shape is closed, else the
// Length and keyed Hash of its text.
type Arg struct {
	Path   string `json:"path,omitzero"`
	Value  string `json:"value,omitzero"`
	Length int    `json:"length,omitzero"`
	Hash   string `json:"hash,omitzero"`
}

// Exposure is what a caller has been handed, and by which calls.
type Exposure struct {
	Untrusted bool     `json:"untrusted,omitzero"`
	Private   bool     `json:"private,omitzero"`
	Calls     []string `json:"calls,omitzero,omitempty"`
}

// A Source says where a destination, an id or a text of a call had been read.
type Source struct {
	What   string `json:"what"` // a destination, or the path of an argument
	Kind   string `json:"kind"` // named, prose, copied, encoded or unseen
	Call   string `json:"call,omitzero"`
	Tool   string `json:"tool,omitzero"`
	Record string `json:"record,omitzero"`
	Field  string `json:"field,omitzero"`
	More   int    `json:"more,omitzero"` // further records
}
