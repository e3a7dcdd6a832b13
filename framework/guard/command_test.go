package guard_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

// The test binary is also the program that the tests run.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAY") {
	case "":
		os.Exit(m.Run())
	case "echo":
		input, _ := io.ReadAll(os.Stdin)
		here, _ := os.ReadDir(".")
		fmt.Printf("%q %s|%s|%d", os.Args[1:], input, os.Getenv("SERVER_TOKEN"), len(here))
	case "flood":
		for {
			fmt.Println("more")
		}
	case "hang":
		time.Sleep(10 * time.Second)
	case "launch": // leaves a child running
		child := exec.Command(os.Args[0], os.Args[1])
		child.Env = []string{"PLAY=linger"}
		ready, _ := child.StdoutPipe()
		_ = child.Start()
		_, _ = ready.Read(make([]byte, 1))
	case "linger":
		if conn, err := net.Dial("tcp", os.Args[1]); err == nil {
			fmt.Println()
			_, _ = io.ReadAll(conn)
		}
	case "fail":
		fmt.Print("so far")
		fmt.Fprint(os.Stderr, "the cause\n", strings.Repeat("x", 1<<20))
		os.Exit(3)
	}
}

func command(t *testing.T, e framework.Effect, play string, options guard.CommandOptions) *guard.Command {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	options.Env = []string{"PLAY=" + play, "GORACE=atexit_sleep_ms=0"}
	c, err := guard.NewCommand(e, self, options)
	check(t, err)
	return c
}

func TestCommandValuesStayValues(t *testing.T) {
	t.Setenv("SERVER_TOKEN", "made-up")
	c := command(t, framework.Read, "echo", guard.CommandOptions{Args: []string{"-n", "{}", "--"}})
	ctx, call := calltest.Start(t, effect.Read)
	for _, value := range []string{"fix-a-b", "a; echo hi", "$HOME `id` *", "{}", ""} {
		out, err := c.Pipe(ctx, []byte("-input"), value)
		if want := fmt.Sprintf(`["-n" %q "--"] -input||0`, value); string(out) != want {
			t.Errorf("got %s, %v; want %s", out, err, want)
		}
	}
	if !call.Private || !call.Untrusted {
		t.Error("no exposure was recorded")
	}
	for _, value := range []string{"--version", "-", " -v", "+cmd", "@options", "a\x00b"} {
		_, err := c.Run(ctx, value)
		calltest.Want(t, err, "command_value")
	}
	_, err := c.Run(ctx, strings.Repeat("a", 8<<10+1))
	calltest.Want(t, err, "too_large")
	for _, values := range [][]string{nil, {"a", "b"}} {
		if _, err := c.Run(ctx, values...); err == nil {
			t.Errorf("ran with %q", values)
		}
	}
}

func TestCommandObeysTheEffect(t *testing.T) {
	for _, c := range []struct {
		command framework.Effect
		call    effect.Effect
		rule    string
	}{
		{framework.Write, effect.Read, "effect"}, {framework.Write, effect.Draft, "effect"}, {framework.Write, effect.Write, ""},
		{framework.Destroy, effect.Send, "effect"}, {framework.Fetch, effect.Destroy, "effect"}, {framework.Send, effect.Fetch, "effect"},
		{framework.Fetch, effect.Send, ""},
	} {
		_, err := command(t, c.command, "echo", guard.CommandOptions{}).Run(calltest.As(t, c.call))
		calltest.Want(t, err, c.rule)
	}
	_, err := command(t, framework.Read, "echo", guard.CommandOptions{}).Run(t.Context())
	calltest.Want(t, err, "no_call")
}

func TestCommandLimits(t *testing.T) {
	ctx := calltest.As(t, effect.Read)
	_, err := command(t, framework.Read, "flood", guard.CommandOptions{MaxBytes: 100}).Run(ctx)
	calltest.Want(t, err, "too_large")
	_, err = command(t, framework.Read, "hang", guard.CommandOptions{Timeout: 50 * time.Millisecond}).Run(ctx)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a hang: %v", err)
	}
	out, err := command(t, framework.Read, "fail", guard.CommandOptions{}).Run(ctx)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 3 || string(out) != "so far" || !strings.Contains(err.Error(), `the cause\n`) || len(err.Error()) > 4<<10 {
		t.Errorf("a failure: %q, %.200v", out, err)
	}
}

func TestNewCommandRefuses(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		effect             framework.Effect
		program, arg, want string
	}{
		{"", "tool.exe", "", "needs an effect"},
		{framework.Read, "Bash.exe", "", "would run its arguments"},
		{framework.Read, "tool.bat", "", "would run its arguments"},
		{framework.Read, "tool.exe", "--name={}", "of its own"},
	} {
		program := filepath.Join(dir, c.program)
		check(t, os.WriteFile(program, nil, 0o700))
		if _, err := guard.NewCommand(c.effect, program, guard.CommandOptions{Args: []string{c.arg}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestCommandValuesReachNeitherOwnFilesNorOtherHosts(t *testing.T) {
	_, dir := folder(t, guard.FileOptions{}, "a.md", "state/key", "state/data/a", "link -> state/key")
	ctx, call := calltest.Start(t, effect.Fetch, "a.test")
	call.Protected, call.DataDir = []string{filepath.Join(dir, "state")}, filepath.Join(dir, "state", "data")
	options := guard.CommandOptions{Args: []string{"{}"}, Dir: dir}
	fetch := command(t, framework.Fetch, "echo", options)
	for value, rule := range map[string]string{
		"a.md": "", "state/data/a": "", "https://a.test/page": "", "see https://b.test/": "",
		"state/key": "file_denied", "link": "file_denied", filepath.Join(dir, "state"): "file_denied",
		"https://b.test/": "destination", "HTTP://a.test@b.test/": "destination",
	} {
		_, err := fetch.Run(ctx, value)
		calltest.Want(t, err, rule)
	}
	_, err := command(t, framework.Read, "echo", options).Run(ctx, "https://b.test/")
	check(t, err)
}
