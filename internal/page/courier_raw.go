//go:build linux || darwin

package page

import (
	"os"

	"golang.org/x/sys/unix"
)

// inRawMode reports whether a program has taken over the terminal, key by key.
func inRawMode(tty *os.File) (raw bool) {
	conn, err := tty.SyscallConn() // Fd would end its deadlines
	if err != nil {
		return false
	}
	_ = conn.Control(func(fd uintptr) {
		modes, err := unix.IoctlGetTermios(int(fd), getTermios)
		raw = err == nil && modes.Lflag&unix.ICANON == 0
	})
	return raw
}
