package oauth

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	fetchTimeout  = 5 * time.Second
	refreshEvery  = time.Minute      // how soon a withdrawn key is noticed
	discoverEvery = 10 * time.Minute // how soon moved endpoints are noticed
	maxStale      = time.Hour        // how long keys outlive an issuer that is down

	// However many tokens name unknown keys, the issuer gets one fetch in each
	// refetchEvery, after a short burst. A new key works within that time.
	refetchEvery = 2 * time.Second
	refetchBurst = 3
)

// A snapshot is all that is known of the issuer. It is never changed.
type snapshot struct {
	keys       keySet
	fetched    time.Time
	endpoints  *endpoints // nil until discovered
	discovered time.Time
	err        error // why the last fetch failed
}

// liveKeys returns the keys, or nil if there are none recent enough to trust.
func (s *snapshot) liveKeys(now time.Time) keySet {
	if now.Sub(s.fetched) > maxStale {
		return nil
	}
	return s.keys
}

// A provider keeps a snapshot of the issuer up to date.
type provider struct {
	issuer, jwks string
	client       *http.Client
	now          func() time.Time
	hints        *hintLog

	current  atomic.Pointer[snapshot]
	forLogin atomic.Bool // endpoints are needed even though jwks is given

	life    context.Context // ends at close; no request's end cancels a fetch
	end     context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	limiter  *rate.Limiter
	fetching chan struct{} // closed when the fetch in flight ends; nil if none
}

// start fetches now and then at intervals, until close.
func (p *provider) start() {
	p.life, p.end = context.WithCancel(context.Background())
	p.limiter = rate.NewLimiter(rate.Every(refetchEvery), refetchBurst)
	p.current.Store(&snapshot{err: errors.New("no answer yet")})
	p.running.Go(func() {
		for {
			wait := refreshEvery
			if p.refresh(p.life).err != nil {
				wait = 2 * refetchEvery
			}
			select {
			case <-time.After(wait):
			case <-p.life.Done():
				return
			}
		}
	})
}

func (p *provider) close() {
	p.mu.Lock() // so that no fetch starts during Wait
	p.end()
	p.mu.Unlock()
	p.running.Wait()
}

// refresh joins the fetch in flight, or starts one if the throttle allows, and
// returns the newest snapshot. It never waits for the throttle.
func (p *provider) refresh(ctx context.Context) *snapshot {
	p.mu.Lock()
	if p.fetching == nil && p.life.Err() == nil && p.limiter.AllowN(p.now(), 1) {
		p.fetching = make(chan struct{})
		p.running.Go(p.fetch)
	}
	done := p.fetching
	p.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return p.current.Load()
}

// fetch replaces the snapshot, keeping from the old one what could not be had.
func (p *provider) fetch() {
	next := *p.current.Load()
	next.err = p.update(&next)
	if next.err != nil && p.life.Err() == nil {
		p.hints.warn("the issuer's keys could not be fetched", next.err.Error())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current.Store(&next)
	close(p.fetching)
	p.fetching = nil
}

func (p *provider) update(s *snapshot) error {
	wanted := p.jwks == "" || p.forLogin.Load()
	if wanted && (s.err != nil || p.now().Sub(s.discovered) >= discoverEvery) {
		if err := p.updateEndpoints(s); err != nil {
			if p.jwks == "" && s.endpoints == nil {
				return err
			}
			p.hints.warn("the issuer's metadata could not be fetched", err.Error())
		}
	}
	address := p.jwks
	if address == "" {
		address = s.endpoints.JWKS
	}
	if address == "" {
		return errors.New("the issuer's metadata has no jwks_uri; set auth.jwks")
	}
	ctx, cancel := context.WithTimeout(p.life, fetchTimeout)
	defer cancel()
	keys, err := fetchKeys(ctx, p.client, address)
	if err == nil {
		s.keys, s.fetched = keys, p.now()
	}
	return err
}

func (p *provider) updateEndpoints(s *snapshot) error {
	ctx, cancel := context.WithTimeout(p.life, fetchTimeout)
	defer cancel()
	found, err := discover(ctx, p.client, p.issuer)
	if err == nil {
		s.endpoints, s.discovered = found, p.now()
	}
	return err
}
