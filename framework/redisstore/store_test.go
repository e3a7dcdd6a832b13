package redisstore_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/redisstore"
	_ "github.com/masugata-dev/masugata/framework/redisstore"
	"github.com/masugata-dev/masugata/internal/state"
	"github.com/masugata-dev/masugata/internal/state/statetest"
)

// The suite's servers share one Redis and use the same names for callers, so it
// also shows that they share no state.
func TestStore(t *testing.T) {
	s := startRedis(t)
	statetest.Run(t, func(t *testing.T, o state.Options) state.Store {
		store, err := state.OpenRedis(urlOf(s.addr), o)
		must(t, err)
		return store
	})
	keys, err := s.admin.Keys(t.Context(), "*").Result()
	if must(t, err); len(keys) == 0 {
		t.Fatal("there are no keys")
	}
	for _, key := range keys {
		if !strings.HasPrefix(key, "masugata:") || !strings.Contains(key, ":v1:") {
			t.Errorf("%s is outside the namespace", key)
		}
	}
}

var hourly = state.Limit{Calls: 3, Per: time.Hour}

func write(ctx context.Context, store state.Store, ledger string) error {
	return store.Update(ctx, "ann", func(state.Exposure, []byte) ([]byte, error) { return []byte(ledger), nil })
}

// methods calls each method of a store, with a context that has no deadline.
func methods(store state.Store) map[string]func() error {
	ctx := context.Background()
	return map[string]func() error{
		"Take": func() error {
			_, _, err := store.Take(ctx, "ann", state.Limit{Name: "tool", Calls: 9, Per: time.Hour}, hourly)
			return err
		},
		"Expose": func() error {
			return store.Expose(ctx, "ann", state.Reading{Time: time.Now(), Untrusted: true, Private: true})
		},
		"Update": func() error { return write(ctx, store, "ledger") },
		"Put":    func() error { return store.Put(ctx, "key", []byte("value"), time.Hour) },
		"Get":    func() error { _, err := store.Get(ctx, "key"); return err },
		"Spend":  func() error { _, err := store.Spend(ctx, "bot", 3); return err },
		"Ping":   func() error { return store.Ping(ctx) },
	}
}

func TestEveryKeyExpires(t *testing.T) {
	s := startRedis(t)
	for name, call := range methods(open(t, urlOf(s.addr))) {
		s.do("FLUSHALL")
		must(t, call())
		for _, key := range s.admin.Keys(t.Context(), "*").Val() {
			ttl := s.admin.TTL(t.Context(), key).Val()
			if ttl <= 0 || strings.Contains(key, ":caller:") && ttl < state.Retention {
				t.Errorf("%s left %s with the TTL %v", name, key, ttl)
			}
		}
	}
}

func TestExposureAndLedgerAreOneKey(t *testing.T) {
	s := startRedis(t)
	call := methods(open(t, urlOf(s.addr)))
	must(t, call["Expose"]())
	must(t, call["Update"]())
	if keys := s.admin.Keys(t.Context(), "*").Val(); len(keys) != 1 {
		t.Errorf("Redis could evict one of %q and keep the other", keys)
	}
}

func TestRoundTripsOfEachMethod(t *testing.T) {
	r := startRelay(t, startRedis(t))
	store := open(t, urlOf(r.addr))
	for name, call := range methods(store) {
		must(t, call()) // connects, and loads the script
		want := 1
		if name == "Update" {
			want = 2
		}
		if got := r.count(func() { must(t, call()) }); got != want {
			t.Errorf("%s takes %d round trips, want %d", name, got, want)
		}
	}
	raced := r.count(func() {
		statetest.AtOnce(t, 50, func(int) (bool, error) {
			return true, store.Update(t.Context(), "bob", func(_ state.Exposure, ledger []byte) ([]byte, error) { return append(ledger, '.'), nil })
		})
	})
	if raced > 50*7 {
		t.Errorf("fifty updates at once take %d round trips", raced)
	}
}

func TestALostReplyIsNotRetried(t *testing.T) {
	r := startRelay(t, startRedis(t))
	store := open(t, urlOf(r.addr))
	spend := methods(store)["Spend"]
	must(t, spend())
	r.lose(1)
	if spend() == nil {
		t.Error("a lost reply is no error")
	}
	if left := statetest.SpendAll(t, store, "bot", 3); left != 1 {
		t.Errorf("two calls left %d of 3", left)
	}
}

func TestReplicasWithDifferentClocksRefillALimitOnce(t *testing.T) {
	s := startRedis(t)
	var ahead, behind statetest.Clock
	ahead.Advance(time.Hour)
	var stores []state.Store
	for _, clock := range []*statetest.Clock{&ahead, &behind} {
		store, err := state.OpenRedis(urlOf(s.addr), state.Options{Now: clock.Now})
		must(t, err)
		defer store.Close()
		stores = append(stores, store)
	}
	for i := range 6 {
		if _, wait, err := stores[i%2].Take(t.Context(), "ann", hourly); err != nil || (wait == 0) != (i < 3) {
			t.Errorf("call %d: wait %v, %v", i, wait, err)
		}
	}
}

func allFail(t *testing.T, store state.Store) {
	var calls []func() error
	for _, call := range methods(store) {
		calls = append(calls, call)
	}
	failed := statetest.AtOnce(t, len(calls), func(i int) (bool, error) {
		err := calls[i]()
		if err != nil && strings.Contains(err.Error(), password[:8]) {
			t.Errorf("the password is in %q", err)
		}
		return err != nil, nil
	})
	if failed != len(calls) {
		t.Errorf("%d of %d methods failed", failed, len(calls))
	}
}

func awaitService(t *testing.T, store state.Store) {
	eventually(t, "service returns", func() bool { return store.Ping(t.Context()) == nil })
}

func TestServiceReturnsByItself(t *testing.T) {
	s := startRedis(t)
	s.kill()
	store := open(t, urlOf(s.addr))
	for range 2 { // down at start, and later
		for range 20 {
			allFail(t, store)
		}
		s.start()
		awaitService(t, store)
		for _, call := range methods(store) {
			eventually(t, "each method works", func() bool { return call() == nil })
		}
		s.kill()
	}
}

func TestASilentRedisIsAnError(t *testing.T) {
	allFail(t, open(t, urlOf(listen(t).Addr().String())))
}

func TestARedisThatCannotKeepLedgersIsNotReady(t *testing.T) {
	for _, setting := range [][]any{
		{"CONFIG", "SET", "maxmemory", "1"},
		{"ACL", "SETUSER", "default", "-info"},
	} {
		s := startRedis(t)
		store := open(t, urlOf(s.addr))
		s.do(setting...)
		if store.Ping(t.Context()) == nil || write(t.Context(), store, "ledger") == nil {
			t.Errorf("it is in service after %v", setting)
		}
	}
}

func TestTheDocumentedACLIsEnough(t *testing.T) {
	doc, err := os.ReadFile("../../docs/replicas.md")
	must(t, err)
	var command []any
	for word := range strings.FieldsSeq(string(regexp.MustCompile(`ACL SETUSER .*`).Find(doc))) {
		command = append(command, strings.ReplaceAll(word, "PASSWORD", password))
	}
	s := startRedis(t)
	s.do(command...)
	store := open(t, "redis://masugata:"+password+"@"+s.addr+"/2")
	for _, call := range methods(store) {
		must(t, call())
	}
	must(t, store.Put(t.Context(), "key", nil, 0))
}

func TestARestartFromASnapshotRevivesNothing(t *testing.T) {
	s := startRedis(t)
	store := open(t, urlOf(s.addr))
	must(t, methods(store)["Expose"]())
	must(t, methods(store)["Spend"]())
	must(t, write(t.Context(), store, "unused"))
	s.do("SAVE")
	must(t, write(t.Context(), store, "used"))
	statetest.SpendAll(t, store, "bot", 3)
	s.kill()
	s.start()
	awaitService(t, store)

	fresh := open(t, urlOf(s.addr))
	if e, ledger := statetest.Read(t, fresh, "ann"); ledger != "" || len(e.Untrusted) != 1 {
		t.Errorf("the ledger is %q and the exposure %v; want only the exposure", ledger, e)
	}
	if spent := statetest.SpendAll(t, store, "bot", 3) + statetest.SpendAll(t, fresh, "bot", 3); spent != 0 {
		t.Errorf("%d calls of a used budget came back", spent)
	}
	must(t, write(t.Context(), store, "new"))
	if _, ledger := statetest.Read(t, fresh, "ann"); ledger != "new" {
		t.Errorf("a new ledger reads as %q", ledger)
	}
}

func TestAFailoverRevivesNothing(t *testing.T) {
	a, b := startRedis(t), startRedis(t)
	b.follow(a)
	r := startRelay(t, a)
	store := open(t, urlOf(r.addr))
	must(t, write(t.Context(), store, "unused"))
	eventually(t, "the ledger is copied", func() bool { return b.admin.DBSize(t.Context()).Val() == 1 })

	// A replica that takes writes has the primary's replication id, but not its latest ledger.
	b.do("CONFIG", "SET", "replica-read-only", "no")
	if write(t.Context(), open(t, urlOf(b.addr)), "forked") == nil {
		t.Error("a replica was used")
	}

	b.promote()
	must(t, write(t.Context(), store, "used")) // which b misses
	for _, step := range []struct{ primary, demoted *server }{{b, a}, {a, b}} {
		// The second time, a has kept its run id, and holds the old ledger that it wrote itself.
		step.primary.promote()
		step.demoted.follow(step.primary)
		r.target.Store(step.primary)
		awaitService(t, store)
		if _, ledger := statetest.Read(t, store, "ann"); ledger != "" {
			t.Errorf("the ledger %q came back", ledger)
		}
	}
}

func TestThePasswordStaysOutOfErrors(t *testing.T) {
	for _, url := range []string{
		"redis://:hunter%zz@127.0.0.1:1",
		"redis://:hunter/2@127.0.0.1:1",
		"redis://127.0.0.1:1/hunter@127.0.0.1:1",
		"redis://127.0.0.1:1#hunter@127.0.0.1:1",
		"redis://127.0.0.1:1?max_retries=3",
		"redis://:hunter@",
		"http://:hunter@127.0.0.1:1",
		"unix://:hunter@127.0.0.1/redis.sock",
	} {
		if _, err := state.OpenRedis(url, state.Options{}); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: %v", url, err)
		}
	}
	s := startRedis(t)
	allFail(t, open(t, "redis://:"+password+"-wrong@"+s.addr))

	// Without these commands, Redis quotes the first 128 bytes of their arguments.
	s.kill()
	s.command = append(s.command, "--requirepass", "", "--rename-command", "HELLO", "", "--rename-command", "AUTH", "")
	s.admin.Close()
	s.admin = redis.NewClient(&redis.Options{Addr: s.addr})
	s.start()
	allFail(t, open(t, "redis://:"+strings.Repeat(password, 10)+"@"+s.addr))
}

func TestOptionsTakeAStore(t *testing.T) {
	options := framework.Options{Store: redisstore.At(urlOf(startRedis(t).addr)), State: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	if _, err := fixture().Start(t.Context(), options); err == nil || !strings.Contains(err.Error(), "shared key") {
		t.Errorf("with no key: %v", err)
	}
	t.Setenv("SERVER_KEY", strings.Repeat("made-up.", 4))
	options.Config = filepath.Join(t.TempDir(), "config.toml")
	must(t, os.WriteFile(options.Config, []byte(`key = "env:SERVER_KEY"`), 0o600))

	var replies strings.Builder
	for range 6 { // replicas, which share the tool's 5 calls
		service, err := fixture().Start(t.Context(), options)
		must(t, err)
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_rarely","arguments":{"id":"a"}}}`
		must(t, service.ServeStdio(t.Context(), framework.User{Name: "ann"}, strings.NewReader(call), &replies))
		must(t, service.Close())
	}
	if strings.Count(replies.String(), "rate_limited") != 1 {
		t.Errorf("the replies:\n%s", &replies)
	}
}
