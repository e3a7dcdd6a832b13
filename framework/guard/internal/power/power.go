// Package power says how far each effect may change the server's own system.
package power

import (
	"context"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A Level includes those below it.
type Level int

// The levels.
const (
	Read  Level = iota
	Draft       // also adds to places that are declared for drafts
	Add         // also adds anywhere, and overwrites nothing
	Write       // also changes anywhere
	Delete
)

// Of returns the level of e.
func Of(e effect.Effect) Level {
	switch e {
	case effect.Draft:
		return Draft
	case effect.Write, effect.Send:
		return Write
	case effect.Destroy:
		return Delete
	}
	return Read
}

// Granted returns the level that p gives: that of its effect, or Add for a
// Write that is declared Additive.
func Granted(p *permit.Permit) Level {
	if p.Effect == effect.Write && p.Additive {
		return Add
	}
	return Of(p.Effect)
}

// ToAdd returns the level needed to add to a place.
func ToAdd(forDrafts bool) Level {
	if forDrafts {
		return Draft
	}
	return Add
}

// Allow refuses unless l includes need.
func (l Level) Allow(need Level) error {
	var reason string
	switch {
	case l >= need:
		return nil
	case l == Read:
		reason = "The server tried to change something in a step that may only read."
	case l == Draft:
		reason = "The server tried to do more than add to a place that is listed in Drafts, which this tool may not."
	case l == Add:
		reason = "The server tried to overwrite or delete something, but this tool may only add."
	default:
		reason = "The server tried to delete something, which this tool may not."
	}
	return &permit.Refusal{Rule: "effect", Reason: reason}
}

// Require returns the permit in ctx, if its level includes need.
func Require(ctx context.Context, need Level) (*permit.Permit, error) {
	p, err := permit.From(ctx)
	if err != nil {
		return nil, err
	}
	if err := Granted(p).Allow(need); err != nil {
		return nil, err
	}
	return p, ctx.Err()
}

// RequireEffect returns the permit in ctx, if it covers an action with effect
// e. An action with the effect Write may overwrite, so an additive call does not cover it.
func RequireEffect(ctx context.Context, e effect.Effect) (*permit.Permit, error) {
	p, err := Require(ctx, Read)
	if err != nil {
		return nil, err
	}
	if e.Outbound() && p.Effect != e && p.Effect != effect.Send {
		return nil, &permit.Refusal{Rule: "effect", Reason: "The server tried to reach outside in a way that this step may not."}
	}
	return p, Granted(p).Allow(Of(e))
}
