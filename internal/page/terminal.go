package page

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/approval"
)

// A SecondTerminal is the way to a Local when no tab can open. Each server
// listens on a socket of its own in the state folder, where [ShowLinks] asks it
// for a link. The zero value turns this off.
type SecondTerminal struct {
	State   string // the state folder
	Command string // what the person types to run ShowLinks
}

func socketFolder(state string) string { return filepath.Join(state, "run") }

// A linkReply is what a server says on its socket: a link, or why it gives none.
type linkReply struct {
	Server  string `json:"server"`
	Waiting int    `json:"waiting"`
	Link    string `json:"link"`
	Refusal string `json:"refusal"`
}

// listenForTerminals opens the socket, in a folder that only this user can enter.
func (l *Local) listenForTerminals(host string) (*net.UnixListener, error) {
	folder := socketFolder(l.second.State)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// The name is short, as the whole path must fit in about 100 bytes.
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(folder, rand.Text()[:8])})
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := socket.AcceptUnix()
			if err != nil {
				return // at Close
			}
			_ = conn.SetDeadline(time.Now().Add(patience))
			_ = json.MarshalWrite(conn, l.replyTo(lineageOfPeer(conn), host))
			_ = conn.Close()
		}
	}()
	return socket, nil
}

// replyTo makes the check itself, so that another program gets no more than ShowLinks does.
func (l *Local) replyTo(asker lineage, host string) linkReply {
	if err := checkApart(asker, l.lineage); err != nil {
		return linkReply{Refusal: err.Error()}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	overview, err := l.site.Desk.List(ctx, l.who.Key())
	if err != nil {
		return linkReply{Refusal: "the server cannot reach its records"}
	}
	secret := l.tickets.issue("", anyone, l.site.Desk.Now())
	return linkReply{Server: l.site.Server, Waiting: len(overview.Waiting), Link: unlockLink(host, secret)}
}

// Directions implements pipeline.Guide.
func (l *Local) Directions(id string) (command string, first bool) {
	l.offering.Lock()
	defer l.offering.Unlock()
	if l.tabOpened || l.socket == nil {
		return "", false
	}
	if slices.Contains(l.directed, id) {
		return l.second.Command, false
	}
	l.directed = append(l.directed, id)
	if len(l.directed) > approval.MaxPending {
		l.directed = l.directed[1:]
	}
	return l.second.Command, true
}
