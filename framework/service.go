package framework

import (
	"cmp"
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/quota"
	"github.com/masugata-dev/masugata/internal/seal"
	"github.com/masugata-dev/masugata/internal/state"
)

// Options are what [Main] takes from its flags. Each may be left out.
type Options struct {
	Config   string // the operator's file: see docs/config.md
	State    string // the folder for the audit log and keys; by default in the user's state folder
	Lock     string // a file from "masugata pin", which the definitions must match
	ReadOnly bool   // serve only Read tools

	Log *slog.Logger     // by default slog.Default
	Now func() time.Time // the clock of limits, exposure, approvals and the audit log
}

// A Service is a started [Server], for programs that have their own main.
// Serve it with [Service.Handler] or [Service.ServeStdio], and close it.
type Service struct {
	*policy
	name           string
	gateOptions    gate.Options
	tools, prompts map[string]*endpoint
	resources      []*endpoint

	log       *slog.Logger
	now       func() time.Time
	key       []byte // the one that the others derive from
	hasher    *audit.Hasher
	cursors   *seal.Box
	store     state.Store
	audit     *audit.Log
	desk      *approval.Desk
	slots     quota.Pool[slot]
	telemetry telemetry
	protected []string
	dataDir   string

	mu      sync.Mutex
	closed  bool
	gates   []*gate.Gate
	closers []func() error
}

// Start checks the definitions, config and lock, and opens the state, the audit
// log and whatever s.Open opens. Its error lists every problem that it found.
func (s *Server) Start(ctx context.Context, o Options) (*Service, error) {
	p, err := s.policy(o)
	if err != nil {
		return nil, err
	}
	if o.Lock != "" {
		if err := s.checkLock(o.Lock, p.endpoints); err != nil {
			return nil, err
		}
	}
	if o.State, err = s.stateDir(o.State); err != nil {
		return nil, err
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	v := &Service{policy: p, name: s.name, log: cmp.Or(o.Log, slog.Default()), now: o.Now}
	v.index()
	v.gateOptions = gate.Options{
		Name: s.name, Version: s.version, Instructions: s.instructions(),
		Resources: len(v.resources) > 0, Prompts: len(v.prompts) > 0, MessageBytes: p.config.Limits.MessageBytes,
	}
	if err := v.open(ctx, s, o); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	for _, e := range p.endpoints {
		for _, optOut := range e.optOuts() {
			v.log.Info("opt-out", "tool", e.label(), "what", optOut)
		}
	}
	for _, optOut := range permit.OptOuts() {
		v.log.Info("opt-out", "what", optOut)
	}
	v.warnOfIdleRoles(scopesOf(s.endpoints))
	return v, nil
}

// warnOfIdleRoles reports a likely typo. It is no error, as Authorize can ask for scopes of its own.
func (s *Service) warnOfIdleRoles(named []string) {
	auth := s.config.Auth
	for _, role := range slices.Sorted(maps.Keys(auth.Roles)) {
		for _, scope := range auth.Roles[role] {
			if !slices.Contains(named, scope) && auth.Implies[scope] == nil {
				s.log.Warn("a role gives a scope that no tool names", "role", role, "scope", scope)
			}
		}
	}
}

func (s *Service) index() {
	s.tools, s.prompts = map[string]*endpoint{}, map[string]*endpoint{}
	for _, e := range s.endpoints {
		switch e.kind {
		case kindTool:
			s.tools[e.name] = e
		case kindPrompt:
			s.prompts[e.name] = e
		case kindResource:
			s.resources = append(s.resources, e)
		}
	}
}

// stateDir returns the absolute path of the state folder.
func (s *Server) stateDir(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	base := cmp.Or(os.Getenv("XDG_STATE_HOME"), os.Getenv("LOCALAPPDATA"))
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a state folder with --state", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(base, "masugata", s.name), nil
}

func (s *Service) open(ctx context.Context, server *Server, o Options) (err error) {
	s.dataDir = filepath.Join(o.State, "data")
	if err := os.MkdirAll(s.dataDir, 0o700); err != nil {
		return fmt.Errorf("%w; name another state folder with --state", err)
	}
	if s.telemetry, err = newTelemetry(); err != nil {
		return err
	}
	if err := s.openKeys(o.State); err != nil {
		return err
	}
	if err := s.openStore(o.State); err != nil {
		return err
	}
	if err := s.openAudit(o.State); err != nil {
		return err
	}
	// Every transport masks the page's secret and denies its file. Only Handler
	// needs its value, and reports if it is missing.
	_, _ = s.secret("page.client_secret", s.config.Page.ClientSecret)
	if server.Open != nil {
		closer, err := server.Open(ctx, s.dataDir)
		if err != nil {
			return err
		}
		if closer != nil {
			s.onClose(closer.Close)
		}
		if err := state.SaveOptOuts(o.State, permit.OptOuts()); err != nil {
			return err
		}
	}
	return s.protect(o.State, o.Config, o.Lock, s.config.HTTP.TLSKey)
}

// secret loads the secret that the config names under key; "" if it names none.
func (s *Service) secret(key, source string) (string, error) {
	if source == "" {
		return "", nil
	}
	secret, err := LoadSecret(source)
	if err != nil {
		return "", s.config.Errorf(key, "%w", err)
	}
	return secret.Reveal(), nil
}

func (s *Service) openKeys(dir string) error {
	shared, err := s.secret("key", s.config.Key)
	switch s.key = []byte(shared); {
	case err != nil:
	case shared == "":
		s.key, err = state.Key(dir)
	case len(shared) < 32:
		err = s.config.Errorf("key", `it needs at least 32 random characters, as from "openssl rand -hex 32"`)
	}
	if err != nil {
		return err
	}
	s.cursors = seal.New(s.key, s.name+" cursor")
	hashKey, err := hkdf.Key(sha256.New, s.key, nil, "audit arguments", sha256.Size)
	s.hasher = audit.NewHasher(hashKey)
	return err
}

func (s *Service) openStore(dir string) (err error) {
	c, options := s.config, state.Options{Server: s.name, Now: s.now}
	url := c.Store
	if url != "" && !strings.Contains(url, "://") {
		if url, err = s.secret("store", url); err != nil {
			return err
		}
	}
	switch {
	case url == "":
		s.store = state.NewMemory(dir, options)
	case state.OpenRedis == nil:
		return c.Errorf("store", `this program has no Redis support; import _ "github.com/masugata-dev/masugata/framework/redisstore"`)
	default:
		if s.store, err = state.OpenRedis(url, options); err != nil {
			return c.Errorf("store", "%w", err)
		}
	}
	s.onClose(s.store.Close)
	s.desk = &approval.Desk{
		Store: s.store, Now: s.now,
		Expires: c.Approval.Expires.Duration, GrantFor: c.Approval.GrantFor.Duration, GrantCalls: c.Approval.GrantCalls,
	}
	return nil
}

func (s *Service) openAudit(dir string) error {
	key, err := s.secret("audit.key", s.config.Audit.Key)
	if err != nil {
		return err
	}
	if s.audit, err = audit.Open(dir, audit.Options{Key: []byte(key), MaxFileBytes: s.config.Audit.MaxFileBytes, Now: s.now}); err != nil {
		return err
	}
	s.onClose(s.audit.Close)
	return nil
}

// protect keeps guarded file handles away from paths.
func (s *Service) protect(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		abs, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		s.protected = append(s.protected, abs)
	}
	return nil
}

// newGate returns the gate of one transport.
func (s *Service) newGate(page approvalPage) (*gate.Gate, error) {
	g, err := gate.New(front{s, page}, s.gateOptions)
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

// Close refuses new requests, lets running calls finish for up to 20 seconds,
// and then closes what Start opened.
func (s *Service) Close() (err error) {
	s.mu.Lock()
	gates, closers := s.gates, s.closers
	s.closed, s.gates, s.closers = true, nil, nil
	s.mu.Unlock()

	var draining sync.WaitGroup
	for _, g := range gates {
		draining.Go(func() { g.Stop(s.config.Limits.Drain.Duration) })
	}
	draining.Wait()
	for _, f := range slices.Backward(closers) {
		err = errors.Join(err, f())
	}
	return err
}
