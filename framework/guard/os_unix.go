//go:build unix

package guard

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

func hardLinked(_ *os.File, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}

// killAsGroup makes cmd.Cancel end the command's children too.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// copyOwner gives file the owner and group that info has.
func copyOwner(file *os.File, info fs.FileInfo) error {
	current, err := file.Stat()
	if err != nil {
		return err
	}
	want, have := info.Sys().(*syscall.Stat_t), current.Sys().(*syscall.Stat_t)
	if want.Uid == have.Uid && want.Gid == have.Gid {
		return nil // some file systems refuse even a change to the same
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}

// inheritOwner gives what root has made in a user's folder to that user, who
// could not open it otherwise. Where root may not give files away, it stays root's.
func inheritOwner(dir *os.Root, made *os.File) {
	if os.Geteuid() != 0 {
		return
	}
	folder, err := dir.Stat(".")
	if err == nil && folder.Sys().(*syscall.Stat_t).Uid != 0 {
		_ = copyOwner(made, folder)
	}
}
