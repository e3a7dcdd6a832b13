package gate

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// The bounds on sessions. A client whose session is gone gets a 404, and opens another.
const (
	maxSessions       = 20_000
	maxCallerSessions = 64
	sessionIdle       = 12 * time.Hour
)

// A session is all that a handshake from before 2026 leaves behind. It gives
// no authority: every request brings its own token.
type session struct {
	id, client string
	clientName string
	form, url  bool
	used       time.Time // guarded by sessions.mu
}

// sessions are found only through their owner, so an id is of no use to anyone else.
type sessions struct {
	now func() time.Time

	mu    sync.Mutex
	owned map[string][]*session // by caller, least recently used first
	count int
}

// open starts a session for an initialize request.
func (t *sessions) open(r *Request) *session {
	s := &session{id: rand.Text(), client: r.Caller.Client, clientName: r.clientName, form: r.Form, url: r.URL, used: t.now()}
	owner := r.Key
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.owned[owner]) >= maxCallerSessions {
		t.remove(owner, 0)
	} else if t.count >= maxSessions {
		t.remove(t.stalest(), 0)
	}
	t.owned[owner] = append(t.owned[owner], s)
	t.count++
	return s
}

// stalest returns, out of a random few callers, the one with the oldest session.
func (t *sessions) stalest() (owner string) {
	looked := 0
	for o, list := range t.owned {
		if owner == "" || list[0].used.Before(t.owned[owner][0].used) {
			owner = o
		}
		looked++
		if looked == 16 {
			break
		}
	}
	return owner
}

// find returns the caller's session with this id, or nil. Unless keep is set, it also ends it.
func (t *sessions) find(r *Request, id string, keep bool) *session {
	owner, now := r.Key, t.now()
	t.mu.Lock()
	defer t.mu.Unlock()
	list := t.owned[owner]
	i := slices.IndexFunc(list, func(s *session) bool { return s.id == id && s.client == r.Caller.Client })
	if i < 0 {
		return nil
	}
	s := list[i]
	if now.Sub(s.used) > sessionIdle {
		t.remove(owner, i)
		return nil
	}
	if !keep {
		t.remove(owner, i)
		return s
	}
	s.used = now
	t.owned[owner] = append(slices.Delete(list, i, i+1), s)
	return s
}

func (t *sessions) remove(owner string, i int) {
	t.count--
	t.owned[owner] = slices.Delete(t.owned[owner], i, i+1)
	if len(t.owned[owner]) == 0 {
		delete(t.owned, owner)
	}
}
