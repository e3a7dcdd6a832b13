package redisstore_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/masugata-dev/masugata/internal/state/statetest"
)

func TestTwoReplicas(t *testing.T) {
	network := startRelay(t, startRedis(t))
	s := startSite(t, network.addr)
	s.awaitReady(true)

	t.Run("share a limit", func(t *testing.T) {
		ann := s.user("ann")
		for i := range 5 {
			want(t, "done", ann.call(i, "read_rarely", "n1"))
		}
		want(t, "rate_limited", ann.call(0, "read_rarely", "n1"))
		want(t, "rate_limited", ann.call(1, "read_rarely", "n1"))
		want(t, "done", s.user("bob").call(1, "read_rarely", "n1"))
	})

	t.Run("share grants and exposure", func(t *testing.T) {
		cy := s.user("cy")
		want(t, "done", cy.approve(0, "n2", want(t, "asked", cy.call(0, "close_note", "n2")), true))
		want(t, "done", cy.call(1, "close_note", "n3"))
		want(t, "done", cy.call(0, "read_note", "n4"))
		if asked := want(t, "asked", cy.call(1, "close_note", "n5")); !strings.Contains(asked.body, "Your grant ended") {
			t.Errorf("the prompt does not say why it asks: %s", asked.body)
		}
	})

	t.Run("finish each other's approvals, once", func(t *testing.T) {
		di := s.user("di")
		asked := want(t, "asked", di.call(0, "close_note", "n6"))
		want(t, "done", di.approve(1, "n6", asked, false))
		want(t, "approval_invalid", di.approve(0, "n6", asked, false))

		before := len(s.ran())
		asked = want(t, "asked", di.call(0, "close_note", "n7"))
		done := statetest.AtOnce(t, 50, func(i int) (bool, error) { return di.approve(i, "n7", asked, false).outcome() == "done", nil })
		if ran := s.ran()[before:]; done != 1 || !slices.Equal(ran, []string{"n7"}) {
			t.Errorf("of fifty retries %d succeeded, and these ran: %q", done, ran)
		}
	})

	t.Run("release a held call when the person approves on the other's page", func(t *testing.T) {
		flo := s.user("flo")
		flo.capabilities = "{}"
		held := make(chan reply, 1)
		go func() { held <- flo.call(0, "close_note", "on-the-page") }()

		front := &balancer{site: s}
		visit, index := front.browser(), "https://"+publicHost+"/approvals/"
		signIn, _ := visit(index, nil)
		visit(signIn, url.Values{"user": {"flo"}})
		var link []string
		eventually(t, "the question is listed", func() bool {
			_, page := visit(index, nil)
			link = regexp.MustCompile(`/approvals/([A-Z2-7]{40})`).FindStringSubmatch(page)
			return link != nil
		})
		front.last = 1 // so replica 0 shows the form, and replica 1 takes it
		question, page := visit(index+link[1], nil)
		if slices.Contains(s.ran(), "on-the-page") {
			t.Error("it ran unapproved")
		}
		token := regexp.MustCompile(`name="token" value="([^"]+)"`).FindStringSubmatch(page)[1:]
		visit(question, url.Values{"choice": {"approved"}, "token": token})
		want(t, "done", <-held)
		for replica := range 2 {
			front.last = replica
			_, page = visit(question, url.Values{"choice": {"declined"}, "token": token})
			if !strings.Contains(page, "Your no came too late") || !strings.Contains(page, "The call has run") {
				t.Errorf("after a late no, replica %d says: %s", replica, page)
			}
		}
		want(t, "asked", s.user("flo").call(1, "close_note", "on-the-page"))
	})

	t.Run("withdraw on one what was approved on the other", func(t *testing.T) {
		ida := s.user("ida")
		ida.capabilities = `{"elicitation":{"url":{}}}`
		asked := want(t, "asked", ida.call(0, "close_note", "withdrawn"))

		front := &balancer{site: s}
		visit := front.browser()
		signIn, _ := visit(regexp.MustCompile(`https://localhost/approvals/\w+`).FindString(asked.body), nil)
		question, page := visit(signIn, url.Values{"user": {"ida"}})
		token := regexp.MustCompile(`name="token" value="([^"]+)"`).FindStringSubmatch(page)[1:]
		for replica, choice := range []string{"approved", "declined"} {
			front.last = replica
			_, page = visit(question, url.Values{"choice": {choice}, "token": token})
		}
		want(t, "declined", ida.approve(0, "withdrawn", asked, false))
		if !strings.Contains(page, "<h1>Withdrawn") || slices.Contains(s.ran(), "withdrawn") {
			t.Errorf("%q ran, and the page says: %s", s.ran(), page)
		}
	})

	t.Run("open each other's links", func(t *testing.T) {
		made := want(t, "done", s.user("hal").call(0, "export_note", "n8"))
		link := regexp.MustCompile(`https://[^"\\]+`).FindString(made.body)
		front := &balancer{site: s}
		visit := front.browser()
		signIn, _ := visit(link, nil)
		_, first := visit(signIn, url.Values{"user": {"hal"}})
		_, second := visit(link, nil) // from the other replica
		if first != second || !strings.Contains(first, `"hal","n8"`) {
			t.Errorf("the replicas sent %q and %q", first, second)
		}
	})

	t.Run("do not share sessions from before 2026", func(t *testing.T) {
		gus := s.user("gus")
		res, err := http.DefaultClient.Do(gus.request(0, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":
			{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"app","version":"1"}}}`))
		must(t, err)
		res.Body.Close()
		for replica, status := range []int{http.StatusOK, http.StatusNotFound} {
			req := gus.request(replica, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
			req.Header.Set("Mcp-Session-Id", res.Header.Get("Mcp-Session-Id"))
			got, err := http.DefaultClient.Do(req)
			must(t, err)
			if got.Body.Close(); got.StatusCode != status {
				t.Errorf("replica %d answers %s", replica, got.Status)
			}
		}
	})

	t.Run("make few round trips", func(t *testing.T) {
		ed := s.user("ed")
		var asked reply
		for _, step := range []struct {
			what string
			most int
			call func()
		}{
			{"a call refused for its arguments", 1, func() { want(t, "invalid_arguments", ed.call(0, "read_note", "no id")) }},
			{"a Read call", 3, func() { want(t, "done", ed.call(0, "read_note", "n8")) }},
			{"asking", 5, func() { asked = want(t, "asked", ed.call(0, "close_note", "n8")) }},
			{"the approved call", 11, func() { want(t, "done", ed.approve(0, "n8", asked, true)) }},
			{"a granted call", 7, func() { want(t, "done", ed.call(0, "close_note", "n9")) }},
		} {
			trips := network.count(step.call)
			if t.Log(step.what, "takes", trips); trips > step.most {
				t.Errorf("that is more than %d", step.most)
			}
		}
	})

	t.Run("say so if Redis fails after the action", func(t *testing.T) {
		hal := s.user("hal")
		asked := want(t, "asked", hal.call(0, "close_note", "n10"))
		last := network.count(func() { want(t, "done", hal.approve(0, "n10", asked, false)) })
		asked = want(t, "asked", hal.call(0, "close_note", "n11"))
		network.lose(int32(last))
		got := want(t, "unavailable", hal.approve(0, "n11", asked, false))
		if !strings.Contains(got.body, "may have happened") || !slices.Contains(s.ran(), "n11") {
			t.Errorf("%q ran, and the reply is %s", s.ran(), got.body)
		}
	})
}

func TestKillingRedisUnderLoad(t *testing.T) {
	redis := startRedis(t)
	s := startSite(t, redis.addr)
	s.awaitReady(true)

	// The snapshot holds an approval that is then used, and a grant that is then ended.
	ann, bob := s.user("ann"), s.user("bob")
	used := want(t, "asked", ann.call(0, "close_note", "yes-ann"))
	want(t, "done", bob.approve(0, "yes-bob", want(t, "asked", bob.call(0, "close_note", "yes-bob")), true))
	redis.do("SAVE")
	want(t, "done", ann.approve(1, "yes-ann", used, false))
	want(t, "done", bob.call(1, "read_note", "n1"))

	var (
		done, refused atomic.Int32
		stop          atomic.Bool
		load          sync.WaitGroup
	)
	halt := func() {
		stop.Store(true)
		load.Wait()
	}
	defer halt()
	check := func(r reply, expected ...string) reply {
		switch outcome := r.outcome(); {
		case outcome == "unavailable" && (r.Meta.Refusal.Wait > 0 || strings.Contains(r.body, "may have happened")):
			refused.Add(1)
		case !slices.Contains(expected, outcome):
			t.Errorf("want one of %q, got %s", expected, r.body)
			stop.Store(true)
		}
		return r
	}
	for worker := range 6 {
		u := s.user(fmt.Sprint("worker", worker))
		load.Go(func() {
			for i := 0; !stop.Load(); i++ {
				check(u.call(i, "read_note", "n1"), "done")
				check(u.call(i, "close_note", "never-approved"), "asked")
				id := fmt.Sprintf("yes-%d-%d", worker, i)
				asked := check(u.call(i, "close_note", id), "asked")
				for retry := 0; retry < 2 && asked.State != ""; retry++ {
					if check(u.approve(i+retry+1, id, asked, false), "done", "approval_invalid").outcome() == "done" {
						done.Add(1)
					}
				}
			}
		})
	}
	await := func(what string, n *atomic.Int32) {
		enough := n.Load() + 30
		eventually(t, what, func() bool { return n.Load() >= enough || stop.Load() })
	}

	await("calls run", &done)
	redis.kill()
	await("calls are refused", &refused)
	for replica := range 2 {
		for _, r := range []reply{bob.call(replica, "read_note", "n1"), bob.call(replica, "close_note", "while-down")} {
			if want(t, "unavailable", r).Meta.Refusal.Wait == 0 {
				t.Errorf("not retryable: %s", r.body)
			}
		}
	}
	s.awaitReady(false)
	redis.start()
	s.awaitReady(true)
	await("calls run again", &done)
	halt()

	want(t, "approval_invalid", ann.approve(0, "yes-ann", used, false))
	want(t, "asked", bob.call(1, "close_note", "by-the-old-grant"))
	ran := map[string]bool{}
	for _, id := range s.ran() {
		if ran[id] || !strings.HasPrefix(id, "yes-") {
			t.Errorf("%s ran twice, or unapproved", id)
		}
		ran[id] = true
	}
	if len(ran) < int(done.Load()) {
		t.Errorf("%d calls succeeded, but %d ran", done.Load(), len(ran))
	}
	if log := s.read("log"); strings.Contains(log, password) || strings.Contains(log, "connection pool") || strings.Contains(log, "DATA RACE") {
		t.Errorf("the log holds the password, a line from go-redis, or a race:\n%.2000s", log)
	}
}
