//go:build !unix

package stdout

import "os"

// claim changes the File that os.Stdout points to, since loggers hold that pointer.
func claim() (protocol *os.File, restore func(), err error) {
	saved := *os.Stdout
	*os.Stdout = *os.Stderr
	return &saved, func() { *os.Stdout = saved }, nil
}
