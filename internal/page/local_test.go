package page

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
)

// A desktop is a Local whose links are collected instead of opened.
type desktop struct {
	*world
	*Local
	links []string
}

func newDesktop(t *testing.T) *desktop {
	d := &desktop{world: newWorld(t)}
	d.Local = NewLocal(d.Options, d.ann, SecondTerminal{})
	d.couriers = []courier{d.courier(nil)}
	t.Cleanup(func() { d.Close() })
	return d
}

func (d *desktop) courier(result error) courier {
	return courier{func(link string) error { d.links = append(d.links, link); return result }, fromOwnUser, true}
}

// offer returns the URL for the model, and the last link that the person got.
func (d *desktop) offer(a approval.Action) (plain, link string) {
	d.t.Helper()
	plain, err := d.Offer(d.call(a).ID)
	check(d.t, err)
	return plain, d.links[len(d.links)-1]
}

func TestOnlyTheLinkUnlocksAndOnlyOnce(t *testing.T) {
	d, b := newDesktop(t), newClient(t)
	plain, link := d.offer(sendReply())
	newClient(t).get(plain).want(http.StatusForbidden, "repeat the call").lacks("send_reply")
	newClient(t).get(link + "X").want(http.StatusForbidden)
	newClient(t).do(http.MethodHead, link, "").want(http.StatusMethodNotAllowed)

	question := b.get(link).want(http.StatusOK, "send_reply")
	newClient(t).get(link).want(http.StatusForbidden, "was used")
	newClient(t).get(question.url.String()).want(http.StatusForbidden)
	newClient(t).press(question, "approved").want(http.StatusForbidden)
	b.get(plain).want(http.StatusForbidden)
	c := d.call(sendReply())
	b.press(question, "approved").want(http.StatusOK, "Approved")
	d.wantRule(sendReply(), approval.RuleApproved)

	if got := d.records(); len(got) != 1 || got[0].Approval != c.ID || got[0].Subject != "ann" {
		t.Errorf("records = %+v", got)
	}
	if _, secret, _ := strings.Cut(link, "="); strings.Contains(plain+d.log.String()+question.body, secret) {
		t.Error("the ticket is in the URL for the model, the log or the page")
	}
}

func TestLinksAndSessionsExpire(t *testing.T) {
	d, b := newDesktop(t), newClient(t)
	_, first := d.offer(sendReply())
	_, second := d.offer(setStatus("open"))
	d.wait(ticketLife - time.Second)
	question := b.get(first).want(http.StatusOK)
	d.wait(time.Second)
	b.get(second).want(http.StatusForbidden, "expired")
	d.wait(sessionLife)
	b.get(question.url.String()).want(http.StatusForbidden)
}

func TestTheCookieStaysOnItsOwnPath(t *testing.T) {
	d, b := newDesktop(t), newClient(t)
	plain, link := d.offer(sendReply())
	question := b.get(link)
	for _, guess := range []string{"/", Path, Path + path.Base(plain), Path + path.Base(plain) + "/"} {
		if got := b.Jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: guess}); len(got) > 0 {
			t.Errorf("another port gets the cookie at %s", guess)
		}
	}
	cookie := b.Jar.Cookies(question.url)[0].String()
	newClient(t).get(plain, "Cookie", cookie).want(http.StatusForbidden)
	newClient(t).get(question.url.String(), "Cookie", cookie).want(http.StatusOK)

	// The key in the state folder, which other programs may read, makes no session.
	forger := newSite(d.Options)
	forged := forger.sessions.Seal([]byte(`{"who":{"Issuer":"local","Subject":"ann"},"expires":"2999-01-01T00:00:00Z"}`), "", Path)
	newClient(t).get(plain, "Cookie", cookieName+"="+forged).want(http.StatusForbidden)
}

func TestLocalChecksHostAndOrigin(t *testing.T) {
	d, b := newDesktop(t), newClient(t)
	_, link := d.offer(sendReply())
	b.get(link, "Host", "rebound.test").want(http.StatusForbidden, "another address")
	question := b.get(link).want(http.StatusOK)
	b.press(question, "approved", "Origin", "http://127.0.0.1:1").want(http.StatusForbidden)
	d.wantRule(sendReply(), approval.RulePage)
}

func TestAnotherUserNeitherUsesNorSpendsALink(t *testing.T) {
	d, ours := newDesktop(t), false
	d.couriers[0].admits = func(*http.Request) bool { was := ours; ours = true; return was }
	_, link := d.offer(sendReply())
	newClient(t).get(link).want(http.StatusForbidden, "not running as you")
	newClient(t).get(link).want(http.StatusOK)
}

func TestOwnedBy(t *testing.T) {
	peer, ours := netip.MustParseAddrPort("127.0.0.1:4660"), netip.MustParseAddrPort("127.0.0.1:8080")
	word := func(b ...byte) string { return fmt.Sprintf("%08X", binary.NativeEndian.Uint32(b)) }
	v4 := word(127, 0, 0, 1)
	v6 := "0000000000000000" + word(0, 0, 255, 255) + v4
	row := func(host, from, to, state string, uid int) string {
		return fmt.Sprintf("  1: %s:%s %s:%s %s 00000000:00000000 00:00000000 00000000 %5d 0 77 1\n", host, from, host, to, state, uid)
	}
	ourEnd := row(v4, "1F90", "1234", "01", 1000)
	for name, c := range map[string]struct {
		row  string
		want bool
	}{
		"ours":         {row(v4, "1234", "1F90", "01", 1000), true},
		"ours by IPv6": {row(v6, "1234", "1F90", "01", 1000), true},
		"root's":       {row(v4, "1234", "1F90", "01", 0), true},
		"another's":    {row(v4, "1234", "1F90", "01", 1001), false},
		"closed":       {row(v4, "1234", "1F90", "06", 0), false},
		"to elsewhere": {row(v4, "1234", "0050", "01", 1000), false},
		"not listed":   {"", false},
	} {
		if got := ownedBy(ourEnd+c.row, peer, ours, 1000); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNoStormOfTabs(t *testing.T) {
	d := newDesktop(t)
	wantTabs := func(when string, want int) {
		t.Helper()
		if len(d.links) != want {
			t.Fatalf("%s: %d tabs, want %d", when, len(d.links), want)
		}
	}
	id := d.call(sendReply()).ID
	var offers sync.WaitGroup
	for range 20 {
		offers.Go(func() { _, _ = d.Offer(id) })
	}
	offers.Wait()
	wantTabs("one question, many times", 1)
	d.wait(time.Minute)
	d.offer(sendReply())
	wantTabs("a minute later", 2)
	for i := range 10 {
		d.offer(setStatus(strconv.Itoa(i)))
	}
	wantTabs("many questions", eagerTabs)
	for range 60 {
		d.wait(time.Minute)
		d.offer(sendReply())
	}
	wantTabs("an hour with nobody there", eagerTabs+8)

	b := newClient(t)
	b.press(b.get(d.links[len(d.links)-1]), "declined").want(http.StatusOK)
	d.offer(setStatus("open"))
	wantTabs("after an answer", eagerTabs+9)
}

func TestAFailedCourierLeavesNoLiveLink(t *testing.T) {
	d := newDesktop(t)
	d.couriers = []courier{d.courier(errors.New("no display"))}
	for range 2 {
		if plain, err := d.Offer("ID"); err == nil {
			t.Fatalf("nobody was reached, but Offer gave %s", plain)
		}
	}
	d.couriers = append(d.couriers, d.courier(nil))
	_, link := d.offer(sendReply())
	for _, failed := range d.links[:3] {
		newClient(t).get(failed).want(http.StatusForbidden)
	}
	newClient(t).get(link).want(http.StatusOK)
}

func TestListensOnlyBetweenOfferAndClose(t *testing.T) {
	d := newDesktop(t)
	if d.server != nil {
		t.Error("it listens before any Offer")
	}
	plain, _ := d.offer(sendReply())
	newClient(t).get(plain)
	check(t, d.Close())
	if resp, err := http.Get(plain); err == nil {
		resp.Body.Close()
		t.Error("it answers after Close")
	}
	if _, err := d.Offer("ID"); err == nil {
		t.Error("Offer works after Close")
	}
}

func TestBrowserCommands(t *testing.T) {
	spaced := filepath.Join(t.TempDir(), "My Browser.exe")
	check(t, os.WriteFile(spaced, nil, 0o700))
	for setting, want := range map[string][][]string{
		"viewer":                {{"viewer", "L"}},
		"viewer --url=%s --new": {{"viewer", "--url=L", "--new"}},
		"viewer $(id) | tee":    {{"viewer", "$(id)", "|", "tee", "L"}},
		spaced:                  {{spaced, "L"}},
		" ":                     nil,
		strings.Join([]string{"a", "", "b -n"}, string(os.PathListSeparator)): {{"a", "L"}, {"b", "-n", "L"}},
	} {
		if got := browserCommands(setting, "L"); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q", setting, got)
		}
	}
}

// TestMain lets the test binary stand in for a browser: it saves its link, if
// it was given none of our streams.
func TestMain(m *testing.M) {
	saveAs := os.Getenv("PAGE_TEST_LINK")
	if saveAs == "" {
		os.Exit(m.Run())
	}
	null, _ := os.Stat(os.DevNull)
	for _, stream := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		if info, _ := stream.Stat(); !os.SameFile(info, null) {
			os.Exit(1)
		}
	}
	if os.WriteFile(saveAs, []byte(os.Args[1]), 0o600) != nil {
		os.Exit(1)
	}
}

func TestOpensTheBrowser(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	saved := filepath.Join(t.TempDir(), "link")
	t.Setenv("PAGE_TEST_LINK", saved)
	t.Setenv("BROWSER", saved+".missing"+string(os.PathListSeparator)+self)
	w := newWorld(t)
	l := NewLocal(w.Options, w.ann, SecondTerminal{})
	defer l.Close()
	l.couriers = l.couriers[:1] // never the real terminal
	_, err = l.Offer(w.call(sendReply()).ID)
	check(t, err)
	var link []byte
	eventually(t, "the browser to get its link", func() bool { link, _ = os.ReadFile(saved); return len(link) > 0 })
	newClient(t).get(string(link)).want(http.StatusOK, "send_reply")

	t.Setenv("BROWSER", saved+".missing")
	if err := openBrowser("SECRET"); err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("error = %v", err)
	}
}

func TestTellsTheTerminal(t *testing.T) {
	tty := filepath.Join(t.TempDir(), "tty")
	protocol, err := os.Create(tty + ".stdin")
	check(t, err)
	defer protocol.Close()
	if tell(tty, protocol, "helpdesk", "LINK") == nil {
		t.Error("no error without a terminal")
	}
	check(t, os.WriteFile(tty, nil, 0o600))
	check(t, tell(tty, protocol, "help\x1bdesk", "LINK"))
	if got, _ := os.ReadFile(tty); !strings.HasSuffix(string(got), "\r\nLINK\r\n") || strings.Contains(string(got), "\x1b") {
		t.Errorf("the terminal got %q", got)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestTheIndexSendsThePersonALinkAndUnlocksNothing(t *testing.T) {
	d := newDesktop(t)
	index, err := d.Index()
	check(t, err)
	d.call(sendReply())
	newClient(t).get(index, "Sec-Fetch-Site", "cross-site").want(http.StatusTooManyRequests)
	newClient(t).get(index).want(http.StatusOK, "new tab").lacks("ticket=")
	newClient(t).get(index).want(http.StatusTooManyRequests)
	if len(d.links) != 1 {
		t.Fatalf("%d links were sent", len(d.links))
	}
	newClient(t).get(d.links[0]).want(http.StatusOK, "send_reply", "Allowed without asking")
}
