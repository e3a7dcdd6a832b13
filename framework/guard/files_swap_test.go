package guard_test

import (
	"testing"

	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

func TestSwapLosesNoOtherSave(t *testing.T) {
	files, path := holding(t, "one")
	ctx := calltest.As(t, effect.Write)
	check(t, files.Swap(ctx, "a", []byte("one"), []byte("two")))
	calltest.Want(t, files.Swap(ctx, "a", []byte("one"), []byte("three")), "file_changed")
	calltest.Want(t, files.Swap(ctx, "removed", nil, []byte("three")), "file_changed")
	wantContent(t, path, "two")
}
