//go:build !unix

package upstream

import "os/exec"

// killAsGroup leaves cmd.Cancel as it is: it ends the command, but not its children.
func killAsGroup(*exec.Cmd) {}
