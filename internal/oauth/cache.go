package oauth

import (
	"sync"
	"time"

	"github.com/masugata-dev/masugata/internal/identity"
)

// cacheBudget is the most memory, by estimate, that verified tokens may hold.
const cacheBudget = 24 << 20

// A verdict is a token that passed, with the two things that can undo that.
type verdict struct {
	caller  *identity.Caller
	expires time.Time
	key     fingerprint
	size    int
}

// A cache spares a token's later requests the signature check. When it is full
// it drops arbitrary tokens, which are then only verified again.
type cache struct {
	mu       sync.RWMutex
	verdicts map[string]*verdict
	size     int
	swept    time.Time
}

func (c *cache) get(token string) *verdict {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.verdicts[token]
}

func (c *cache) put(token string, v *verdict, now time.Time) {
	v.size = footprint(token, v.caller)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(token)
	if now.Sub(c.swept) >= time.Minute {
		c.swept = now
		for other, old := range c.verdicts {
			if !now.Before(old.expires) {
				c.drop(other)
			}
		}
	}
	for other := range c.verdicts {
		if c.size+v.size <= cacheBudget {
			break
		}
		c.drop(other)
	}
	c.verdicts[token] = v
	c.size += v.size
}

func (c *cache) drop(token string) {
	if old := c.verdicts[token]; old != nil {
		c.size -= old.size
		delete(c.verdicts, token)
	}
}

// footprint estimates the bytes that an entry holds. The token counts twice,
// since its claims are kept too.
func footprint(token string, c *identity.Caller) int {
	size := 512 + 2*len(token) + 32*len(c.Scopes)
	for name, values := range c.Claims {
		size += 96 + len(name) + 32*len(values)
	}
	return size
}
