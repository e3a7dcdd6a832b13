package oauth

import (
	"strconv"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/identity"
)

func TestCacheIsBounded(t *testing.T) {
	c, now := cache{verdicts: map[string]*verdict{}}, time.Now()
	put := func(token string) {
		c.put(token, &verdict{caller: &identity.Caller{}, expires: now.Add(time.Minute)}, now)
	}
	for i := range 100_000 {
		put(strconv.Itoa(i))
	}
	if c.size > cacheBudget || len(c.verdicts) > cacheBudget/footprint("", &identity.Caller{}) || c.get("99999") == nil {
		t.Errorf("%d tokens in %d bytes", len(c.verdicts), c.size)
	}
	now = now.Add(time.Minute)
	put("again")
	put("again")
	if len(c.verdicts) != 1 || c.size != c.get("again").size {
		t.Errorf("after expiry, %d tokens in %d bytes", len(c.verdicts), c.size)
	}
}
