package audit

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOfJunkIsNotReadToItsEnd(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "20270102-090000-199b06778b5a.000001.jsonl")
	if err := os.WriteFile(name, bytes.Repeat([]byte("x\n"), 100_000), 0o600); err != nil {
		t.Fatal(err)
	}
	var errs []error
	for _, err := range Read(dir) {
		errs = append(errs, err)
	}
	if last := errs[len(errs)-1]; len(errs) != 10_001 || !strings.Contains(last.Error(), "read no further") {
		t.Errorf("%d errors, and the last is %v", len(errs), last)
	}
}
