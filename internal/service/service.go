package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/page"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// A Service is a started [Server].
type Service struct {
	Config *config.Config
	Log    *slog.Logger

	server    *Server
	catalog   *catalog.Catalog
	pipeline  *pipeline.Pipeline
	downloads *downloads
	telemetry *gate.Telemetry
	accounts  *account.Keeper
	key       []byte // the one that the others derive from
	listsOnly bool
	second    page.SecondTerminal

	mu      sync.Mutex
	closed  bool
	gates   []*gate.Gate
	closers []func() error
}

// Start checks the definitions, config and lock, and opens all that calls need.
func (s *Server) Start(ctx context.Context, o Options) (*Service, error) {
	settings, served, err := s.Load(o)
	if err != nil {
		return nil, err
	}
	if o.Lock != "" {
		if err := s.checkLock(o.Lock, served.Served()); err != nil {
			return nil, err
		}
	}
	if o.State, err = s.StateDir(o.State); err != nil {
		return nil, err
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	log := cmp.Or(o.Log, slog.Default())
	asks := slices.ContainsFunc(served.Served(), func(e *catalog.Endpoint) bool { return e.Effect.Risky() })
	started := &Service{
		Config: settings, Log: log, server: s, catalog: served, listsOnly: o.ListsOnly,
		second:   page.SecondTerminal{State: o.State, Command: o.Approvals},
		pipeline: &pipeline.Pipeline{Server: s.Name, Config: settings, Asks: asks, Log: log, Now: o.Now},
	}
	if err := started.open(ctx, o); err != nil {
		return nil, errors.Join(err, started.Close())
	}
	started.openDownloads()
	started.logOptOuts()
	started.warnOfIdleRoles()
	return started, nil
}

func (s *Service) logOptOuts() {
	for _, e := range s.catalog.Served() {
		for _, optOut := range e.AllOptOuts() {
			s.Log.Info("opt-out", "tool", e.Label(), "what", optOut)
		}
	}
	for _, optOut := range permit.OptOuts() {
		s.Log.Info("opt-out", "what", optOut)
	}
}

// warnOfIdleRoles reports a likely typo. It is no error, as Authorize can ask for scopes of its own.
func (s *Service) warnOfIdleRoles() {
	auth, named := s.Config.Auth, catalog.Scopes(s.server.Endpoints)
	for _, role := range slices.Sorted(maps.Keys(auth.Roles)) {
		for _, scope := range auth.Roles[role] {
			if !slices.Contains(named, scope) && auth.Implies[scope] == nil {
				s.Log.Warn("a role gives a scope that no tool names", "role", role, "scope", scope)
			}
		}
	}
}

// newGate returns the gate of one transport.
func (s *Service) newGate(page pipeline.Page) (*gate.Gate, error) {
	serves := func(kind catalog.Kind) bool {
		return slices.ContainsFunc(s.catalog.Served(), func(e *catalog.Endpoint) bool { return e.Kind == kind })
	}
	dispatcher := &gate.Dispatcher{Pipeline: s.pipeline, Catalog: s.catalog, Page: page, Telemetry: s.telemetry, ListsOnly: s.listsOnly}
	g, err := gate.New(dispatcher, gate.Options{
		Name: s.server.Name, Version: s.server.Version, Instructions: s.server.instructions(),
		Resources: serves(catalog.Resource), Prompts: serves(catalog.Prompt), MessageBytes: s.Config.Limits.MessageBytes,
		Completions: serves(catalog.PromptCompleter) || serves(catalog.ResourceCompleter),
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the service is closed")
	}
	s.gates = append(s.gates, g)
	return g, nil
}

func (s *Service) onClose(f func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, f)
}

// Close drains the gates, and then closes what Start opened.
func (s *Service) Close() (err error) {
	s.mu.Lock()
	gates, closers := s.gates, s.closers
	s.closed, s.gates, s.closers = true, nil, nil
	s.mu.Unlock()

	var draining sync.WaitGroup
	for _, g := range gates {
		draining.Go(func() { g.Stop(s.Config.Limits.Drain.Duration) })
	}
	draining.Wait()
	for _, f := range slices.Backward(closers) {
		err = errors.Join(err, f())
	}
	return err
}
