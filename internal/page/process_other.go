//go:build !linux && !darwin

package page

import "errors"

func findProcess(int) (process, error) { return process{}, errors.ErrUnsupported }

func peerPID(int) (int, error) { return 0, errors.ErrUnsupported }
