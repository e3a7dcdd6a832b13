package page

import (
	"bytes"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TCGETS

func findProcess(pid int) (process, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, err
	}
	var state, group, session string
	p := process{pid: pid}
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:] // a name can hold anything
	_, err = fmt.Sscan(string(afterName), &state, &p.parent, &group, &session, &p.terminal)
	return p, err
}

func peerPID(socket int) (int, error) {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Pid), nil
}
