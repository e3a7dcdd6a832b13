package page

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/identity"
)

// eagerTabs is how many questions get a tab at once, before the person has answered any.
const eagerTabs = 3

// Local is the page of a stdio server. It listens on loopback, which other
// users, web pages and the model's other tools can reach too. So it stays
// locked, but for a one-time link that goes straight to the person.
//
// Browsers send a host's cookies to all its ports. A session therefore has a
// random path of its own, to which its cookie is confined: another port cannot
// ask for the cookie, and the address alone opens nothing.
type Local struct {
	site     *site
	who      identity.Visitor
	couriers []courier
	tickets  tickets
	second   SecondTerminal
	lineage  lineage // of this process
	fileTabs *rate.Limiter

	offering  sync.Mutex // held throughout Offer and Close; guards this group
	server    *http.Server
	socket    *net.UnixListener // nil if no second terminal can ask
	tabOpened bool              // for the last link
	directed  []string          // the last questions that had Directions
	closed    bool
	lastID    string
	lastTab   time.Time
	lastIndex time.Time

	unanswered atomic.Int64 // links delivered since the person last decided
}

// NewLocal returns the page for who. It listens from the first Offer on.
func NewLocal(o Options, who *identity.Caller, second SecondTerminal) *Local {
	o.Key = []byte(rand.Text())
	return &Local{
		site:     newSite(o),
		who:      identity.Visitor{Issuer: who.Issuer, Subject: who.Subject, Tenant: who.Tenant},
		fileTabs: rate.NewLimiter(rate.Every(fileTabPeriod), fileTabs),
		couriers: couriers(o.Server),
		second:   second,
		lineage:  lineageOf(os.Getpid()),
	}
}

// Offer sends the person a one-time link to an open question, unless they were
// sent one lately, and returns a URL that unlocks nothing. Call it each time
// the question is put. An error means that no person can be reached.
func (l *Local) Offer(id string) (url string, err error) {
	l.offering.Lock()
	defer l.offering.Unlock()
	if err := l.listen(); err != nil {
		return "", err
	}
	if now := l.site.Desk.Now(); now.Sub(l.lastTab).Abs() >= l.pause(id) {
		// A client with no terminal may have nobody to open a second one.
		attended := l.socket != nil && l.lineage.terminal() != 0
		if err := l.deliver(id); err != nil && !attended {
			return "", err
		}
		l.lastID, l.lastTab = id, now
	}
	return "http://" + l.server.Addr + pathOf(id), nil
}

// Index returns a URL that unlocks nothing either. Opening it has the person
// sent a one-time link to their open questions and grants.
func (l *Local) Index() (url string, err error) {
	l.offering.Lock()
	defer l.offering.Unlock()
	if err := l.listen(); err != nil {
		return "", err
	}
	return "http://" + l.server.Addr + Path, nil
}

// sendIndex answers a visit to the URL from Index. Anyone can make one, so it
// sends few links, and none for another site's page.
func (l *Local) sendIndex(r *http.Request) *notice {
	l.offering.Lock()
	defer l.offering.Unlock()
	now, from := l.site.Desk.Now(), r.Header.Get("Sec-Fetch-Site")
	if from != "" && from != "none" || now.Sub(l.lastIndex).Abs() < time.Minute {
		return oneLinkAMinute
	}
	l.lastIndex = now
	if l.carry("") != nil {
		return noCourier
	}
	return linkSent
}

// pause returns how long after the last tab the question id may get one. It
// grows while nobody answers. Every tab leads to all open questions.
func (l *Local) pause(id string) time.Duration {
	tabs := l.unanswered.Load()
	if tabs == 0 || tabs < eagerTabs && id != l.lastID {
		return 0
	}
	return time.Minute << min(tabs-1, 3)
}

// deliver sends a link to a question, and counts it as unanswered.
func (l *Local) deliver(id string) error {
	tabs := l.unanswered.Add(1) // first, as the answer may come before the courier is back
	err := l.carry(id)
	if err != nil {
		l.unanswered.CompareAndSwap(tabs, tabs-1)
	}
	return err
}

// carry tries each courier in turn, with a link of its own.
func (l *Local) carry(id string) error {
	var failures []error
	for _, c := range l.couriers {
		secret := l.tickets.issue(id, c.admits, l.site.Desk.Now())
		err := c.carry(unlockLink(l.server.Addr, secret))
		l.tabOpened = c.tab && err == nil
		if err == nil {
			return nil
		}
		l.tickets.cancel(secret)
		failures = append(failures, err)
	}
	return fmt.Errorf("no browser or terminal can show the approval page; set BROWSER: %w", errors.Join(failures...))
}

func unlockLink(host, secret string) string {
	return "http://" + host + Path + "unlock?ticket=" + secret
}

func (l *Local) listen() error {
	if l.closed {
		return net.ErrClosed
	}
	if l.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	host := listener.Addr().String()
	l.server = &http.Server{
		Addr:         host,
		Handler:      http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { l.serve(w, r, host) }),
		ReadTimeout:  10 * time.Second,
		WriteTimeout: time.Minute,
		// A browser also sends the cookies of whatever else runs on loopback.
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(l.site.Log.Handler(), slog.LevelWarn),
	}
	go func() { _ = l.server.Serve(listener) }() // ends at Close
	if l.second.Command != "" {
		l.socket, err = l.listenForTerminals(host)
		if err != nil {
			l.site.Log.Warn("a second terminal cannot reach the approval page; a shorter --state may help", "error", err)
		}
	}
	return nil
}

func (l *Local) serve(w http.ResponseWriter, r *http.Request, host string) {
	if !l.site.screen(w, r) {
		return
	}
	if r.Host != host { // a web page that points its own name at loopback
		l.site.refuse(w, otherSite)
		return
	}
	if r.Method == http.MethodGet && r.URL.Path == Path+"unlock" {
		id, refusal := l.tickets.redeem(r, l.site.Desk.Now())
		if refusal != nil {
			l.site.refuse(w, refusal)
			return
		}
		home := Path + rand.Text() + "/"
		l.site.admit(w, r, scope{path: home}, l.who, home+url.PathEscape(id))
		return
	}
	if r.Method == http.MethodGet && r.URL.Path == Path {
		l.site.refuse(w, l.sendIndex(r))
		return
	}
	if r.Method == http.MethodGet && isCallback(r.URL.Path) {
		l.site.forwardCallback(w, r)
		return
	}
	home, id := path.Split(r.URL.Path)
	if home == Path && wantsFile(r, id) {
		l.site.refuse(w, l.sendFileTab(r.Context(), id))
		return
	}
	if who, known := l.site.visitor(r, scope{path: home}); !known {
		l.site.refuse(w, locked)
	} else if (&visit{site: l.site, who: who, home: home}).serve(w, r, id) {
		l.unanswered.Store(0)
	}
}

// Close stops listening. It leaves the person's browser running.
func (l *Local) Close() error {
	l.offering.Lock()
	defer l.offering.Unlock()
	l.closed = true
	if l.socket != nil {
		_ = l.socket.Close()
	}
	if l.server == nil {
		return nil
	}
	return l.server.Close()
}
