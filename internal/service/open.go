package service

import (
	"cmp"
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/seal"
	"github.com/masugata-dev/masugata/internal/state"
)

// open fills in the pipeline, and opens the author's data last.
func (s *Service) open(ctx context.Context, o Options) (err error) {
	p := s.pipeline
	p.DataDir = filepath.Join(o.State, "data")
	if err := os.MkdirAll(p.DataDir, 0o700); err != nil {
		return fmt.Errorf("%w; name another state folder with --state", err)
	}
	if p.Protected, err = Absolute(o.State, o.Config, o.Lock, s.Config.HTTP.TLSKey); err != nil {
		return err
	}
	if s.telemetry, err = gate.NewTelemetry(); err != nil {
		return err
	}
	if err := s.openKeys(o); err != nil {
		return err
	}
	if err := s.openStore(o); err != nil {
		return err
	}
	if err := s.openAccounts(ctx, o); err != nil {
		return err
	}
	if err := s.openAudit(o); err != nil {
		return err
	}
	// Every transport masks the page's secret and denies its file. Only Handler
	// needs its value, and reports if it is missing.
	_, _ = s.secret("page.client_secret", s.Config.Page.ClientSecret)

	if s.server.Open == nil || o.ListsOnly {
		return nil
	}
	closer, err := s.server.Open(ctx, p.DataDir)
	if err != nil {
		return err
	}
	if closer != nil {
		s.onClose(closer.Close)
	}
	return state.SaveOptOuts(o.State, permit.OptOuts())
}

// secret loads the secret that the config names under key; "" if it names none.
func (s *Service) secret(key, source string) (string, error) {
	if source == "" {
		return "", nil
	}
	value, err := LoadSecret(source)
	if err != nil {
		return "", s.Config.Errorf(key, "%w", err)
	}
	return value, nil
}

func (s *Service) openKeys(o Options) error {
	shared, err := s.secret("key", s.Config.Key)
	s.key = []byte(shared)
	switch {
	case err != nil:
	case shared == "" && o.Store.Address() != "":
		err = errors.New(`replicas need a shared key: set key = "env:NAME" in the config`)
	case shared == "":
		s.key, err = state.Key(o.State)
	case len(shared) < 32:
		err = s.Config.Errorf("key", `it needs at least 32 random characters, as from "openssl rand -hex 32"`)
	}
	if err != nil {
		return err
	}
	s.pipeline.Cursors = seal.New(s.key, s.server.Name+" cursor")
	s.pipeline.Dialogs = seal.New(s.key, s.server.Name+" dialog")
	hashKey, err := hkdf.Key(sha256.New, s.key, nil, "audit arguments", sha256.Size)
	s.pipeline.Hasher = audit.NewHasher(hashKey)
	return err
}

func (s *Service) openStore(o Options) (err error) {
	c, p := s.Config, s.pipeline
	url := cmp.Or(c.Store, o.Store.Address())
	if !strings.Contains(url, "://") {
		if url, err = s.secret("store", url); err != nil {
			return err
		}
	}
	options := state.Options{Server: s.server.Name, Now: o.Now}
	if url == "" {
		p.Store = state.NewMemory(o.State, options)
	} else if p.Store, err = o.Store.Open(url, options); err != nil {
		if c.Store == "" {
			return fmt.Errorf("the store: %w", err)
		}
		return c.Errorf("store", "%w", err)
	}
	s.onClose(p.Store.Close)
	keeper, err := provenance.NewKeeper(p.Store, s.key, o.Now)
	p.Desk = &approval.Desk{
		Store: p.Store, Provenance: keeper, Now: o.Now, Key: s.key,
		Expires: c.Approval.Expires.Duration, GrantFor: c.Approval.GrantFor.Duration, GrantCalls: c.Approval.GrantCalls,
	}
	return err
}

func (s *Service) openAudit(o Options) error {
	key, err := s.secret("audit.key", s.Config.Audit.Key)
	if err != nil {
		return err
	}
	log, err := audit.Open(o.State, audit.Options{Key: []byte(key), MaxFileBytes: s.Config.Audit.MaxFileBytes, Now: o.Now})
	if err != nil {
		return err
	}
	s.pipeline.Audit = log
	s.onClose(log.Close)
	return nil
}
