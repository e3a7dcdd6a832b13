package engine

import (
	"context"
	"sync"
)

// A Share lets no caller hold more than half of a pool's connections, so that
// one caller's slow queries leave room for the others. With a pool of one,
// callers take turns.
type Share struct {
	most int

	mu      sync.Mutex
	callers map[string]*holding // only those that hold or wait
}

type holding struct {
	held  chan struct{}
	users int
}

// NewShare returns the Share of a pool of the given size.
func NewShare(size int) *Share {
	return &Share{most: max(1, size/2), callers: map[string]*holding{}}
}

// take waits until caller may hold one more connection.
func (s *Share) take(ctx context.Context, caller string) (release func(), err error) {
	h := s.join(caller)
	select {
	case h.held <- struct{}{}:
		return func() {
			<-h.held
			s.leave(caller, h)
		}, nil
	case <-ctx.Done():
		s.leave(caller, h)
		return nil, ctx.Err()
	}
}

func (s *Share) join(caller string) *holding {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.callers[caller]
	if h == nil {
		h = &holding{held: make(chan struct{}, s.most)}
		s.callers[caller] = h
	}
	h.users++
	return h
}

func (s *Share) leave(caller string, h *holding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.users--
	if h.users == 0 {
		delete(s.callers, caller)
	}
}
