package page

import (
	"errors"
	"net"
	"slices"
)

const maxAncestors = 256

// A process is what the system says of one, which it cannot make up.
type process struct {
	pid, parent int
	terminal    int // the device that controls it, or 0
}

// A lineage is a process, its parent, and so on as far as the system tells.
type lineage []process

func lineageOf(pid int) (line lineage) {
	for pid > 0 && len(line) < maxAncestors {
		p, err := findProcess(pid)
		if err != nil {
			break
		}
		line = append(line, p)
		pid = p.parent
	}
	return line
}

// lineageOfPeer returns that of the process at the other end of conn, or nil.
func lineageOfPeer(conn *net.UnixConn) (line lineage) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	_ = raw.Control(func(socket uintptr) {
		if pid, err := peerPID(int(socket)); err == nil {
			line = lineageOf(pid)
		}
	})
	return line
}

// terminal returns the nearest one, or 0. Some clients start a server without theirs.
func (l lineage) terminal() int {
	for _, p := range l {
		if p.terminal != 0 {
			return p.terminal
		}
	}
	return 0
}

// checkApart returns an error unless asker runs at a terminal of its own, apart
// from the client that started server.
func checkApart(asker, server lineage) error {
	if len(asker) == 0 || len(server) == 0 || asker[0].terminal == 0 {
		return errors.New("this command must run in a terminal")
	}
	client, terminal := server[0].parent, server.terminal()
	if slices.ContainsFunc(asker, func(p process) bool { return p.pid == client || terminal != 0 && p.terminal == terminal }) {
		return errors.New("the assistant could read a link here, as this is its terminal or it ran this command; open a second terminal")
	}
	return nil
}
