package guard_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

func additive(t *testing.T) context.Context {
	ctx, call := calltest.Start(t, effect.Write)
	call.Additive = true
	return ctx
}

func TestAnAdditiveToolKeepsEveryLine(t *testing.T) {
	const old = "limit=10\nend"
	for saved, rule := range map[string]string{
		old: "", old + " of it\nmore": "", "first\n" + old: "", "limit=10\nbetween\nend\n": "",
		"": "effect", "limit=10\n": "effect", "limit=10\n\nen": "effect", "limit=1000\nend": "effect",
		"#limit=10\nend": "effect", "end\nlimit=10\n": "effect",
	} {
		files, path := holding(t, old)
		calltest.Want(t, files.Replace(additive(t), "a", []byte(saved)), rule)
		if rule != "" {
			saved = old
		}
		wantContent(t, path, saved)
	}
	files, _ := folder(t, guard.FileOptions{})
	check(t, files.Create(additive(t), "new/a", nil))
	check(t, files.Replace(additive(t), "new/b", nil))
}

func TestAppendsAtOnceLoseNothing(t *testing.T) {
	files, path := holding(t, "")
	ctx := additive(t)
	errs := make([]error, 8)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			old, _ := files.Read(ctx, "a")
			errs[i] = files.Replace(ctx, "a", fmt.Appendln(old, i))
		})
	}
	wg.Wait()
	saved, err := os.ReadFile(path)
	check(t, err)
	for i, err := range errs {
		if strings.Contains(string(saved), fmt.Sprint(i)) != (err == nil) {
			t.Errorf("append %d gave %v, and the file holds %q", i, err, saved)
		}
	}
}

func TestAnAdditiveToolOverwritesNothingOnABackend(t *testing.T) {
	client, _, _ := backend(t, guard.BackendOptions{Routes: map[string]framework.Effect{
		"POST /rename": framework.Write, "PUT /drafts/{id}": framework.Draft,
	}})
	for request, rule := range map[string]string{
		"GET /a": "", "POST /comments": "", "PUT /drafts/1": "",
		"PUT /a": "effect", "PATCH /a": "effect", "POST /rename": "effect", "POST /Rename/": "effect",
	} {
		_, err := send(additive(t), client, request)
		calltest.Want(t, err, rule)
	}
}

func TestAnAdditiveToolRunsNoCommandThatMayOverwrite(t *testing.T) {
	_, err := command(t, framework.Write, "echo", guard.CommandOptions{}).Run(additive(t))
	calltest.Want(t, err, "effect")
}
