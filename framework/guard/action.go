package guard

import (
	"context"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// An action is what a request or a command does. A Write may overwrite, unless it is additive.
type action struct {
	effect   effect.Effect
	additive bool
}

var additiveWrite = action{effect: effect.Write, additive: true}

func (a action) level() power.Level {
	if a.additive {
		return power.Add
	}
	return power.Of(a.effect)
}

// require returns the permit in ctx, if it covers a.
func (a action) require(ctx context.Context) (*permit.Permit, error) {
	if a.additive {
		return power.Require(ctx, power.Add)
	}
	return power.RequireEffect(ctx, a.effect)
}

func (a action) String() string {
	if a.additive {
		return "additive " + string(a.effect)
	}
	return string(a.effect)
}
