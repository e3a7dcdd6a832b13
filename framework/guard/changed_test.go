package guard_test

import (
	"context"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

func TestFilesAndCommandsReportWhatTheyChange(t *testing.T) {
	files, _ := folder(t, guard.FileOptions{}, "a.md", "b.md")
	run := func(e framework.Effect) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := command(t, e, "echo", guard.CommandOptions{}).Run(ctx)
			return err
		}
	}
	for name, c := range map[string]struct {
		do      func(context.Context) error
		changes bool
	}{
		"create":             {func(ctx context.Context) error { return files.Create(ctx, "new.md", nil) }, true},
		"replace":            {func(ctx context.Context) error { return files.Replace(ctx, "a.md", nil) }, true},
		"remove":             {func(ctx context.Context) error { return files.Remove(ctx, "b.md") }, true},
		"a refused swap":     {func(ctx context.Context) error { return files.Swap(ctx, "a.md", []byte("?"), nil) }, false},
		"a folder left over": {func(ctx context.Context) error { return files.Swap(ctx, "new/a.md", nil, nil) }, true},
		"a Read command":     {run(framework.Read), false},
		"a Write command":    {run(framework.Write), true},
		"a refused command":  {run(framework.Send), false},
	} {
		ctx, call := calltest.Start(t, effect.Destroy)
		err := c.do(ctx)
		if changed := call.Changes > 0; changed != c.changes {
			t.Errorf("%s gave %v and reported %d changes", name, err, call.Changes)
		}
	}
}
