package framework_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/permit"
)

var earlyLogger = log.New(os.Stdout, "", 0)

// TestMain lets the tests start this program as a real server.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_OFFICE") == "" {
		os.Exit(m.Run())
	}
	type (
		count struct {
			N int `json:"n"`
		}
		pause struct {
			Millis int `json:"millis"`
		}
	)
	o := newOffice()
	s := o.server()
	greeting := s.Flags.String("greeting", "Lunch at noon.", "Ann's first note")
	s.Open = func(context.Context, string) (io.Closer, error) {
		o.set("ann-1", *greeting)
		fmt.Println("a stray print")
		earlyLogger.Println("a stray log line")
		permit.NoteOptOut("the route PATCH /issues/{key} is a draft")
		return nil, nil
	}
	framework.Add(s, framework.Tool[none, count]{
		Name: "count_acts", Description: "Counts what happened.", Effect: framework.Read, Scopes: []string{"read"}, ScopeOnly: "a test",
		Run: func(context.Context, framework.Caller, none) (count, error) { return count{len(o.happened())}, nil },
	})
	for name, effect := range map[string]framework.Effect{"pause": framework.Draft, "wait": framework.Read} {
		framework.Add(s, framework.Tool[pause, none]{
			Name: name, Description: "Waits.", Effect: effect, Scopes: []string{"write"}, ScopeOnly: "a test",
			Run: func(ctx context.Context, _ framework.Caller, in pause) (none, error) {
				framework.Progressf(ctx, 1, 2, "Working on %s.", awsKey)
				framework.Progressf(ctx, 1, 2, "No further.")
				select {
				case <-ctx.Done():
				case <-time.After(time.Duration(in.Millis) * time.Millisecond):
				}
				return none{}, ctx.Err()
			},
		})
	}
	if os.Getenv("OWN_MAIN") != "" {
		ownMain(s)
	}
	framework.Main(s)
}

// ownMain serves stdio without Main, and prints while it does.
func ownMain(s *framework.Server) {
	s.Open = nil
	framework.Add(s, framework.Tool[none, none]{
		Name: "print", Description: "Prints.", Effect: framework.Read, Scopes: []string{"read"}, ScopeOnly: "a test",
		Run: func(context.Context, framework.Caller, none) (none, error) {
			earlyLogger.Println("a stray log line")
			return none{}, nil
		},
	})
	service, err := s.Start(context.Background(), framework.Options{})
	if err != nil {
		log.Fatal(err)
	}
	err = service.ServeStdio(context.Background(), framework.User{Name: "ann"}, os.Stdin, os.Stdout)
	fmt.Println("served:", err)
	os.Exit(0)
}

func officeCommand(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "BE_THE_OFFICE=1", "XDG_STATE_HOME="+t.TempDir(), "GORACE=atexit_sleep_ms=0",
		"BROWSER=true") // a program that succeeds and opens nothing
	return cmd
}

// runOffice returns what the office printed, and its exit status.
func runOffice(t *testing.T, args ...string) (string, int) {
	cmd := officeCommand(t, args...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// A process is a running office.
type process struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	log bytes.Buffer
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd}
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	p.in, p.out, cmd.Stderr = in, bufio.NewReader(out), &p.log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return p
}

// line returns the rest of the next line that starts with prefix.
func (p *process) line(t *testing.T, prefix string) string {
	t.Helper()
	for {
		line, err := p.out.ReadString('\n')
		if err != nil {
			_ = p.Wait()
			t.Fatalf("%v; the log:\n%s", err, &p.log)
		}
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(rest)
		}
	}
}

// call writes a call in protocol 2026-07-28, for a client with no elicitation.
func (p *process) call(id int, tool, args string) {
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":1,`+
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`+"\n", id, tool, args)
}
