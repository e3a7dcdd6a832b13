package guard

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A Command is a fixed program with fixed options, run with no shell. Its
// output counts as private and untrusted.
//
// The program is not confined: it is trusted to have no more than the declared
// effect, whatever values it is given. A value may not name a file of the
// server's own, but is not held to a folder. A value of a Fetch or Send command
// that is an http or https URL must be on a host of the approved plan.
type Command struct {
	path    string
	action  action
	options CommandOptions
}

// CommandOptions adjust a Command. The zero value is safe.
type CommandOptions struct {
	// Args are the arguments. Each that is exactly "{}" stands for one value given to Run.
	Args []string
	// Additive declares that a Write command only adds, so that an Additive tool may run it.
	Additive bool
	// Dir is the working folder. The default is a new, empty one for each run.
	Dir string
	// Env lists "NAME=value". Of the server's own environment, the program gets
	// only PATH, and SYSTEMROOT on Windows.
	Env []string
	// MaxBytes caps the output. The default is 8 MiB.
	MaxBytes int64
	// Timeout bounds a run. The default is 30 seconds.
	Timeout time.Duration
}

const (
	slot      = "{}"
	maxValue  = 8 << 10
	maxStderr = 2 << 10
)

// Windows runs a batch file through cmd.exe, which parses its arguments again.
var isShell = regexp.MustCompile(`(?i)^(((ba|da|a|z|k|c|tc|fi|pw)?sh|cmd|powershell|env)(\.exe)?|.*\.(bat|cmd))$`).MatchString

// NewCommand finds program, once. e is what running it does: a call needs at
// least that effect. "explain" lists each command that is declared Read, Draft
// or Additive, since only the declaration holds it to that.
func NewCommand(e framework.Effect, program string, options CommandOptions) (*Command, error) {
	declared := action{effect: effect.Effect(e), additive: options.Additive}
	if !declared.effect.Valid() {
		return nil, fmt.Errorf("guard: the command %s needs an effect", program)
	}
	if declared.additive && declared.effect != effect.Write {
		return nil, fmt.Errorf("guard: the command %s is declared %s, and only a Write is Additive", program, declared.effect)
	}
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	if isShell(filepath.Base(path)) {
		return nil, fmt.Errorf("guard: %s would run its arguments; name the program itself", program)
	}
	for _, arg := range options.Args {
		if arg != slot && strings.Contains(arg, slot) {
			return nil, fmt.Errorf("guard: in %q, {} must be an argument of its own", arg)
		}
	}
	options.MaxBytes = cmp.Or(max(0, options.MaxBytes), defaultMaxBytes)
	options.Timeout = cmp.Or(max(0, options.Timeout), 30*time.Second)
	if !declared.effect.Risky() || declared.additive {
		permit.NoteOptOut(fmt.Sprintf("command %s: it is declared %s, and the program is not confined to that", path, declared))
	}
	return &Command{path, declared, options}, nil
}

// Run runs the program with values in place of each "{}", and returns its
// output. A value that starts with '-', '+' or '@', or with '/' on Windows, is
// refused: programs read those as options. If the program exits with a status
// other than 0, the output comes with an error that wraps *exec.ExitError.
func (c *Command) Run(ctx context.Context, values ...string) ([]byte, error) {
	return c.Pipe(ctx, nil, values...)
}

// Pipe is Run with input on the program's standard input.
func (c *Command) Pipe(ctx context.Context, input []byte, values ...string) ([]byte, error) {
	if c.path == "" {
		return nil, errNotOpen
	}
	p, err := c.action.require(ctx)
	if err != nil {
		return nil, err
	}
	args, err := fill(c.options.Args, values)
	if err != nil {
		return nil, err
	}
	dir := c.options.Dir
	if dir == "" {
		dir, err = os.MkdirTemp("", "masugata-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
	}
	for _, value := range values {
		if err := c.checkReach(p, dir, value); err != nil {
			return nil, err
		}
	}
	p.Call.Saw(true, true)
	if c.action.effect != effect.Read {
		p.Call.Changed()
	}
	return c.run(ctx, dir, args, input)
}

func (c *Command) run(ctx context.Context, dir string, args []string, input []byte) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()

	stdout := capped{left: c.options.MaxBytes, full: func() { stop(tooLarge("The command's output is larger than the server reads.")) }}
	stderr := capped{left: maxStderr, full: func() {}}
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(input), &stdout, &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, c.options.Env...)
	cmd.WaitDelay = time.Second
	killAsGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // whatever it left running
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("running %s: %w", c.path, context.Cause(ctx))
	case err != nil:
		return stdout.kept, fmt.Errorf("running %s: %w: %q", c.path, err, stderr.kept)
	}
	return stdout.kept, nil
}

// capped keeps the start of what is written to it.
type capped struct {
	kept []byte
	left int64
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(int64(len(p)), c.left)
	c.kept = append(c.kept, p[:n]...)
	c.left -= n
	if n < int64(len(p)) {
		c.full()
	}
	return len(p), nil
}
