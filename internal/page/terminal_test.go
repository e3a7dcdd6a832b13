package page

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A server, 30, that a client on terminal 1 started with no terminal. Both that and terminal 2 are in one tmux.
var (
	tmux          = process{pid: 5}
	agent         = process{pid: 20, parent: 10, terminal: 1}
	agentsShell   = process{pid: 10, parent: 5, terminal: 1}
	serverLineage = lineage{{pid: 30, parent: 20}, agent, agentsShell, tmux}
	secondShell   = lineage{{pid: 40, parent: 5, terminal: 2}, tmux}
)

func newRemoteShell(t *testing.T, state string) *desktop {
	d := newDesktop(t)
	d.second = SecondTerminal{State: state, Command: "desk approvals"}
	d.lineage = serverLineage
	d.couriers = []courier{d.courier(errors.New("no display"))}
	return d
}

// shortTempDir leaves room for the name of a socket.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestOnlyATerminalApartFromTheClientGetsALink(t *testing.T) {
	d := newRemoteShell(t, shortTempDir(t))
	d.offer(sendReply())
	windowed := lineage{{pid: 30, parent: 20}, {pid: 20}}
	for name, c := range map[string]struct{ asker, server lineage }{
		"unknown":                    {nil, serverLineage},
		"no terminal":                {lineage{{pid: 40, parent: 5}, tmux}, serverLineage},
		"the client's terminal":      {lineage{{pid: 40, parent: 10, terminal: 1}, agentsShell, tmux}, serverLineage},
		"a terminal made from there": {lineage{{pid: 40, parent: 10, terminal: 2}, agentsShell, tmux}, serverLineage},
		"run by the client":          {lineage{{pid: 40, parent: 20, terminal: 2}, {pid: 20}}, windowed},
	} {
		d.lineage = c.server
		if reply := d.replyTo(c.asker, d.server.Addr); reply.Link != "" || reply.Refusal == "" {
			t.Errorf("%s: got %+v", name, reply)
		}
	}

	d.lineage = serverLineage
	reply := d.replyTo(secondShell, d.server.Addr)
	if reply.Waiting != 1 {
		t.Errorf("got %+v", reply)
	}
	newClient(t).get(reply.Link).want(http.StatusOK, "send_reply")
	newClient(t).get(reply.Link).want(http.StatusForbidden)
}

func TestTheSocketRefusesTheClientAndGoesWithItsServer(t *testing.T) {
	state := shortTempDir(t)
	sockets := func() []string {
		found, _ := filepath.Glob(filepath.Join(socketFolder(state), "*"))
		return found
	}
	for range 2 {
		d := newRemoteShell(t, state)
		d.lineage = lineage{{parent: os.Getpid(), terminal: -1}} // this process is its client
		d.offer(sendReply())
		defer d.Close()
	}
	if len(sockets()) != 2 {
		t.Fatalf("two servers have the sockets %q", sockets())
	}
	var shown strings.Builder
	if err := describeLink(&shown, sockets()[0]); err == nil || !strings.Contains(err.Error(), "terminal") || shown.Len() > 0 {
		t.Errorf("the client got %q, %v", &shown, err)
	}
	t.Cleanup(func() {
		if len(sockets()) > 0 {
			t.Error("a socket is left")
		}
	})
}

func TestDirectionsComeWhenNoTabOpens(t *testing.T) {
	d := newRemoteShell(t, shortTempDir(t))
	d.offer(sendReply())
	for _, wantFirst := range []bool{true, false} {
		if command, first := d.Directions("ID"); command != "desk approvals" || first != wantFirst {
			t.Errorf("got %q, %v", command, first)
		}
	}
	d.lineage = lineage{{pid: 30}}
	if _, err := d.Offer("ID"); err == nil {
		t.Error("a client with no terminal is taken to have a person")
	}
	d.couriers = []courier{d.courier(nil)}
	d.offer(sendReply())
	if command, _ := d.Directions("ID"); command != "" {
		t.Error("there are directions, though a tab opened")
	}
}
