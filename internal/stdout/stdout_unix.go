//go:build unix

package stdout

import (
	"os"

	"golang.org/x/sys/unix"
)

// claim moves the descriptor itself, which also covers C code and child processes.
func claim() (protocol *os.File, restore func(), err error) {
	const lowest = 3 // leaves the standard three alone
	saved, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, lowest)
	if err != nil {
		return nil, nil, err
	}
	protocol = os.NewFile(uintptr(saved), "protocol")
	restore = func() {
		_ = unix.Dup2(saved, unix.Stdout) // both are open, so it cannot fail
		_ = protocol.Close()
	}
	if err := unix.Dup2(unix.Stderr, unix.Stdout); err != nil {
		restore()
		return nil, nil, err
	}
	return protocol, restore, nil
}
