package page

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

func TestATerminalThatTheClientReadsGetsNoLink(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	check(t, err)
	defer pty.Close()
	if tell(os.DevNull, pty, "helpdesk", "LINK") == nil {
		t.Error("the link was written")
	}
}

func TestATerminalThatTheClientDrawsOnGetsNoLink(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer pty.Close()
	check(t, unix.IoctlSetPointerInt(int(pty.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(pty.Fd()), unix.TIOCGPTN)
	check(t, err)
	tty := "/dev/pts/" + strconv.Itoa(number)
	check(t, tell(tty, nil, "helpdesk", "LINK"))
	_, err = term.MakeRaw(int(pty.Fd()))
	check(t, err)
	if tell(tty, nil, "helpdesk", "LINK") == nil {
		t.Error("the link was written")
	}
}

// The browser is the courier whose links need a known owner.
func TestWithNoDisplayTheTerminalComesFirst(t *testing.T) {
	t.Setenv("BROWSER", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	ownerless := httptest.NewRequest(http.MethodGet, "/", nil)
	for display, terminalFirst := range map[string]bool{"": true, ":0": false} {
		t.Setenv("DISPLAY", display)
		if c := couriers("helpdesk"); c[0].admits(ownerless) != terminalFirst || c[1].admits(ownerless) == terminalFirst {
			t.Errorf("DISPLAY=%q: wrong order", display)
		}
		if c := couriers("helpdesk"); (c[0].tab || c[1].tab) == terminalFirst {
			t.Errorf("DISPLAY=%q: wrong about whether a tab can open", display)
		}
	}
}
