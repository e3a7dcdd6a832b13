package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	_ "github.com/masugata-dev/masugata/framework" // so that a change in it runs the tests again
)

// servers is the folder of built servers. It is set only inside the namespaces.
var servers = os.Getenv("AGENTS_SERVERS")

// missing says why the tests cannot run here.
var missing error

// TestMain starts the tests again in namespaces of their own, where nothing
// reaches a network and no process outlives them.
func TestMain(m *testing.M) {
	if servers == "" {
		missing = checkMachine()
	}
	if servers != "" || missing != nil {
		os.Exit(m.Run())
	}
	if err := runIsolated(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func checkMachine() error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("needs Linux on amd64")
	}
	if _, err := os.Stat("node_modules/.package-lock.json"); err != nil { // npm writes it last
		return errors.New(`needs the clients; run "npm ci" in interop/agents`)
	}
	if _, err := exec.LookPath("node"); err != nil {
		return errors.New("needs Node on PATH")
	}
	if out, err := isolated("true").CombinedOutput(); err != nil {
		return fmt.Errorf("needs unshare, ip, and root or user namespaces: %w: %s", err, out)
	}
	return nil
}

func isolated(command ...string) *exec.Cmd {
	unshare := []string{"--net", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", `PATH=$PATH:/sbin ip link set lo up && "$@"`, "sh"}
	if os.Geteuid() != 0 {
		unshare = append([]string{"--map-root-user"}, unshare...)
	}
	return exec.Command("unshare", append(unshare, command...)...)
}

func runIsolated() error {
	dir, err := os.MkdirTemp("", "agents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "build", "-o", dir, "../../examples/helpdesk", "./testdata/board").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	tests := isolated(os.Args...)
	tests.Env = append(os.Environ(), "AGENTS_SERVERS="+dir)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// forEach runs test with each of these clients in turn.
func forEach(t *testing.T, clients []*client, test func(*testing.T, *client)) {
	if missing != nil {
		t.Skip(missing)
	}
	// go test does not reuse a result once a folder that was listed has changed.
	for _, dir := range []string{".", "testdata/board", "../../examples/helpdesk"} {
		_, err := os.ReadDir(dir)
		check(t, err)
	}
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) { test(t, c) })
	}
}

func installed(t *testing.T, program string) string {
	path, err := filepath.Abs(filepath.Join("node_modules", program))
	check(t, err)
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
