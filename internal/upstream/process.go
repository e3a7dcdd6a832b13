package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	exitGrace   = 2 * time.Second
	stderrBytes = 4 << 10
)

// A process is a running stdio server.
type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr tail
}

// An exitError says that a server ended before it had answered.
type exitError struct{ state string }

func (e *exitError) Error() string { return "the server ended without an answer (" + e.state + ")" }

func startProcess(ctx context.Context, e Endpoint) (p *process, err error) {
	p = &process{cmd: exec.CommandContext(ctx, e.Command[0], e.Command[1:]...)}
	p.cmd.Env = append([]string{}, e.Env...) // nil would mean this process's own
	p.cmd.Dir = e.Dir
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = exitGrace
	killAsGroup(p.cmd)
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.stdout, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	return p, nil
}

// stop ends the server and what it started. After a failure, stop adds the
// server's last words to the error.
func (p *process) stop(failure error) error {
	p.stdin.Close()
	kill := func() { _ = p.cmd.Cancel() } // fails when nothing is left to kill
	impatience := time.AfterFunc(exitGrace, kill)
	_ = p.cmd.Wait() // how a server ends matters only if it had not answered
	impatience.Stop()
	kill()
	if errors.Is(failure, transport.ErrTransportClosed) || errors.Is(failure, syscall.EPIPE) {
		failure = &exitError{p.cmd.ProcessState.String()}
	}
	said := strings.TrimSpace(string(p.stderr.text))
	if failure == nil || said == "" {
		return failure
	}
	return fmt.Errorf("%w; its standard error ends:\n  | %s", failure, strings.ReplaceAll(said, "\n", "\n  | "))
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if extra := len(t.text) - stderrBytes; extra > 0 {
		// Start after a space: half a secret would not be recognized and masked.
		rest := t.text[extra:]
		t.text = nil
		if i := bytes.IndexAny(rest, " \n"); i >= 0 {
			t.text = rest[i+1:]
		}
	}
	return len(p), nil
}
