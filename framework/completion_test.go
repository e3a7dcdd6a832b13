package framework_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

const noteURI = "office://notes/{id}"

// completing returns a server with a prompt and a template, which c completes.
func completing(c *framework.Completion) *framework.Server {
	s := framework.New("test", "1.0.0")
	s.ScopeOnly = "a test"
	anyone := func(context.Context, framework.Caller, noteID) error { return nil }
	run := func(context.Context, framework.Caller, noteID) (done, error) { return done{}, nil }
	framework.AddPrompt(s, framework.Prompt[noteID, done]{
		Name: "review", Description: "Reviews a note.", Text: "Review the note.", Scopes: []string{"read"}, Authorize: anyone, Run: run, Complete: c,
	})
	framework.AddResource(s, framework.Resource[noteID, done]{
		Name: "note", Description: "One note.", URI: noteURI, Scopes: []string{"read"}, Authorize: anyone, Run: run, Complete: c,
	})
	framework.AddPrompt(s, framework.Prompt[noteID, done]{Name: "plain", Description: "Reads a note.", Text: "Read the note.", Scopes: []string{"other"}, Run: run})
	return s
}

func suggesting(values ...string) *framework.Completion {
	return &framework.Completion{
		ScopeOnly: "a test",
		Run:       func(context.Context, framework.Caller, framework.Partial) ([]string, error) { return values, nil },
	}
}

func TestCompletionsAreGuardedLikeARead(t *testing.T) {
	notesOf := func(user string) []string { return []string{user + "-1", user + "-2"} }
	complete := &framework.Completion{
		Authorize: func(_ context.Context, who framework.Caller, _ framework.Partial) error {
			if who.Subject == "guest" {
				return framework.ErrNotFound
			}
			return nil
		},
		Run: func(_ context.Context, who framework.Caller, in framework.Partial) ([]string, error) {
			return slices.DeleteFunc(notesOf(who.Subject), func(id string) bool { return !strings.HasPrefix(id, in.Value) }), nil
		},
	}
	complete.Rate = framework.Rate{Calls: 3, Per: time.Hour}
	k := frameworktest.Start(t, completing(complete))
	ann := k.As("ann")

	equal(t, "the values", fmt.Sprint(ann.Complete("review", "id", "ann").Values()), "[ann-1 ann-2]")
	r := last(k)
	equal(t, "the record", fmt.Sprintln(r.Tool, r.Decision, r.Untrusted, r.Private), "prompt-completion:review allowed true true\n")
	equal(t, "the values", fmt.Sprint(ann.Complete(noteURI, "id", "ann-2").Values()), "[ann-2]")
	equal(t, "the values", len(ann.Complete("plain", "id", "").Values()), 0)

	k.As("guest").Complete("review", "id", "").Is("not_found")
	k.As("bob", "other").Complete(noteURI, "id", "").Is("insufficient_scope")
	ann.Complete("missing", "id", "").Is(frameworktest.ProtocolError)
	ann.Complete("review", "other", "").Is("invalid_arguments")
	ann.Complete("review", "id", strings.Repeat("a", 201)).Is("invalid_arguments")
	ann.Complete("review", "id", "").Is("rate_limited")
}

func TestCompletionsAreCleanedAndCapped(t *testing.T) {
	values := []string{awsKey, "a\x1b[2Jb", "![x](https://example.com/x.png)"}
	for i := range 200 {
		values = append(values, fmt.Sprint("n-", i))
	}
	r := frameworktest.Start(t, completing(suggesting(values...))).As("ann").Complete("review", "id", "")
	equal(t, "the values", fmt.Sprint(r.Values()), fmt.Sprint(values[3:100]))
	contains(t, r.Raw, `"hasMore":true`)
}

func TestACompletionGoesWithItsPrompt(t *testing.T) {
	k := frameworktest.Start(t, completing(suggesting("n-1")), frameworktest.Config(`tools."prompt:review".enabled = false`))
	k.As("ann").Complete("review", "id", "").Is(frameworktest.ProtocolError)
	contains(t, frameworktest.Start(t, completing(nil)).As("ann").Complete("review", "id", "").Text, "Method not found")

	open := suggesting("n-1")
	open.ScopeOnly = ""
	_, err := completing(open).Start(t.Context(), framework.Options{State: t.TempDir(), Log: quiet})
	contains(t, fmt.Sprint(err), "its prompt has an Authorize")
}
