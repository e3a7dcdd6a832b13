// Package frameworktest tests a server through its real pipeline: over loopback
// HTTP, with real tokens, limits, approvals and audit log.
//
// [Start] a server, call it [Kit.As] any user, and answer as they would.
// [Kit.Check] tests what every server owes, and [Kit.Drill] plays a model that
// obeys planted text.
package frameworktest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/service"
)

// A Kit is a running server. It stops when the test ends.
type Kit struct {
	// URL is the MCP endpoint, for a client of your own. See [Client.Token].
	URL string
	// State is the state folder. Server.Open got its subfolder "data".
	State string

	t       testing.TB
	server  *framework.Server
	options framework.Options
	http    *httptest.Server
	ahead   atomic.Int64 // how far the clock was moved
	running atomic.Pointer[running]

	accounts sync.Map // tokens, by userAccount
}

type running struct {
	service *framework.Service
	handler http.Handler
	token   func(framework.User) string
	tokens  *sync.Map // by user, as signing and verifying take most of a call's time
	cookies *sync.Map // by user's name, as the page limits sign-ins
}

// An Option changes how the server is started.
type Option func(*Kit)

// Config gives the server this text as the operator's config file.
func Config(text string) Option {
	return func(k *Kit) {
		k.options.Config = filepath.Join(k.t.TempDir(), "config.toml")
		k.must(os.WriteFile(k.options.Config, []byte(text), 0o600))
	}
}

// ConfigFile gives the server the operator's config file at path.
func ConfigFile(path string) Option { return func(k *Kit) { k.options.Config = path } }

// Lock fails the start unless the definitions match the lock file at path.
func Lock(path string) Option { return func(k *Kit) { k.options.Lock = path } }

// ReadOnly serves only Read tools.
func ReadOnly() Option { return func(k *Kit) { k.options.ReadOnly = true } }

// Start serves s with an empty state folder, and fails the test if it will not
// start. The server's log goes to the test's.
func Start(t testing.TB, s *framework.Server, options ...Option) *Kit {
	t.Helper()
	k := &Kit{t: t, server: s, State: t.TempDir()}
	k.options = framework.Options{
		State: k.State, Now: k.Now,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, option := range options {
		option(k)
	}
	k.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if r := k.running.Load(); r != nil {
			r.handler.ServeHTTP(w, req)
			return
		}
		http.Error(w, "The server is starting.", http.StatusServiceUnavailable)
	}))
	k.URL = k.http.URL + "/mcp"
	t.Cleanup(k.http.Close)
	t.Cleanup(k.stop)
	k.Restart()
	return k
}

// Restart stops the server and starts it again on the same state folder.
func (k *Kit) Restart() {
	k.t.Helper()
	k.stop()
	k.loadPageSecret()
	ctx := service.WithGivenTokens(k.t.Context(), k.givenToken)
	service, err := k.server.Start(ctx, k.options)
	k.must(err)
	handler, token, err := service.DevHandler(k.http.URL)
	if err != nil {
		_ = service.Close() // err is the one to report
	}
	k.must(err)
	k.running.Store(&running{service, handler, token, new(sync.Map), new(sync.Map)})
}

// loadPageSecret fails where production would. The kit's own issuer needs no secret.
func (k *Kit) loadPageSecret() {
	k.t.Helper()
	if k.options.Config == "" {
		return
	}
	c := config.Default()
	k.must(c.Load(k.options.Config))
	if c.Page.ClientSecret == "" {
		return
	}
	if _, err := framework.LoadSecret(c.Page.ClientSecret); err != nil {
		k.must(c.Errorf("page.client_secret", "%w", err))
	}
}

func (k *Kit) stop() {
	if r := k.running.Swap(nil); r != nil {
		if err := r.service.Close(); err != nil {
			k.t.Errorf("closing the server: %v", err)
		}
	}
}

// Now returns the time on the server's clock.
func (k *Kit) Now() time.Time { return time.Now().Add(time.Duration(k.ahead.Load())) }

// Advance moves the clock of limits, exposure, approvals and grants.
func (k *Kit) Advance(d time.Duration) { k.ahead.Add(int64(d)) }

// A Record is one line of the audit log. docs/audit.md describes its fields.
type Record = audit.Record

// An Arg is one argument in a [Record].
type Arg = audit.Arg

// A Source is one origin in a [Record].
type Source = audit.Source

// Exposure is what the caller of a [Record] had been handed.
type Exposure = audit.Exposure

// Audit verifies the audit log, and returns the records of calls and approvals, oldest first.
func (k *Kit) Audit() (records []Record) {
	k.t.Helper()
	report, err := audit.Verify(k.State, nil)
	if k.must(err); report.Broken() {
		k.t.Fatalf("the audit log does not verify: %+v", report.Chains)
	}
	for r, err := range audit.Read(k.State) {
		if k.must(err); r.Kind != audit.KindStart && r.Kind != audit.KindStop && r.Kind != audit.KindCount {
			records = append(records, r)
		}
	}
	return records
}

func (k *Kit) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}
