package redisstore

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/masugata-dev/masugata/internal/vault"
)

// With TryLock, the store keeps users' tokens too.
var _ vault.Shelf = (*store)(nil)

// unlockScript leaves alone a lock that has lapsed and is now someone else's.
var unlockScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then
	redis.call('DEL', KEYS[1])
end
return 1`)

func (s *store) TryLock(ctx context.Context, key string, lease time.Duration) (unlock func(), err error) {
	ctx = context.WithoutCancel(ctx) // or a lock could be taken and never released
	key = s.key("lock", key)
	holder := rand.Text()
	locked := false
	err = s.do(ctx, func(ctx context.Context) (err error) {
		locked, err = s.client.SetNX(ctx, key, holder, lease).Result()
		return err
	})
	if !locked {
		return nil, err
	}
	release := func(ctx context.Context) error { return unlockScript.Run(ctx, s.client, []string{key}, holder).Err() }
	return func() { _ = s.do(ctx, release) }, nil // if that fails, the lease ends the lock
}
