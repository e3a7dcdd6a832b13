package servercli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/service"
	"github.com/masugata-dev/masugata/internal/stdout"
)

func (c *command) serveStdio(ctx context.Context) error {
	users, err := c.callers()
	if err != nil {
		return err
	}
	// Standard output carries protocol only: what the author's code prints goes to the log.
	protocol, _, err := stdout.Claim()
	if err != nil {
		return err
	}
	// A client that goes away must not kill a call between its intent and its outcome.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	c.options.ListsOnly = c.name == "definitions"
	c.options.Approvals = c.approvalsCommand()
	s, err := c.start(ctx)
	if err != nil {
		return err
	}
	return serveUntil(ctx, s, func() error { return s.ServeStdio(context.WithoutCancel(ctx), users[0], os.Stdin, protocol) })
}

// serveUntil runs serve until it returns or ctx ends, and then drains and closes s.
func serveUntil(ctx context.Context, s *service.Service, serve func() error) (err error) {
	ended := make(chan error, 1)
	go func() { ended <- serve() }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		s.Log.Info("stopping")
	}
	return errors.Join(err, s.Close())
}

func (c *command) serveHTTP(ctx context.Context) error {
	host, _, err := net.SplitHostPort(c.listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen: %w", err)
	case c.dev && !identity.Loopback(host):
		return errors.New("--dev signs in anyone, so it listens on loopback only, such as --listen 127.0.0.1:8080")
	case !c.dev && (c.issuer == "" || c.resource == ""):
		return errors.New("http needs --issuer and --resource, as it never serves without sign-in\nhint: to try the server on this machine, use --dev")
	}
	s, err := c.start(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	listener, err := c.bind(s, host)
	if err != nil {
		return err
	}
	defer listener.Close()
	handler, err := c.handler(s, listener.Addr())
	if err != nil {
		return err
	}

	server := gate.NewServer(handler, s.Config.HTTP.Connections, s.Log)
	s.Log.Info("serving", "address", listener.Addr().String())
	err = serveUntil(ctx, s, func() error { return server.Serve(listener) })
	flushed, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = server.Shutdown(flushed) // every call has had its reply; what is left is idle or stalled
	return err
}

// bind listens, but never so that tokens would cross a network in the clear unawares.
func (c *command) bind(s *service.Service, host string) (net.Listener, error) {
	settings := s.Config.HTTP
	if settings.TLSCert == "" || c.dev {
		if !identity.Loopback(host) && len(settings.Proxies) == 0 {
			return nil, errors.New("off loopback, the server needs TLS or a proxy that does it\nhint: under [http] in the config, set tls_cert and tls_key, or proxies")
		}
		return net.Listen("tcp", c.listen)
	}
	certificate, err := tls.LoadX509KeyPair(settings.TLSCert, settings.TLSKey)
	if err != nil {
		return nil, s.Config.Errorf("http.tls_cert", "%w", err)
	}
	return tls.Listen("tcp", c.listen, &tls.Config{Certificates: []tls.Certificate{certificate}})
}

func (c *command) handler(s *service.Service, addr net.Addr) (http.Handler, error) {
	if !c.dev {
		return s.Handler(c.issuer, c.resource)
	}
	users, err := c.callers()
	if err != nil {
		return nil, err
	}
	if err := s.CheckTenant(users[0]); err != nil { // all users have the same claims
		return nil, err
	}
	origin := "http://" + addr.String()
	handler, token, err := s.DevHandler(origin)
	if err != nil {
		return nil, err
	}
	fmt.Printf("url: %s/mcp\n", origin)
	for _, u := range users {
		fmt.Printf("token for %s: %s\n", u.Name, token(u))
	}
	return handler, nil
}
