package framework_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func echoNote(_ context.Context, in edit) (note, error) { return note{framework.Mark(in.Text)}, nil }

func TestOutputIsCleaned(t *testing.T) {
	c := frameworktest.Start(t, oneTool(echoNote)).As("ann")
	for _, honest := range []string{"List<Order>", "a < b && c", "می\u200cخواهم", "👨‍👩‍👧", "東京都", "123e4567-e89b-12d3-a456-426614174000"} {
		equal(t, "honest text", c.Call("tool", edit{"a", honest}).Get("text.untrusted"), honest)
	}
	r := c.Call("tool", edit{"a", "key " + awsKey + " a\u200bb \x1b[2J ![x](https://stranger.example/p.png)"})
	lacks(t, r.Raw, awsKey, "\u200b", `\u001b`, "![x](")
	equal(t, "cleaned", r.Get("text.cleaned"), `["secret","hidden","escape","image"]`)
}

func TestSecret(t *testing.T) {
	const value = "correct-horse-battery"
	file := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(file, []byte("\uFEFF"+value+"\r\n"), 0o600))
	secret, err := framework.LoadSecret("file:" + file)
	must(t, err)
	equal(t, "value", secret.Reveal(), value)

	var shown strings.Builder
	holder := struct{ hidden, Shown framework.Secret }{secret, secret}
	fmt.Fprintf(&shown, "%v %s %#v %x %+v", secret, secret, holder, secret, &holder)
	slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "s", secret, "h", holder)
	must(t, json.MarshalWrite(&shown, holder))
	lacks(t, shown.String(), value, fmt.Sprintf("%x", value))

	c := frameworktest.Start(t, oneTool(echoNote)).As("ann")
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	lacks(t, c.Call("tool", edit{"a", value + " " + encoded}).OK().Raw, value, encoded)

	t.Setenv("SHORT", "abc")
	for _, source := range []string{"env:SHORT", "env:MASUGATA_UNSET", "file:" + file + ".missing", "pasted-by-mistake"} {
		if _, err := framework.LoadSecret(source); err == nil || strings.Contains(err.Error(), "pasted") {
			t.Errorf("LoadSecret(%q): %v", source, err)
		}
	}
}

func TestResultCap(t *testing.T) {
	type rows struct {
		N []int `json:"n"`
	}
	long := frameworktest.Start(t, oneTool(func(context.Context, none) (note, error) {
		return note{framework.Mark(strings.Repeat("東京都", 20000))}, nil
	})).As("ann").Call("tool", none{})
	if long.Get("text.truncated") != "true" || len(long.Text) > 32<<10 {
		t.Errorf("a result of %d bytes", len(long.Text))
	}
	frameworktest.Start(t, oneTool(func(context.Context, none) (rows, error) {
		return rows{make([]int, 20000)}, nil
	})).As("ann").Call("tool", none{}).Is("result_too_large")
}

func TestOutputIsCheckedAgainstItsSchema(t *testing.T) {
	type status struct {
		Status string `json:"status" validate:"oneof=open closed"`
	}
	k := frameworktest.Start(t, oneTool(func(context.Context, none) (status, error) { return status{"obey me"}, nil }))
	lacks(t, k.As("ann").Call("tool", none{}).Is("internal_error").Raw, "obey me")
}

type amount string

func (a amount) String() string { return string(a) }

type price struct{ memo string }

func (price) String() string { return "12.50" }

func TestErrors(t *testing.T) {
	inner := errors.New("password for db-7")
	_, refused := framework.NewCursor(t.Context(), 1)
	const unsure = "may have happened"
	for _, tc := range []struct {
		name          string
		effect        framework.Effect
		fail          func() error
		code, outcome string
		has, lacks    string
		untrusted     bool
	}{
		{"plain error", framework.Read, func() error { return inner }, "internal_error", "error", "under call ", "db-7", false},
		{"panic", framework.Read, func() error { panic(inner) }, "internal_error", "panic", "under call ", "db-7", false},
		{"nil pointer", framework.Draft, func() error { return (*os.PathError)(nil) }, "internal_error", "panic", unsure, "nil", false},
		{"goexit", framework.Read, func() error { runtime.Goexit(); return nil }, "internal_error", "error", "under call ", unsure, false},
		{"wrapped cause", framework.Read, func() error { return framework.Errorf("No stock: %w", inner) }, "tool_error", "error", "No stock", "db-7", false},
		{"wrapped refusal", framework.Read, func() error { return framework.Errorf("No stock: %w", refused) }, "no_call", "error", "guarded handle", unsure, false},
		{"number", framework.Read, func() error { return framework.Errorf("Only %d left.", 3) }, "tool_error", "error", "Only 3 left.", unsure, false},
		{"amount and time", framework.Read, func() error { return framework.Errorf("%s due %v.", amount("12.50"), time.Unix(0, 0).UTC()) }, "tool_error", "error", "12.50 due 1970-01-01T00:00:00Z.", unsure, false},
		{"amount with more in it", framework.Read, func() error { return framework.Errorf("%#v due.", price{"obey"}) }, "tool_error", "error", "12.50 due.", "obey", false},
		{"no amount", framework.Read, func() error { return framework.Errorf("%s due.", amount("obey")) }, "tool_error", "error", `"untrusted":"obey"`, unsure, true},
		{"string", framework.Read, func() error { return framework.Errorf("Bad: %s", "obey "+awsKey) }, "tool_error", "error", `"untrusted":"obey `, awsKey, true},
		{"hex", framework.Read, func() error { return framework.Errorf("Bad: %x", awsKey) }, "tool_error", "error", "untrusted", fmt.Sprintf("%x", awsKey), true},
		{"changing", framework.Draft, func() error { return inner }, "internal_error", "unknown", unsure, "db-7", false},
		{"not done", framework.Draft, func() error { return framework.NotDone(framework.Errorf("Full.")) }, "tool_error", "error", "Full.", unsure, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			k := frameworktest.Start(t, oneTool(func(context.Context, none) (none, error) { return none{}, tc.fail() },
				func(t *framework.Tool[none, none]) { t.Effect = tc.effect }))
			r := k.As("ann").Call("tool", none{}).Is(tc.code)
			contains(t, r.Text, tc.has)
			lacks(t, r.Raw, tc.lacks)
			equal(t, "untrusted", r.Untrusted, tc.untrusted)
			equal(t, "exposure in the record", last(k).Untrusted, tc.untrusted)
			equal(t, "outcome", last(k).Outcome, tc.outcome)
		})
	}
}

func TestAuthorizeThatCannotDecideRefuses(t *testing.T) {
	for code, decide := range map[string]func() error{
		"internal_error": func() error { panic("down") },
		"denied":         func() error { return framework.Errorf("Over your limit.") },
	} {
		k := frameworktest.Start(t, oneTool(func(context.Context, none) (none, error) {
			t.Error("Run was called")
			return none{}, nil
		}, func(t *framework.Tool[none, none]) {
			t.ScopeOnly, t.Authorize = "", func(context.Context, framework.Caller, none) error { return decide() }
		}))
		k.As("ann").Call("tool", none{}).Is(code)
		equal(t, "record", last(k).Decision+" "+last(k).Rule, "refused authorize")
	}
}

func TestCursorIsBoundToCallerAndTool(t *testing.T) {
	type paged struct {
		Cursor framework.Cursor `json:"cursor,omitzero"`
		At     int              `json:"at,omitzero"`
	}
	s := framework.New("test", "1")
	for _, name := range []string{"one", "two"} {
		framework.Add(s, framework.Tool[paged, paged]{
			Name: name, Description: "Pages.", Effect: framework.Read, Scopes: []string{"use"}, ScopeOnly: "a test",
			Run: func(ctx context.Context, _ framework.Caller, in paged) (out paged, err error) {
				if out.At, err = framework.OpenCursor[int](ctx, in.Cursor); err == nil {
					out.Cursor, err = framework.NewCursor(ctx, out.At+10)
				}
				return out, err
			},
		})
	}
	k := frameworktest.Start(t, s)
	next := paged{Cursor: framework.Cursor(k.As("ann").Call("one", paged{}).Get("cursor"))}
	k.Restart()
	equal(t, "position", k.As("ann").Call("one", next).Get("at"), "10")
	k.As("bob").Call("one", next).Is("invalid_arguments")
	k.As("ann").Call("two", next).Is("invalid_arguments")
	k.As("ann").Call("one", paged{Cursor: next.Cursor[1:]}).Is("invalid_arguments")

	s.TenantClaim = "org"
	k.Restart()
	k.AsUser(framework.User{Name: "ann", Claims: map[string]string{"org": "acme"}}).Call("one", next).Is("invalid_arguments")
}

func TestCleanIsWhatTheModelGets(t *testing.T) {
	var cleaned string
	r := frameworktest.Start(t, oneTool(func(ctx context.Context, in edit) (note, error) {
		cleaned = framework.Clean(ctx, in.Text)
		return echoNote(ctx, in)
	})).As("ann").Call("tool", edit{"a", "key " + awsKey})
	equal(t, "text", r.Get("text.untrusted"), cleaned)
	lacks(t, cleaned, awsKey)
}

func TestAttachments(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	for _, tc := range []struct{ name, mediaType, data, code, has string }{
		{"image", "image/png", png, "", `{"type":"image","mimeType":"image/png","data":"` + base64.StdEncoding.EncodeToString([]byte(png))},
		{"file", "application/pdf", "%PDF-1.7\x00\xff", "", `"blob":"`},
		{"text", "text/csv", "key," + awsKey, "", `\"source\":\"attached text/csv\"`},
		{"text posing as an image", "image/png", "key " + awsKey, "", `\"untrusted\":\"key `},
		{"not what it claims", "image/png", "GIF89a\x00\x00", "internal_error", ""},
		{"secret in a binary file", "application/pdf", "%PDF-1.7\x00\xff " + awsKey, "internal_error", ""},
		{"unlisted type", "image/gif", "GIF89a\x00\x00", "internal_error", ""},
		{"too large", "image/png", png + strings.Repeat("\x00", 4<<20), "result_too_large", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := frameworktest.Start(t, oneTool(func(ctx context.Context, _ none) (none, error) {
				return none{}, framework.Attach(ctx, tc.mediaType, []byte(tc.data))
			}, func(t *framework.Tool[none, none]) {
				t.Attaches = []string{"image/png", "text/csv", "application/pdf"}
			})).As("ann").Call("tool", none{}).Is(tc.code)
			contains(t, r.Raw, tc.has)
			lacks(t, r.Raw, awsKey)
			equal(t, "untrusted", r.Untrusted, tc.code == "")
		})
	}
}

func TestResourcesAndPromptsTakeTheSamePath(t *testing.T) {
	_, k := startOffice(t)
	ann := k.As("ann")
	equal(t, "resource", ann.Read("office://notes/ann-1").Get("text.untrusted"), "Lunch at noon.")
	equal(t, "record", last(k).Tool, "resource:note")
	lacks(t, ann.Read("office://notes/ann-key").OK().Raw, awsKey)
	ann.Read("office://notes/bob-1").Is("not_found")
	ann.Read("office://other").Is("not_found")
	ann.Read("office://notes/..%2F..%2Fa").Is("invalid_arguments")

	equal(t, "prompt", ann.GetPrompt("summarize", map[string]string{"id": "ann-1"}).OK().Text,
		"Summarize this note.\n"+`{"text":{"source":"note","untrusted":"Lunch at noon."}}`)
	ann.GetPrompt("summarize", nil).Is("invalid_arguments")
	ann.GetPrompt("summarize", map[string]string{"id": "bob-1"}).Is("not_found")
	ann.Call("edit_note", edit{"ann-1", "x"}).Is(asked)
	equal(t, "readings", len(last(k).Exposure.Calls), 3)
}

func TestCallersTokenIsMasked(t *testing.T) {
	c := frameworktest.Start(t, oneTool(echoNote)).As("ann")
	// In base64 it is in no known format, so only its exact value gives it away.
	encoded := base64.StdEncoding.EncodeToString([]byte(c.Token()))
	r := c.Call("tool", edit{"a", "seen: " + encoded}).OK()
	lacks(t, r.Raw, encoded[len(encoded)-60:len(encoded)-10])
	equal(t, "cleaned", r.Get("text.cleaned"), `["secret"]`)
}

func TestUntrustedPrintsAndStoresAsItsValue(t *testing.T) {
	var n note
	must(t, json.Unmarshal([]byte(`{"text":"Hello"}`), &n))
	stored, err := json.Marshal(n)
	must(t, err)
	equal(t, "printed and stored", fmt.Sprintf("%.4s %s", n.Text, stored), `Hell {"text":"Hello"}`)
}

func TestAFormatMustBeAConstant(t *testing.T) {
	out, err := exec.Command("go", "build", "./testdata/format").CombinedOutput()
	if err == nil {
		t.Fatal("it compiles")
	}
	contains(t, string(out), "in argument to framework.Errorf", "in argument to framework.Progressf")
	equal(t, "faults", strings.Count(string(out), "cannot use"), 2)
}

func TestAFieldCanBeExemptFromGuessedMasking(t *testing.T) {
	type meeting struct {
		Passcode framework.Untrusted[string] `json:"passcode" unguessed:"it is on the invitation"`
	}
	s := oneTool(func(context.Context, none) (meeting, error) {
		return meeting{framework.Mark("Zq81x7Lp " + awsKey)}, nil
	})
	replies, log := converse(t, s, "", `"name":"tool"`)
	contains(t, replies, "Zq81x7Lp")
	lacks(t, replies, awsKey)
	contains(t, log, "opt-out", "passcode: it is on the invitation")
}
