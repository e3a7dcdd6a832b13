package page

import "golang.org/x/sys/unix"

const getTermios = unix.TIOCGETA

func findProcess(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	terminal := max(0, int(info.Eproc.Tdev)) // -1 stands for none
	return process{pid: pid, parent: int(info.Eproc.Ppid), terminal: terminal}, nil
}

func peerPID(socket int) (int, error) {
	return unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
