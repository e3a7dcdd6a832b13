//go:build !linux && !darwin

package page

import (
	"errors"
	"os"
)

func findProcess(int) (process, error) { return process{}, errors.ErrUnsupported }

func peerPID(int) (int, error) { return 0, errors.ErrUnsupported }

func inRawMode(*os.File) bool { return false }
