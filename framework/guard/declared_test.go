package guard_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

func TestRoutesAndCommandsCanBeDeclaredAdditive(t *testing.T) {
	client, _, _ := backend(t, guard.BackendOptions{Additive: []string{"PUT /labels/{name}"}})
	adds := command(t, framework.Write, "echo", guard.CommandOptions{Additive: true})
	_, err := send(additive(t), client, "PUT /labels/bug")
	check(t, err)
	_, err = adds.Run(additive(t))
	check(t, err)
	_, err = send(calltest.As(t, effect.Draft), client, "PUT /labels/bug")
	calltest.Want(t, err, "effect")
	_, err = adds.Run(calltest.As(t, effect.Draft))
	calltest.Want(t, err, "effect")

	if _, err := guard.NewCommand(framework.Destroy, os.Args[0], guard.CommandOptions{Additive: true}); err == nil {
		t.Error("a Destroy command became additive")
	}
	both := guard.BackendOptions{Routes: map[string]framework.Effect{"POST /a": framework.Destroy}, Additive: []string{"POST /a"}}
	if _, err := guard.Backend("https://a.test", both); err == nil {
		t.Error("a Destroy route became additive")
	}
}

func TestWhatRestsOnTheAuthorsWordIsNoted(t *testing.T) {
	_, err := guard.Backend("https://tracker.test/api", guard.BackendOptions{
		Routes: map[string]framework.Effect{
			"PATCH /issues/{key}": framework.Draft, "POST /search": framework.Read, "DELETE /cache": framework.Write,
			"POST /refunds": framework.Destroy, "PUT /title": framework.Write, "POST /comments": framework.Send,
		},
		Additive: []string{"PUT /labels/{name}"},
	})
	check(t, err)
	got := slices.DeleteFunc(permit.OptOuts(), func(text string) bool { return !strings.Contains(text, "tracker.test") })
	want := []string{
		`backend tracker.test: the route "DELETE /cache" is declared write, and its method is destroy`,
		`backend tracker.test: the route "PATCH /issues/{key}" is declared draft, and its method is write`,
		`backend tracker.test: the route "POST /search" is declared read, and its method is write`,
		`backend tracker.test: the route "PUT /labels/{name}" is declared additive write, and its method is write`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("noted %q", got)
	}

	command(t, framework.Draft, "echo", guard.CommandOptions{})
	command(t, framework.Destroy, "echo", guard.CommandOptions{})
	folder(t, guard.FileOptions{Drafts: []string{"unasked-inbox"}})
	all := strings.Join(permit.OptOuts(), "\n")
	for text, want := range map[string]bool{
		": it is declared draft": true, ": it is declared destroy": false, filepath.Join("notes", "unasked-inbox"): true,
	} {
		if strings.Contains(all, text) != want {
			t.Errorf("%q is noted: %t", text, !want)
		}
	}
}
