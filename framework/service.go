package framework

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/masugata-dev/masugata/internal/service"
	"github.com/masugata-dev/masugata/internal/state"
)

// Options are for a program with its own main. Each may be left out.
type Options struct {
	Config   string // the operator's file: see docs/config.md
	State    string // the folder for the audit log and keys; by default in the user's state folder
	Lock     string // a file from "masugata pin", which the definitions must match
	ReadOnly bool   // serve only Read tools
	Store    Store  // what replicas share; by default the config's, or else this process's own

	Log *slog.Logger     // by default slog.Default
	Now func() time.Time // the clock of limits, exposure, approvals and the audit log
}

// A Store is where replicas share limits, exposure, approvals and grants.
// Package redisstore makes one.
type Store state.Source

// A Service is a started [Server], for programs that have their own main.
// Serve it with [Service.Handler] or [Service.ServeStdio], and close it.
type Service struct{ inner *service.Service }

// Start checks the definitions, config and lock, and opens the state, the audit
// log and whatever s.Open opens. Its error lists every problem that it found.
func (s *Server) Start(ctx context.Context, o Options) (*Service, error) {
	inner, err := s.definition().Start(ctx, service.Options{
		Config: o.Config, State: o.State, Lock: o.Lock, ReadOnly: o.ReadOnly, Store: state.Source(o.Store), Log: o.Log, Now: o.Now,
	})
	if err != nil {
		return nil, err
	}
	return &Service{inner}, nil
}

// Handler serves HTTP to callers with a token from issuer for resource, which
// is the server's public URL, such as "https://mcp.example.com/mcp". Mount it at
// the root: it has /mcp, /approvals/, /healthz, /readyz and the OAuth metadata.
//
// The timeouts on headers and the cap on connections are then the job of your http.Server.
func (s *Service) Handler(issuer, resource string) (http.Handler, error) {
	return s.inner.Handler(issuer, resource)
}

// DevHandler is [Service.Handler] with a built-in issuer that signs in anyone.
// origin is where it is served, such as "http://127.0.0.1:8080", and must be on
// loopback. token makes an access token, good for 12 hours.
func (s *Service) DevHandler(origin string) (h http.Handler, token func(User) string, err error) {
	h, sign, err := s.inner.DevHandler(origin)
	if err != nil {
		return nil, nil, err
	}
	return h, func(u User) string { return sign(service.User(u)) }, nil
}

// A User is a caller whom the operator or a test names, with no issuer behind them.
type User struct {
	Name string
	// Client is the client id. By default it is "stdio", or "dev" over HTTP.
	Client string
	// Scopes, if nil, are all that the server names; or, for a user with the
	// config's roles claim, those of that role.
	Scopes []string
	Claims map[string]string
}

// ServeStdio serves one client, as user, until in ends. Cancelling ctx cancels
// that client's calls. Nothing else may write to out: if it is os.Stdout, what the
// rest of the program prints goes to standard error meanwhile.
func (s *Service) ServeStdio(ctx context.Context, user User, in io.Reader, out io.Writer) error {
	return s.inner.ServeStdio(ctx, service.User(user), in, out)
}

// Close refuses new requests, lets running calls finish, and then closes what
// Start opened. After 20 seconds it cancels the calls that change nothing.
func (s *Service) Close() error { return s.inner.Close() }
