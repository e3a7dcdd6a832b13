package page

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// ShowLinks gets a one-time link from each stdio server with this state folder.
// It writes them to the controlling terminal, and never to a stream that could
// be a pipe or a file. If one server refuses, it shows none.
func ShowLinks(state string) error {
	tty, err := os.OpenFile(terminalPath, os.O_WRONLY, 0)
	if err != nil {
		return errors.New("this command must run in a terminal")
	}
	defer tty.Close()
	sockets, err := os.ReadDir(socketFolder(state))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var text strings.Builder
	for _, socket := range sockets {
		path := filepath.Join(socketFolder(state), socket.Name())
		switch err := describeLink(&text, path); {
		case errors.Is(err, syscall.ECONNREFUSED):
			_ = os.Remove(path) // its server was killed
		case errors.Is(err, os.ErrDeadlineExceeded):
			text.WriteString("One server does not answer. Its client may be suspended.\n")
		case err != nil:
			return err
		}
	}
	if text.Len() == 0 {
		text.WriteString("Nothing waits for approval at a server with the state folder " + state + ".\n")
	}
	_, err = io.WriteString(tty, text.String())
	return err
}

// describeLink asks the server at one socket for a link, and says how to use it.
func describeLink(w io.Writer, socket string) error {
	conn, err := net.DialTimeout("unix", socket, patience)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * patience))
	var reply linkReply
	if err := json.UnmarshalRead(io.LimitReader(conn, 4<<10), &reply); err != nil {
		return err
	}
	if reply.Refusal != "" {
		return errors.New(sanitize.RevealLine(reply.Refusal))
	}
	link, err := url.Parse(reply.Link)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s has %d waiting.\nOpen this link within %.0f minutes, and do not give it to the assistant:\n"+
		"  %s\nOver SSH, first run this on the machine that has your browser:\n  ssh -N -L %s:127.0.0.1:%[5]s HOST\n",
		sanitize.RevealLine(reply.Server), reply.Waiting, ticketLife.Minutes(), link, link.Port())
	return err
}
