// Package stdout keeps a process's standard output for the protocol alone.
package stdout

import "os"

// Claim returns the real standard output. Until restore is called, whatever else
// writes there goes to standard error, also through a logger that was given
// os.Stdout earlier.
func Claim() (protocol *os.File, restore func(), err error) { return claim() }
