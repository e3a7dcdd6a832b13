package guard

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

func hardLinked(file *os.File, _ fs.FileInfo) bool {
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil || info.NumberOfLinks > 1
}

// killAsGroup leaves cmd.Cancel as it is: it ends the command, but not its children.
func killAsGroup(*exec.Cmd) {}

// On Windows, a file that the server writes takes its access rules from its folder.

func copyOwner(*os.File, fs.FileInfo) error { return nil }

func inheritOwner(*os.Root, *os.File) {}
