package rig

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"time"
)

// A Spec says how to start a server.
type Spec struct {
	Program string
	Kind    string // of a Peer
	Stdio   bool
	Tools   int    // how many copies of echo_ticket a Peer or the Fixture has
	Config  string // the text of a config file
	Flags   []string
}

// RaisedLimits is the Config that puts the Fixture's limits above any load.
const RaisedLimits = `version = 1
limits = {rate = "1000000/s", calls_at_once = 4096}
[tools]
list_rows.rate = "1000000/s"
count_items.rate = "1000000/s"
add_entry.rate = "1000000/s"
set_note.rate = "1000000/s"
`

// A Server is a running process.
type Server struct {
	// State is its state folder. The file "log" there has its standard error
	// and, over HTTP, the file "out" its standard output.
	State string
	PID   int

	stop   context.CancelFunc
	exited chan struct{}

	address string
	http    *http.Transport // follows no redirect, and uses no proxy
	in      io.Writer
	out     *bufio.Reader
}

// Start starts a server, which ends with ctx at the latest. Over HTTP it
// returns once the server listens.
func (r *Rig) Start(ctx context.Context, spec Spec) (_ *Server, err error) {
	s := &Server{exited: make(chan struct{})}
	if s.State, err = os.MkdirTemp(r.dir, "state-"); err != nil {
		return nil, err
	}
	args, err := r.arguments(spec, s.State)
	if err != nil {
		return nil, err
	}
	ctx, s.stop = context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, filepath.Join(r.dir, path.Base(spec.Program)), args...)
	cmd.Env = append(os.Environ(), fmt.Sprint("BENCH_TOOLS=", spec.Tools), "BROWSER=true")
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	cmd.SysProcAttr = diesWithParent()
	if err := s.launch(cmd, spec.Stdio); err != nil {
		s.stop()
		return nil, err
	}
	if !spec.Stdio {
		if err := s.awaitAddress(); err != nil {
			s.Stop()
			return nil, err
		}
	}
	return s, nil
}

func (r *Rig) arguments(spec Spec, state string) (args []string, err error) {
	if spec.Program == Peer {
		args = append(args, spec.Kind)
	}
	if spec.Stdio {
		args = append(args, "stdio")
	} else {
		args = append(args, "http", "--issuer", r.web.URL, "--resource", resource)
	}
	if !spec.Stdio && spec.Program != Peer {
		args = append(args, "--listen", "127.0.0.1:0")
	}
	if spec.Program != Peer {
		spec.Config = "approval.form_lines = 4\n" + spec.Config // it has no approval page
	}
	if spec.Config != "" {
		file := filepath.Join(state, "config.toml")
		args, err = append(args, "--config", file), os.WriteFile(file, []byte(spec.Config), 0o600)
	}
	return append(append(args, "--state", state), spec.Flags...), err
}

func (s *Server) launch(cmd *exec.Cmd, stdio bool) error {
	for name, stream := range map[string]*io.Writer{"log": &cmd.Stderr, "out": &cmd.Stdout} {
		file, err := os.Create(filepath.Join(s.State, name))
		if err != nil {
			return err
		}
		defer file.Close()
		*stream = file
	}
	if stdio {
		cmd.Stdout = nil
		out, err := cmd.StdoutPipe()
		if err != nil {
			return err
		}
		s.out = bufio.NewReaderSize(out, 64<<10)
		if s.in, err = cmd.StdinPipe(); err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // an early end shows as a failed request
		close(s.exited)
	}()
	return nil
}

var serving = regexp.MustCompile(`serving address=(127\.0\.0\.1:\d+)\s`)

func (s *Server) awaitAddress() error {
	for late := time.After(time.Minute); ; {
		if m := serving.FindStringSubmatch(s.Log()); m != nil {
			s.address, s.http = m[1], &http.Transport{MaxIdleConnsPerHost: 1000, DisableCompression: true}
			return nil
		}
		select {
		case <-s.exited:
			return fmt.Errorf("the server ended at its start:\n%s", s.Log())
		case <-late:
			return fmt.Errorf("the server does not listen:\n%s", s.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Log returns what the server has written to standard error.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.State, "log")) // no log reads as an empty one
	return string(text)
}

// Stop interrupts the server, kills it if that is not enough, and waits for its end.
func (s *Server) Stop() {
	if s.http != nil {
		s.http.CloseIdleConnections()
	}
	s.stop()
	<-s.exited
}

// A Usage is what a server has consumed since it started.
type Usage struct {
	CPU     time.Duration // user and system, of all threads
	PeakMiB float64       // resident
}
