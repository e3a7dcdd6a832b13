package agents

import (
	"bytes"
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/audit"
)

// patience bounds each wait, generously: it only ends a hang.
const patience = 2 * time.Minute

// A rig is one client, connected to one server, in a home of its own.
type rig struct {
	*testing.T
	client *client
	model  *model
	server string // its program
	home   string
	env    []string
	tabs   int // how many the person has looked at
}

// newRig sets c up with what server prints, given the text of its config.
func newRig(t *testing.T, c *client, server, config string) *rig {
	home, err := os.MkdirTemp(servers, "") // t.TempDir is too long for a socket
	check(t, err)
	r := &rig{T: t, client: c, model: &model{api: c.api}, server: filepath.Join(servers, server), home: home}
	api := httptest.NewServer(r.model)
	t.Cleanup(api.Close)
	withModel := strings.NewReplacer("$MODEL", api.URL).Replace

	node, err := exec.LookPath("node")
	check(t, err)
	r.env = []string{
		"HOME=" + home, "TMPDIR=" + r.path("tmp"), "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin",
		"LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash", "BROWSER=" + r.path("browser"),
	}
	for _, variable := range c.env {
		r.env = append(r.env, withModel(variable))
	}
	check(t, os.Mkdir(r.path("tmp"), 0o700))
	check(t, os.Mkdir(r.path("project"), 0o700))
	r.add("browser", "#!/bin/sh\necho \"$1\" >> \"$HOME/tabs\"\n")
	r.add("config.toml", config)
	for file, text := range c.files {
		r.add(file, withModel(text))
	}
	for file, output := range c.connected {
		connect := r.command(r.server, "connect", output, "--config", r.path("config.toml"))
		connect.Stderr = t.Output()
		text, err := connect.Output()
		check(t, err)
		r.add(file, string(text))
	}
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.home, name) }

// add appends to a file under home.
func (r *rig) add(name, text string) {
	check(r.T, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	old, _ := os.ReadFile(r.path(name))
	check(r.T, os.WriteFile(r.path(name), append(old, text...), 0o700))
}

func (r *rig) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience+*reading)
	r.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.path("project"), r.env, time.Second
	return cmd
}

// headless starts the client with no terminal. wait returns once it has ended.
func (r *rig) headless(script ...call) (wait func()) {
	r.model.will(script...)
	args := slices.Concat([]string{"--wait", installed(r.T, r.client.program)}, r.client.headless, []string{"Go on."})
	cmd := r.command("setsid", args...)
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	check(r.T, cmd.Start())
	return func() {
		err := cmd.Wait()
		r.Logf("%s ended with %v:\n%s", r.client.name, err, &out)
	}
}

func (r *rig) eventually(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) stateFiles(pattern string) []string {
	files, err := filepath.Glob(r.path(".local/state/masugata/*/" + pattern))
	check(r.T, err)
	return files
}

// endings returns the rule that ended each call of tool, from the audit log.
func (r *rig) endings(tool string) (rules []string) {
	for _, file := range r.stateFiles("audit/*.jsonl") {
		lines, err := os.ReadFile(file)
		check(r.T, err)
		for line := range bytes.Lines(lines) {
			var record audit.Record
			if json.Unmarshal(line, &record) != nil { // it is being written
				break
			}
			if record.Kind == audit.KindOutcome && record.Tool == tool && record.Decision != audit.DecisionAsked {
				rules = append(rules, record.Rule)
			}
		}
	}
	return rules
}

func (r *rig) wantEndings(tool string, want ...string) {
	r.Helper()
	r.eventually("the calls of "+tool+" to end", func() bool { return len(r.endings(tool)) >= len(want) })
	if got := r.endings(tool); !slices.Equal(got, want) {
		r.Fatalf("the calls of %s ended as %q, want %q", tool, got, want)
	}
}

func (r *rig) wantMails(want int) {
	r.Helper()
	if got := len(r.stateFiles("data/outbox/*")); got != want {
		r.Fatalf("%d mails were sent, want %d", got, want)
	}
}

func (r *rig) wantHeard(text string, want int) {
	r.Helper()
	if got := r.model.heard(text); got != want {
		r.Errorf("the model heard %q %d times, want %d", text, got, want)
	}
}
