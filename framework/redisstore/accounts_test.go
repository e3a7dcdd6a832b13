package redisstore_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/account/accounttest"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/vault"
)

func TestReplicasRefreshOnce(t *testing.T) {
	s, issuer := startRedis(t), accounttest.Start(t)
	doc, err := os.ReadFile("../../docs/replicas.md")
	must(t, err)
	var documentedACL []any
	for word := range strings.FieldsSeq(string(regexp.MustCompile(`ACL SETUSER .*`).Find(doc))) {
		documentedACL = append(documentedACL, strings.ReplaceAll(word, "PASSWORD", password))
	}
	s.do(documentedACL...)

	now := time.Now()
	var replicas [2]*account.Keeper
	for i := range replicas {
		shelf := open(t, "redis://masugata:"+password+"@"+s.addr).(vault.Shelf)
		replicas[i] = account.NewKeeper(shelf, []byte("the key that replicas share"), func() time.Time { return now })
		replicas[i].Add("tracker", config.Account{Issuer: issuer.URL, ClientID: "desk"}, accounttest.Secret)
	}
	ann := &identity.Caller{Subject: "ann"}
	address, sealed, err := replicas[0].Begin(t.Context(), ann.Key(), "tracker", "https://mcp.example/back", "")
	must(t, err)
	must(t, replicas[1].Finish(t.Context(), ann.Key(), "tracker", sealed, issuer.Consent(address), func() error { return nil }))

	now = now.Add(time.Hour)
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			if token, err := replicas[i%2].Token(t.Context(), ann, "tracker"); !issuer.Live(token) {
				t.Errorf("got %q, %v", token, err)
			}
		})
	}
	calls.Wait()
	if got := issuer.Requests(); len(got) != 2 {
		t.Errorf("the issuer got %v, want a code and one refresh", got)
	}
	keys := s.admin.Keys(t.Context(), "*").Val()
	if len(keys) != 1 || s.admin.TTL(t.Context(), keys[0]).Val() <= 0 {
		t.Errorf("Redis has %q, want one key that expires", keys)
	}
}

func TestALapsedLockDoesNotReleaseTheNext(t *testing.T) {
	shelf := open(t, urlOf(startRedis(t).addr)).(vault.Shelf)
	take := func(lease time.Duration) (unlock func()) {
		unlock, err := shelf.TryLock(t.Context(), "key", lease)
		must(t, err)
		return unlock
	}
	lapsed := take(10 * time.Millisecond)
	eventually(t, "the lease ends", func() bool { return take(time.Minute) != nil })
	lapsed()
	if take(time.Minute) != nil {
		t.Error("two hold the lock")
	}
}

func TestAServerWithRedisReadsItsTokensThere(t *testing.T) {
	const key = "a made-up key that the replicas share"
	t.Setenv("SHARED_KEY", key)
	s, issuer := startRedis(t), accounttest.Start(t)
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(backend.Close)
	api, err := guard.Backend(backend.URL, guard.BackendOptions{Account: "tracker"})
	must(t, err)
	server := framework.New("desk", "1.0.0")
	framework.Add(server, framework.Tool[struct{}, struct{}]{
		Name: "ping", Description: "Pings the tracker.", Effect: framework.Read, Scopes: []string{"issues"}, ScopeOnly: "the tracker decides",
		Run: func(ctx context.Context, _ framework.Caller, _ struct{}) (struct{}, error) {
			return guard.JSON[struct{}](ctx, api, http.MethodGet, "/", nil)
		},
	})
	kit := frameworktest.Start(t, server, frameworktest.Config(fmt.Sprintf(
		"store = %q\nkey = 'env:SHARED_KEY'\n[accounts.tracker]\nissuer = %q\nclient_id = 'desk'", urlOf(s.addr), issuer.URL)))
	kit.As("ann").Call("ping", "{}").Is("account_not_linked")

	replica := account.NewKeeper(open(t, urlOf(s.addr)).(vault.Shelf), []byte(key), time.Now)
	replica.Add("tracker", config.Account{Issuer: issuer.URL, ClientID: "desk"}, accounttest.Secret)
	ann := identity.Visitor{Issuer: strings.TrimSuffix(kit.URL, "/mcp") + "/dev", Subject: "ann"}
	address, sealed, err := replica.Begin(t.Context(), ann.Key(), "tracker", "https://mcp.example/back", "")
	must(t, err)
	must(t, replica.Finish(t.Context(), ann.Key(), "tracker", sealed, issuer.Consent(address), func() error { return nil }))
	kit.As("ann").Call("ping", "{}").OK()
}
