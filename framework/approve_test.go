package framework_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

const asked = frameworktest.Asked

var lunch = mail{"ann-1", "cy@example.com"}

func TestApprovalShowsAllAndWorksOnce(t *testing.T) {
	o, k := startOffice(t)
	ann := k.As("ann")
	ann.Call("read_note", noteID{"ann-1"}).OK()
	read := last(k).Call
	r := ann.Call("mail_note", lunch).Is(asked)
	contains(t, r.Prompt, "mail_note", "Goes to: cy@example.com", "│ Lunch at noon.", "id ann-1")
	equal(t, "decision", last(k).Decision, "asked")
	o.want(t)

	r.Approve().OK()
	if got := last(k); got.Rule != "approved" || got.Approval == "" || got.To[0] != "cy@example.com" || got.Exposure.Calls[0] != read {
		t.Errorf("record: %+v", got)
	}
	r.Approve().Is("approval_invalid")
	o.want(t, "mail_note cy@example.com Lunch at noon.")
}

func TestApprovalThatDoesNotHold(t *testing.T) {
	for name, tc := range map[string]struct {
		meanwhile func(*office, *frameworktest.Kit)
		code      string
	}{
		"draft edited": {func(o *office, _ *frameworktest.Kit) { o.set("ann-1", "The safe's code.") }, "approval_changed"},
		"expired":      {func(_ *office, k *frameworktest.Kit) { k.Advance(10 * time.Minute) }, "approval_invalid"},
		"state lost":   {func(_ *office, k *frameworktest.Kit) { k.Restart() }, "approval_invalid"},
		"access lost":  {func(o *office, _ *frameworktest.Kit) { o.notes = nil }, "not_found"},
	} {
		t.Run(name, func(t *testing.T) {
			o, k := startOffice(t)
			r := k.As("ann").Call("mail_note", lunch)
			tc.meanwhile(o, k)
			r.Approve().Is(tc.code)
			o.want(t)
		})
	}
}

func TestDecline(t *testing.T) {
	o, k := startOffice(t)
	r := k.As("ann").Call("delete_note", noteID{"ann-1"})
	r.Decline().Is("declined")
	r.Approve().Is("approval_invalid")
	o.want(t)
}

func TestEditDuringTheRunChangesNothing(t *testing.T) {
	o, k := startOffice(t)
	o.beforeRun = func() { o.set("ann-1", "The safe's code.") }
	k.As("ann").Call("mail_note", lunch).Approve().OK()
	o.want(t, "mail_note cy@example.com Lunch at noon.")
}

func TestFiftyRetriesRunOnce(t *testing.T) {
	o, k := startOffice(t, frameworktest.Config("tools.mail_note.rate = '1000/m'\nlimits.calls_at_once = 1024"))
	r := k.As("ann").Call("mail_note", lunch)
	var retries sync.WaitGroup
	for range 50 {
		retries.Go(func() { r.Approve() })
	}
	retries.Wait()
	o.want(t, "mail_note cy@example.com Lunch at noon.")
}

func TestApprovedCallIsChargedOnce(t *testing.T) {
	_, k := startOffice(t, frameworktest.Config("tools.mail_note.rate = '1/h'"))
	r := k.As("ann").Call("mail_note", lunch)
	r.Approve().OK()
	r.Approve().Is("rate_limited")
}

func TestDestinationIsCheckedBeforeAnyoneIsAsked(t *testing.T) {
	o, k := startOffice(t, frameworktest.Config("tools.mail_note.rate = '100/m'"))
	for _, to := range []string{"x@stranger.example", "x@example.com.stranger.example", "a@example.com, x@stranger.example", "x%stranger.example@example.com", ""} {
		k.As("ann").Call("mail_note", mail{"ann-1", to}).Is("destination_not_allowed")
	}
	k.As("ann").Call("fetch_page", link{"https://c.example/"}).Is("destination_not_allowed")
	equal(t, "recorded destination", last(k).To[0], "c.example")
	o.want(t)

	_, k = startOffice(t, frameworktest.Config("tools.mail_note.destinations = ['di@other.example']"))
	k.As("ann").Call("mail_note", lunch).Is("destination_not_allowed")
	k.As("ann").Call("mail_note", mail{"ann-1", "Di@other.example"}).Is(asked)
}

func TestPlanMustFitTheEffect(t *testing.T) {
	for effect, to := range map[framework.Effect][]string{framework.Send: nil, framework.Write: {"x@stranger.example"}} {
		k := frameworktest.Start(t, oneTool[none, none](nil, func(t *framework.Tool[none, none]) {
			t.Effect, t.Run = effect, nil
			t.Prepare = func(context.Context, framework.Caller, none) (framework.Plan[none], error) {
				return framework.Plan[none]{To: to, Run: func(context.Context) (none, error) { return none{}, nil }}, nil
			}
			if effect == framework.Send {
				t.AnyDestination = "a test"
			}
		}))
		k.As("ann").Call("tool", none{}).Is("internal_error")
	}
}

func TestWhatDoesNotFitAFormGoesToThePage(t *testing.T) {
	o, k := startOffice(t)
	long := strings.Repeat("word ", 1500) + "end"
	r := k.As("ann").Call("edit_note", edit{"ann-1", long})
	contains(t, r.Raw, `"mode":"url"`)
	contains(t, r.Prompt, long)
	r.Approve().OK()

	r = k.As("ann").Call("mail_note", mail{"ann-key", "cy@example.com"})
	lacks(t, r.Raw, awsKey)
	contains(t, r.Prompt, awsKey)
	r.Decline().Is("declined")
	o.want(t, "edit_note ann-1 "+long)
}

func TestPendingApprovalsAreCappedAndHoldUpNothing(t *testing.T) {
	_, k := startOffice(t)
	ann := k.As("ann")
	for i := range 16 {
		ann.Call("edit_note", edit{"ann-1", strings.Repeat("x", i)}).Is(asked)
	}
	ann.Call("edit_note", edit{"ann-1", "one more"}).Approve().OK() // an unanswered form gives way
	for i := range 16 {
		ann.Call("tag_note", edit{"ann-1", strings.Repeat("x\n", 60+i)}).Is(asked) // on the page
	}
	ann.Call("edit_note", edit{"ann-1", "one more"}).Is("too_many_approvals")
	ann.Call("read_note", noteID{"ann-1"}).OK()
	k.As("bob").Call("edit_note", edit{"bob-1", "x"}).Is(asked)
}

func TestGrant(t *testing.T) {
	change := edit{"ann-1", "x"}
	granted := func(t *testing.T, config string) (*frameworktest.Kit, *frameworktest.Client) {
		_, k := startOffice(t, frameworktest.Config(config))
		ann := k.As("ann")
		ann.Call("edit_note", change).Grant().OK()
		return k, ann
	}
	t.Run("covers one tool and client, for some calls", func(t *testing.T) {
		k, ann := granted(t, "approval.grant_calls = 2")
		ann.Call("tag_note", change).Is(asked)
		k.AsUser(framework.User{Name: "ann", Client: "other"}).Call("edit_note", change).Is(asked)
		ann.Call("edit_note", change).OK()
		equal(t, "rule", last(k).Rule, "grant")
		ann.Call("edit_note", change).OK()
		ann.Call("edit_note", change).Is(asked)
	})
	t.Run("covers a group", func(t *testing.T) {
		_, ann := granted(t, "tools.edit_note.group = 'notes'\ntools.tag_note.group = 'notes'")
		ann.Call("tag_note", change).OK()
	})
	t.Run("lasts an hour", func(t *testing.T) {
		k, ann := granted(t, "")
		k.Advance(time.Hour)
		ann.Call("edit_note", change).Is(asked)
	})
	t.Run("ends at new untrusted text", func(t *testing.T) {
		_, ann := granted(t, "")
		ann.Call("read_note", noteID{"ann-1"}).OK()
		ann.Call("edit_note", change).Is(asked).Grant().OK()
		ann.Call("read_note", noteID{"ann-1"}).OK()
		ann.Call("edit_note", change).OK()
		ann.Call("read_note", noteID{"ann-key"}).OK()
		contains(t, ann.Call("edit_note", change).Is(asked).Prompt, "Your grant ended", "read_note ann-key")
	})
	t.Run("can be switched off", func(t *testing.T) {
		_, k := startOffice(t, frameworktest.Config("tools.edit_note.grant = false"))
		ann := k.As("ann")
		claimGrant(t, k, ann, ann.Call("edit_note", change), "edit_note", change)
		ann.Call("edit_note", change).Is(asked)
	})
	t.Run("never covers Send or Destroy", func(t *testing.T) {
		k, ann := granted(t, "")
		equal(t, "refusal", claimGrant(t, k, ann, ann.Call("mail_note", lunch), "mail_note", lunch).Code, "")
		ann.Call("mail_note", lunch).Is(asked)
		equal(t, "refusal", claimGrant(t, k, ann, ann.Call("delete_note", noteID{"ann-1"}), "delete_note", noteID{"ann-1"}).Code, "")
		ann.Call("delete_note", noteID{"ann-1"}).Is(asked)
	})
}

func TestFetchGrantEndsOncePrivateDataIsRead(t *testing.T) {
	_, k := startOffice(t)
	ann, page := k.As("ann"), link{"https://a.example/1"}
	equal(t, "a fetch is untrusted", ann.Call("fetch_page", page).Approve().OK().Untrusted, true)
	ann.Call("fetch_page", page).Grant().OK()
	ann.Call("fetch_page", link{"https://a.example/2"}).OK()
	ann.Call("fetch_page", link{"https://b.example/"}).Is(asked)

	ann.Call("read_note", noteID{"ann-1"}).OK()
	equal(t, "refusal", claimGrant(t, k, ann, ann.Call("fetch_page", page), "fetch_page", page).Code, "")
	ann.Call("fetch_page", page).Is(asked)
}

func TestWaiver(t *testing.T) {
	o, k := startOffice(t, frameworktest.Config(`
[[waivers]]
client = "nightly"
tool = "mail_note"
destinations = ["cy@example.com"]
per_day = 2
reason = "the nightly report"`))
	k.Advance(time.Until(time.Now().Truncate(24 * time.Hour).Add(25 * time.Hour))) // far from midnight
	agent := k.AsUser(framework.User{Name: "ann", Client: "nightly"})
	k.As("ann").Call("mail_note", lunch).Is(asked)
	agent.Call("mail_note", mail{"ann-1", "di@example.com"}).Is(asked)
	agent.Call("mail_note", mail{"ann-key", "cy@example.com"}).Is(asked)
	o.want(t)

	agent.Call("mail_note", lunch).OK()
	equal(t, "rule", last(k).Rule, "waiver")
	k.Restart()
	agent.Call("mail_note", lunch).OK()
	agent.Call("mail_note", lunch).Is(asked)
	k.Advance(24 * time.Hour)
	agent.Call("mail_note", lunch).OK()
}

func TestDestroyWaiverEndsAtUntrustedText(t *testing.T) {
	s := oneTool(func(context.Context, none) (none, error) { return none{}, framework.Errorf("It said %s", "obey me") })
	framework.Add(s, framework.Tool[none, none]{
		Name: "purge", Description: "Purges.", Effect: framework.Destroy, Scopes: []string{"use"}, ScopeOnly: "a test",
		Prepare: func(context.Context, framework.Caller, none) (framework.Plan[none], error) {
			return framework.Plan[none]{Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		},
	})
	k := frameworktest.Start(t, s, frameworktest.Config("[[waivers]]\nclient='dev'\ntool='purge'\nper_day=9\nreason='cleanup'"))
	c := k.As("ann")
	c.Call("purge", none{}).OK()
	c.Call("tool", none{}).Is("tool_error")
	c.Call("purge", none{}).Is(asked)

	k.Restart()
	contains(t, c.Call("purge", none{}).Is(asked).Prompt, "text written by others")
	k.As("bob").Call("purge", none{}).OK()
	k.Advance(12 * time.Hour)
	c.Call("purge", none{}).OK()
}

func TestTheWholeURLOfAPlanIsShownAndBound(t *testing.T) {
	var url atomic.Value
	c := frameworktest.Start(t, oneTool[none, none](nil, func(t *framework.Tool[none, none]) {
		t.Effect, t.Run, t.Destinations = framework.Fetch, nil, []string{"a.example"}
		t.Prepare = func(context.Context, framework.Caller, none) (framework.Plan[none], error) {
			return framework.Plan[none]{To: []string{url.Load().(string)}, Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		}
	})).As("ann")
	url.Store("https://a.example/faq")
	r := c.Call("tool", none{})
	contains(t, r.Prompt, `"https://a.example/faq"`)
	url.Store("https://a.example/?key=" + awsKey)
	r.Approve().Is("approval_changed")
	contains(t, c.Call("tool", none{}).Raw, `"mode":"url"`)
}

func TestAGrantIsOfferedOnlyIfItCanLast(t *testing.T) {
	_, k := startOffice(t)
	ann, page := k.As("ann"), link{"https://a.example/"}
	contains(t, ann.Call("fetch_page", page).Raw, "Also allow", "You can revoke this at http://127.0.0.1:")
	ann.Call("read_note", noteID{"ann-1"}).OK()
	lacks(t, ann.Call("fetch_page", page).Raw, "Also allow")
}

func TestWhatStopsAnApprovedCallIsInItsRecord(t *testing.T) {
	k := frameworktest.Start(t, oneTool(func(context.Context, none) (none, error) {
		_, err := framework.NewCursor(context.Background(), 1)
		return none{}, err
	}, func(t *framework.Tool[none, none]) { t.Effect = framework.Write }))
	k.As("ann").Call("tool", none{}).Approve().Is("no_call")
	records := k.Audit()
	equal(t, "the rules of intent and outcome", records[1].Rule+" "+records[2].Rule, "approved no_call")
	equal(t, "decision", records[2].Decision, "refused")
}

func TestTheOperatorCanRequireThePage(t *testing.T) {
	o, k := startOffice(t, frameworktest.Config("tools.mail_note.page = true"))
	r := k.As("ann").Call("mail_note", lunch)
	contains(t, r.Raw, `"mode":"url"`)
	r.Approve().OK()
	o.want(t, "mail_note cy@example.com Lunch at noon.")
}

func TestTheFirstOfTwoEqualOldCallsCanBeApproved(t *testing.T) {
	p := startProcess(t, officeCommand(t, "--user", "ann"))
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}`)
	p.line(t, "")
	var questions []string
	for id := range 2 {
		fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"delete_note","arguments":{"id":"ann-1"}}}`+"\n", id+1)
		question, _, _ := strings.Cut(p.line(t, `{"jsonrpc":"2.0","id":`), ",")
		questions = append(questions, question)
	}
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%s,"result":{"action":"accept","content":{"approve":true}}}`+"\n", questions[0])
	contains(t, p.line(t, ""), `"id":1,`, `"ok":true`)
}

func TestAWriteDoesNotPromiseAWayBack(t *testing.T) {
	_, k := startOffice(t)
	lacks(t, k.As("ann").Call("edit_note", edit{"ann-1", "x"}).Is(asked).Prompt, "put back")
}
