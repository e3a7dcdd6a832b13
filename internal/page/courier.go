package page

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// patience is how long a courier gets to fail. An opener that still runs by
// then is taken to be the browser itself.
const patience = 2 * time.Second

// A courier takes a one-time link to the person, out of the client's sight.
type courier struct {
	carry  func(link string) error  // its error never holds the link
	admits func(*http.Request) bool // who may use a link that went this way
	tab    bool                     // whether the person is sure to see it
}

func anyone(*http.Request) bool { return true }

// couriers returns the ways to the person, best first.
func couriers(server string) []courier {
	// Other users can read a command line, but not a terminal.
	browser := courier{carry: openBrowser, admits: fromOwnUser, tab: true}
	terminal := courier{carry: func(link string) error { return tell(terminalPath, os.Stdin, server, link) }, admits: anyone}
	if runtime.GOOS == "linux" && os.Getenv("BROWSER")+os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		browser.tab = false // xdg-open may spend the link on a text browser that nobody sees
		return []courier{terminal, browser}
	}
	return []courier{browser, terminal}
}

func openBrowser(link string) error {
	err := errors.New("BROWSER names no program")
	for _, args := range browserCommands(os.Getenv("BROWSER"), link) {
		if err = start(args); err == nil {
			return nil
		}
	}
	return fmt.Errorf("opening a browser: %w", err)
}

// browserCommands returns the command lines to try. By convention, $BROWSER is
// a list like $PATH, of commands in which %s stands for the link.
func browserCommands(setting, link string) (commands [][]string) {
	if setting == "" {
		switch runtime.GOOS {
		case "darwin":
			return [][]string{{"open", link}}
		case "windows":
			return [][]string{{"rundll32", "url.dll,FileProtocolHandler", link}}
		}
		return [][]string{{"xdg-open", link}}
	}
	for _, entry := range filepath.SplitList(setting) {
		args := strings.Fields(entry)
		if _, err := exec.LookPath(entry); err == nil {
			args = []string{entry} // a path may have spaces
		}
		if len(args) == 0 {
			continue
		}
		if !slices.ContainsFunc(args[1:], func(arg string) bool { return strings.Contains(arg, "%s") }) {
			args = append(args, "%s")
		}
		for i := 1; i < len(args); i++ {
			args[i] = strings.ReplaceAll(args[i], "%s", link)
		}
		commands = append(commands, args)
	}
	return commands
}

// start runs a command on the null device, since our stdin and stdout are the
// protocol and our stderr is the client's log.
func start(args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(patience):
		return nil
	}
}

// tell writes the link to the terminal at path, unless the client speaks to us through one, or draws on it.
func tell(path string, protocol *os.File, server, link string) error {
	if term.IsTerminal(int(protocol.Fd())) {
		return errors.New("the terminal carries the protocol, so the client reads it")
	}
	tty, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer tty.Close()
	if inRawMode(tty) {
		return errors.New("the client draws on the terminal, and would erase the link")
	}
	_ = tty.SetWriteDeadline(time.Now().Add(patience)) // not every terminal takes one
	_, err = fmt.Fprintf(tty, "\r\n%s asks for your approval. Open this link within %.0f minutes, and do not give it to the assistant:\r\n%s\r\n",
		sanitize.RevealLine(server), ticketLife.Minutes(), link)
	return err
}
