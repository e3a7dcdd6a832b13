package framework_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/state"
)

// A forgetful store keeps limits, and fails at exposure.
type forgetful struct{ state.Store }

func (forgetful) Expose(context.Context, string, state.Reading) error { return io.ErrClosedPipe }

func (forgetful) Remember(context.Context, string, []byte) error { return io.ErrClosedPipe }

func (forgetful) Update(context.Context, string, func(state.Exposure, []byte) ([]byte, error)) error {
	return io.ErrClosedPipe
}

// forgetfulConfig returns a config whose store is a forgetful one.
func forgetfulConfig(t *testing.T) string {
	t.Setenv("SHARED_KEY", strings.Repeat("k", 32))
	state.OpenRedis = func(_ string, o state.Options) (state.Store, error) {
		return forgetful{state.NewMemory(t.TempDir(), o)}, nil
	}
	t.Cleanup(func() { state.OpenRedis = nil })
	return write(t, "c.toml", "store = 'redis://127.0.0.1'\nkey = 'env:SHARED_KEY'")
}

// converse returns the replies of s to one call with these params, and its log.
func converse(t *testing.T, s *framework.Server, config, params string) (replies, log string) {
	t.Helper()
	var out, logged strings.Builder
	service, err := s.Start(t.Context(), framework.Options{State: t.TempDir(), Config: config, Log: slog.New(slog.NewTextHandler(&logged, nil))})
	must(t, err)
	in := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{%s}}`, params)
	must(t, service.ServeStdio(t.Context(), framework.User{Name: "ann"}, strings.NewReader(in), &out))
	must(t, service.Close())
	return out.String(), logged.String()
}

func TestNothingLeavesOrChangesUnlessExposureIsKnown(t *testing.T) {
	o, k := startOffice(t, frameworktest.ConfigFile(forgetfulConfig(t)))
	lacks(t, k.As("ann").Call("read_note", noteID{"ann-1"}).Is("unavailable").Raw, "Lunch")
	k.As("ann").Call("draft_note", edit{"ann-1", "a"}).Is("unavailable")
	o.want(t)
}

func TestProgressIsRecordedFirstAndLimited(t *testing.T) {
	s := oneTool(func(ctx context.Context, _ none) (none, error) {
		for i := range 5000 {
			framework.Progressf(ctx, i, 0, "At %s.", "obey me")
		}
		return none{}, nil
	})
	const params = `"name":"tool","_meta":{"progressToken":1}`
	replies, _ := converse(t, s, "", params)
	if n := strings.Count(replies, "obey me"); n < 20 || n == 5000 {
		t.Errorf("%d reports went out", n)
	}
	replies, _ = converse(t, s, forgetfulConfig(t), params)
	lacks(t, replies, "obey me")
}

func TestTheLogGetsTheCauseWithoutItsSecrets(t *testing.T) {
	s := oneTool(func(context.Context, none) (none, error) { return none{}, errors.New("db-7 refused " + awsKey) })
	_, log := converse(t, s, "", `"name":"tool"`)
	contains(t, log, "db-7 refused")
	lacks(t, log, awsKey)
}

func TestAMessageThatTheGateFaultsDoesNotRun(t *testing.T) {
	o := newOffice()
	replies, _ := converse(t, o.server(), "", `"name":"draft_note","arguments":{"id":"ann-1","text":"a"},"name":"read_note"`)
	contains(t, replies, "name is given twice")
	o.want(t)
}

func TestAPreviewInAFormIsExposure(t *testing.T) {
	k := frameworktest.Start(t, oneTool[none, none](nil, func(tool *framework.Tool[none, none]) {
		tool.Effect, tool.Run = framework.Write, nil
		tool.Prepare = func(ctx context.Context, _ framework.Caller, _ none) (framework.Plan[none], error) {
			p, err := permit.From(ctx)
			must(t, err)
			p.Call.Saw(false, true) // as a database does
			return framework.Plan[none]{Preview: "The row's text.", Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		}
	}))
	first := k.As("ann").Call("tool", none{}).Is(asked)
	equal(t, "recorded", last(k).Untrusted && last(k).Private, true)
	first.Grant().OK() // which the question's own text does not end
	equal(t, "exposure", last(k).Exposure.Untrusted, true)
}

func TestAnOutageDoesNotFloodTheLog(t *testing.T) {
	var logged strings.Builder
	now := time.Now()
	service, err := newOffice().server().Start(t.Context(), framework.Options{
		State: t.TempDir(), Config: forgetfulConfig(t), Log: slog.New(slog.NewTextHandler(&logged, nil)), Now: func() time.Time { return now },
	})
	must(t, err)
	in := strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"draft_note","arguments":{"id":"ann-1","text":"a"}}}`+"\n", 20)
	must(t, service.ServeStdio(t.Context(), framework.User{Name: "ann"}, strings.NewReader(in), io.Discard))
	must(t, service.Close())
	equal(t, "lines in one second", strings.Count(logged.String(), "call failed"), 1)
}
