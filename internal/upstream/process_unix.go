//go:build unix

package upstream

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes cmd.Cancel end the command's children too: launchers such
// as npx and "go run" leave the server itself to a child.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
