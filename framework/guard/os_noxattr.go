//go:build !linux && !darwin

package guard

import "os"

func copyExtendedAttributes(_, _ *os.File) error { return nil }
