package framework_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/permit"
)

func TestOnlyRunHasTheToolsPowers(t *testing.T) {
	var powers []string
	note := func(ctx context.Context) {
		p, err := permit.From(ctx)
		must(t, err)
		powers = append(powers, fmt.Sprint(p.Effect, p.To))
	}
	k := frameworktest.Start(t, oneTool[none, none](nil, func(t *framework.Tool[none, none]) {
		t.Effect, t.Run, t.ScopeOnly, t.Destinations = framework.Send, nil, "", []string{"#a"}
		t.Authorize = func(ctx context.Context, _ framework.Caller, _ none) error { note(ctx); return nil }
		t.Prepare = func(ctx context.Context, _ framework.Caller, _ none) (framework.Plan[none], error) {
			note(ctx)
			return framework.Plan[none]{To: []string{"#a"}, Run: func(ctx context.Context) (none, error) { note(ctx); return none{}, nil }}, nil
		}
	}))
	k.As("ann").Call("tool", none{}).Approve().OK()
	equal(t, "powers", strings.Join(powers, " "), "read[] read[] read[] read[] send[#a]")
}

func TestWhatAHandleReportsReachesTheResult(t *testing.T) {
	type vouched struct {
		Text string `json:"text" from:"server"`
	}
	var protected []string
	k := frameworktest.Start(t, oneTool(func(ctx context.Context, _ none) (vouched, error) {
		p, err := permit.From(ctx)
		must(t, err)
		p.Call.Saw(true, false)
		p.Call.Mask("the backend's own word")
		protected = p.Protected
		return vouched{"It said: the backend's own word"}, nil
	}), frameworktest.Config(""))
	r := k.As("ann").Call("tool", none{}).OK()
	lacks(t, r.Raw, "own word")
	equal(t, "untrusted", r.Untrusted, true)
	isConfig := func(path string) bool { return filepath.Base(path) == "config.toml" }
	equal(t, "state and config are protected", slices.Contains(protected, k.State) && slices.ContainsFunc(protected, isConfig), true)
}

func TestCallsAtOnceAreShared(t *testing.T) {
	type bulk struct {
		Hold bool   `json:"hold"`
		Text string `json:"text" validate:"max=1000000"`
	}
	// With 32 in all, a tool has 16, a caller 4, and both together 2.
	for name, tc := range map[string]struct {
		holders        []string // each holds two calls, as "CALLER TOOL"
		refused, other string
	}{
		"caller and tool": {[]string{"a x"}, "a x", "a y"},
		"caller":          {[]string{"a x", "a y"}, "a z", "b z"},
		"tool":            {strings.Split("a x,b x,c x,d x,e x,f x,g x,h x", ","), "i x", "i y"},
		"all":             {strings.Split("a x,b x,c x,d x,e x,f x,g x,h x,a y,b y,c y,d y,e y,f y,g y,h y", ","), "i z", ""},
	} {
		for _, text := range []string{"", strings.Repeat("a", 300<<10)} { // which weighs as two calls
			t.Run(fmt.Sprint(name, len(text)), func(t *testing.T) {
				s, began, release := framework.New("test", "1"), make(chan bool), make(chan bool)
				s.CallsAtOnce = 32
				for _, tool := range []string{"x", "y", "z"} {
					framework.Add(s, framework.Tool[bulk, none]{
						Name: tool, Description: "Waits.", Effect: framework.Read, Scopes: []string{"use"}, ScopeOnly: "a test",
						Run: func(_ context.Context, _ framework.Caller, in bulk) (none, error) {
							if in.Hold {
								began <- true
								<-release
							}
							return none{}, nil
						},
					})
				}
				k := frameworktest.Start(t, s)
				call := func(who string, in bulk) *frameworktest.Result { return k.As(who[:1]).Call(who[2:], in) }
				var held sync.WaitGroup
				defer held.Wait()
				defer close(release)
				for _, who := range slices.Repeat(tc.holders, 2-min(1, len(text))) {
					held.Go(func() { call(who, bulk{true, text}) })
					<-began
				}
				call(tc.refused, bulk{}).Is("busy")
				if tc.other != "" {
					call(tc.other, bulk{}).OK()
				}
			})
		}
	}
}

// A touchy value panics when it is encoded.
type touchy struct{}

func (touchy) MarshalText() ([]byte, error) { panic("private detail") }

func TestAPanicWhileEncodingIsAudited(t *testing.T) {
	type out struct {
		Value touchy `json:"value" from:"server"`
	}
	k := frameworktest.Start(t, oneTool(func(context.Context, none) (out, error) { return out{}, nil }))
	lacks(t, k.As("ann").Call("tool", none{}).Is("internal_error").Raw, "private detail")
	equal(t, "outcome", last(k).Outcome, "panic")
}

func TestAChangeRunsOnWhenItsConnectionDrops(t *testing.T) {
	connection, drop := context.WithCancel(t.Context())
	k := frameworktest.Start(t, oneTool(func(ctx context.Context, _ none) (none, error) {
		drop()
		select {
		case <-ctx.Done():
		case <-time.After(300 * time.Millisecond): // long enough for the server to notice
		}
		_, err := framework.NewCursor(ctx, 1) // which needs the call's powers
		return none{}, errors.Join(ctx.Err(), err)
	}, func(t *framework.Tool[none, none]) { t.Effect = framework.Write }))
	ann := k.As("ann")
	_, err := post(connection, k, ann, "tool", none{}, accept(ann.Call("tool", none{}), `{"approve":true}`))
	equal(t, "dropped", errors.Is(err, context.Canceled), true)
	k.Restart() // waits for the call
	equal(t, "outcome", last(k).Outcome, "ok")
}

func TestAChangeWhoseResultIsLostIsKnownToBeDone(t *testing.T) {
	type rows struct {
		N []int `json:"n"`
	}
	k := frameworktest.Start(t, oneTool(func(context.Context, none) (rows, error) { return rows{make([]int, 20000)}, nil },
		func(t *framework.Tool[none, rows]) { t.Effect = framework.Draft }))
	contains(t, k.As("ann").Call("tool", none{}).Is("result_too_large").Text, "was done")
	equal(t, "record", last(k).Outcome+" "+last(k).Rule, "ok result_too_large")
}
