package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// numbered joins n copies of format, each with its number.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

// runOn runs the command with a file that holds text as its last argument.
func runOn(t *testing.T, dir, text, args string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "input"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("masugata", append(strings.Fields(args), "input")...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // the output tells more than the status
	return string(out)
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	repeat := strings.Repeat
	described := func(text string) string { return `{"name":"t%d","description":"` + text + `"}` }
	for _, c := range []struct{ args, text, want string }{
		{"lint", "[" + repeat("0,", 1<<20) + "0]", "limit of 1000000 JSON values"},
		{"pin", "[" + numbered(100_001, described(""), ",") + "]", "limit of 100000 definitions"},
		{"pin", "[" + numbered(1, described(repeat("\x7f", 1<<20)), ",") + "]", "limit of 4 MiB"},
		{"pin", "[" + numbered(6, described(repeat("\x7f", 1<<19)), ",") + "]", "limit of 16 MiB"},
		{"lint", numbered(20_001, "k%d=1", "\n"), "limit of 20000 keys"},
		{"lint", "a=" + repeat("[", 50_001), "limit of 50000 opening brackets"},
		{"lint", "[" + repeat("a.", 101) + "a]", "limit of 100 levels"},
		{"lint", "[" + repeat("a", 1025) + "]", "limit of 1024 bytes"},
		{"lint", repeat("#", 1<<20+1), "limit of 1048576 bytes"},
		{"lint empty.json --policy", numbered(51, "k%d=1", "\n"), "limit of 50 unknown keys"},
		{"lint empty.json --policy", "format=1\n" + numbered(1000, `servers.s%d={URL="x", tools.a=[]}`, "\n"), "no findings"},
		{"lint", `/* " */ {"servers":{},"a":[` + repeat("0,", 500_000) + "0]}", "limit of 500000 JSON values"},
		{"lint", `{"servers":{"` + repeat("a", 1025) + `":{"command":"x"}}}`, "limit of 1024 bytes"},
		{"lint", `{"servers":{"a":{"command":"` + repeat("\x7f", 1<<19) + `"}}}`, "limit of 2 MiB"},
		{"lint --connect", `{"servers":{"a":{"command":"` + repeat("${A}", 300) + `","env":{"A":"` + repeat("a ", 5000) + `"}}}}`, "limit of 2 MiB"},
		{"pin empty.json --check --lock", `{"format":1,"definitions":[` + repeat("{},", 1<<20) + "{}]}", "limit of 2000000 JSON values"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "empty.json"), []byte("[]"), 0o600); err != nil {
			t.Fatal(err)
		}
		if out := runOn(t, dir, c.text, c.args); !strings.Contains(out, c.want) {
			t.Errorf("%s %.40q: got %.200q, want %s", c.args, c.text, out, c.want)
		}
	}
}

func TestOutputGrowsInStepWithInput(t *testing.T) {
	deep := `[{"name":"a","description":"A.","x":` + strings.Repeat("[", 45) + strings.Repeat("0,", 10_000) + "0" + strings.Repeat("]", 45) + "}]"
	if out := runOn(t, t.TempDir(), deep, "show"); len(out) > 2*len(deep) || strings.Count(out, "\n0") != 10_001 {
		t.Errorf("show printed %d bytes for %d", len(out), len(deep))
	}

	// Each note repeats a long name. The error after them must still be reported.
	noisy := `{"name":"%d` + strings.Repeat("-", 50_000) + `","inputSchema":{"properties":{` + numbered(10, `"p%d":{"type":"string"}`, ",") + `}}}`
	out := runOn(t, t.TempDir(), "["+numbered(20, noisy, ",")+","+hiddenEntry+"]", "lint")
	if len(out) > 9<<20 || !strings.Contains(out, "more notes are past the limit") || !strings.Contains(out, "hidden: description: error") {
		t.Errorf("lint printed %d bytes, which end: %s", len(out), out[len(out)-200:])
	}

	dir := t.TempDir()
	runOn(t, dir, "["+honestEntry+"]", "pin")
	out = runOn(t, dir, `[{"name":"add","description":"`+strings.Repeat(`\n`, 500_000)+`"}]`, "pin --check")
	if !strings.HasPrefix(out, "changed tool \"add\"\n(past the limit") {
		t.Errorf("pin printed %.200q", out)
	}
}
