package framework_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

type Status string

func (Status) Enum() []Status { return []Status{"open", "closed"} }

type Issue struct {
	Ours   Status                      `json:"ours"`
	Theirs framework.Untrusted[Status] `json:"theirs" from:"tracker"`
}

type BookTrip struct {
	Currency string    `json:"currency" validate:"iso4217"`
	Contact  string    `json:"contact" validate:"email|e164"`
	Out      time.Time `json:"out" validate:"date"`
	Back     time.Time `json:"back,omitzero" validate:"date,gtfield=Out"`
	Pay      string    `json:"pay" validate:"oneof=card invoice"`
	Order    string    `json:"order" validate:"required_if=Pay invoice,max=12,purchase_order"`
}

func init() {
	framework.DefineRule("purchase_order", "a purchase order, such as PO-7", func(s string) bool {
		return strings.HasPrefix(s, "PO-")
	})
}

func TestRulesThatNoSchemaStates(t *testing.T) {
	kit := frameworktest.Start(t, oneTool(func(context.Context, BookTrip) (Issue, error) {
		return Issue{Ours: "open", Theirs: framework.Mark[Status]("triaged")}, nil
	}))
	kit.Check()

	ann := kit.As("ann")
	got := ann.Call("tool", `{"currency":"EUR","contact":"+14155550100","out":"2030-01-31","pay":"invoice","order":"PO-7"}`).OK()
	equal(t, "untrusted", got.Untrusted, true)

	got = ann.Call("tool", `{"currency":"XQZ","contact":"ann@example.com","out":"2030-01-31","back":"2030-01-30","pay":"invoice"}`)
	contains(t, got.Is("invalid_arguments").Text, "ISO 4217", "back: is not valid: it must be after out", `when pay is "invoice"`)
	lacks(t, got.Text, "XQZ")
}

func TestCheckMakesUpValuesThatPassBuiltinRules(t *testing.T) {
	type in struct {
		Zone  string   `json:"zone" validate:"timezone"`
		Codes []string `json:"codes" validate:"min=1,max=12,dive,iso4217"`
	}
	reached := false
	frameworktest.Start(t, oneTool(func(context.Context, in) (none, error) { reached = true; return none{}, nil })).Check()
	equal(t, "the tool ran", reached, true)
}

func TestCheckBearsARefusalThatIsFullOfOtherFaults(t *testing.T) {
	type in struct {
		Orders []string `json:"orders" validate:"min=10,max=12,dive,max=9,purchase_order"`
		Size   int      `json:"size" validate:"max=5"`
	}
	frameworktest.Start(t, oneTool(func(context.Context, in) (none, error) { return none{}, nil })).Check()
}

// stall holds the rule "stalls" until it is sent to.
var stall = make(chan none)

func init() {
	framework.DefineRule("stalls", "patient", func(int) bool { <-stall; return true })
}

func TestAnOwnRuleRunsUnderTheDeadline(t *testing.T) {
	type in struct {
		N int `json:"n" validate:"stalls"`
	}
	s := oneTool(func(context.Context, in) (none, error) { return none{}, nil },
		func(tool *framework.Tool[in, none]) { tool.Timeout = 100 * time.Millisecond })
	frameworktest.Start(t, s).As("ann").Call("tool", `{"n":1}`).Is("timeout")
	stall <- none{}
}
