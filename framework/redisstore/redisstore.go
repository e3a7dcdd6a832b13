// Package redisstore lets the replicas of a server share limits, exposure,
// approvals and grants through Redis or Valkey. Import it for its effect:
//
//	import _ "github.com/masugata-dev/masugata/framework/redisstore"
//
// The config's store key then takes a redis:// or rediss:// URL. A program with
// its own main passes [At] in its options instead.
// docs/replicas.md has the set-up, and says what losing Redis does.
//
// Importing it also turns off the log of go-redis, for the whole program.
package redisstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/state"
)

func init() {
	logging.Disable() // each failure is returned, and logged with its call
	state.OpenRedis = open
}

const (
	// format is part of every key. Raise it when what a key holds changes.
	format = 1
	// timeout bounds each method, whatever its context allows.
	timeout = 2 * time.Second
)

type store struct {
	client *redis.Client
	server string
	now    func() time.Time
	turns  turns
	spent  spent
}

// errURL does not say which part is wrong: in a malformed URL, any part may be the password.
var errURL = errors.New("write it as redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS, " +
	"with no options, and percent-encode the password's special characters")

// At returns the Redis at address, for [framework.Options]. The address is written
// as the config's store key is, and that key replaces it. Nothing is opened until
// the server starts.
func At(address string) framework.Store { return framework.Store(state.NewSource(address, open)) }

// open does not connect, so a server starts while Redis is down.
func open(address string, o state.Options) (state.Store, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "redis" && u.Scheme != "rediss" || strings.ContainsAny(address, "?#") {
		return nil, errURL
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return nil, errURL
	}
	options.MaxRetries = -1 // a command whose reply was lost may have run
	options.DialerRetries, options.DialTimeout = 1, timeout
	options.ContextTimeoutEnabled = true
	options.Protocol, options.DisableIdentity = 2, true
	return &store{client: redis.NewClient(options), server: o.Server, now: o.Now, turns: newTurns()}, nil
}

// key returns the key for something of this kind. The names are hashed, so none
// can reach into another's key, and a listing of keys names no user.
func (s *store) key(kind string, names ...string) string {
	return fmt.Sprintf("masugata:%s:v%d:%s:%x", s.server, format, kind, sha256.Sum256(fmt.Appendf(nil, "%q", names)))
}

// do runs f under the timeout, and makes its error safe to log.
func (s *store) do(ctx context.Context, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := f(ctx)
	if err == nil {
		return nil
	}
	// Redis quotes the arguments of a command that it does not know, even of AUTH.
	text, _, _ := strings.Cut(err.Error(), ", with args")
	if password := s.client.Options().Password; password != "" {
		text = strings.ReplaceAll(text, password, "[password]")
	}
	return errors.New("the Redis store: " + text)
}

func (s *store) Put(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.do(ctx, func(ctx context.Context) error {
		if len(value) == 0 || ttl <= 0 {
			return s.client.Del(ctx, s.key("value", key)).Err()
		}
		return s.client.Set(ctx, s.key("value", key), value, ttl).Err()
	})
}

func (s *store) Get(ctx context.Context, key string) (value []byte, err error) {
	err = s.do(ctx, func(ctx context.Context) (err error) {
		if value, err = s.client.Get(ctx, s.key("value", key)).Bytes(); errors.Is(err, redis.Nil) {
			value = nil
			return nil
		}
		return err
	})
	return value, err
}

// Ping writes a ledger, since a Redis that is full, read-only or without
// scripts still answers PING.
func (s *store) Ping(ctx context.Context) error {
	return s.do(ctx, func(ctx context.Context) error {
		_, err := s.swap(ctx, s.key("ping"), nil, nil)
		return err
	})
}

func (s *store) Close() error { return s.client.Close() }
