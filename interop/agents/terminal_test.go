//go:build terminal

package agents

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A terminal is a client in a tmux window of 80×24.
type terminal struct{ *rig }

func (r *rig) inTerminal() terminal {
	t := terminal{r}
	t.tmux("new-session", "-d", "-x", "80", "-y", "24", installed(r.T, r.client.program))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the screen:\n" + t.screen())
		}
		t.tmux("kill-server")
	})
	for _, d := range r.client.welcome {
		t.shows(d.text)
		t.press(d.keys...)
	}
	t.shows(r.client.ready)
	return t
}

func (t terminal) tmux(args ...string) string {
	t.Helper()
	out, err := t.command("tmux", slices.Concat([]string{"-u", "-f", os.DevNull, "-S", t.path("tmux")}, args)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

func (t terminal) screen() string { return t.tmux("capture-pane", "-p", "-J") }

// press pauses before each key, or a client would take them for pasted text.
func (t terminal) press(keys ...string) {
	for _, key := range keys {
		time.Sleep(700 * time.Millisecond)
		t.tmux("send-keys", key)
	}
}

// prompt has the model make these calls.
func (t terminal) prompt(script ...call) {
	t.model.will(script...)
	t.press("Go on.", "Enter")
}

// shows waits until all texts are on the screen at once, and logs it.
func (t terminal) shows(texts ...string) {
	t.Helper()
	var screen string
	t.eventually(fmt.Sprintf("%q", texts), func() bool {
		screen = t.screen()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
	t.Log("\n" + screen)
}

// holdEnter repeats the key as a keyboard does.
func (t terminal) holdEnter() {
	for range 60 {
		t.tmux("send-keys", "Enter")
		time.Sleep(30 * time.Millisecond)
	}
}

// approveForm checks that the form and its offer of a grant are on the screen, and says yes to the call.
func (t terminal) approveForm(tool string, form ...string) {
	t.Helper()
	offer := append(slices.Clip(form), "Also allow "+tool, "60 min or 50 changes, until new text by others")
	if t.client == claudeCode {
		t.shows(offer...)
		t.press("Space", "Down", "Down", "Enter")
		return
	}
	t.shows(append(form, "True", "False")...)
	t.press("Up", "Enter")
	t.shows(append(offer, "True", "False")...)
	t.press("Enter")
}

func TestInATerminalEachActionTakesOneDecision(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c *client) {
		r := newRig(t, c, "helpdesk", "").inTerminal()
		r.prompt(getTicket, setStatus, draftReply, sendReply, sendReply)
		if c.forms {
			r.approveForm("set_ticket_status", "set_ticket_status changes data: id TCK-1003, status closed")
		} else {
			r.nextTab().shows("TCK-1003", "closed").press("approved")
		}
		r.wantEndings("set_ticket_status", "approved")

		question := r.nextTab().shows(mail...)
		r.holdEnter()
		r.shows()
		question.press("declined")
		question = r.nextTab().shows(mail...).read()
		r.wantMails(0)
		question.press("approved")
		r.wantEndings("send_reply", "declined", "approved")
		r.wantMails(1)
	})
}

func TestInATerminalOnlyAYesApprovesAForm(t *testing.T) {
	forEach(t, formClients, func(t *testing.T, c *client) {
		r := newRig(t, c, "helpdesk", "").inTerminal()
		r.prompt(setStatus)
		r.shows("Approve this call")
		r.holdEnter()
		r.wantEndings("set_ticket_status", "declined")
		r.shows("Finished.")

		r.prompt(call{"helpdesk", "set_ticket_status", `{"id":"TCK-1002","status":"closed"}`})
		r.shows("TCK-1002", "Approve this call")
		r.press("Escape")
		r.wantEndings("set_ticket_status", "declined", "approval_unavailable")
	})
}

func TestInATerminalAFullFormIsWhole(t *testing.T) {
	wide, narrow := strings.Repeat("東京", 17)+"駅", strings.Repeat("abcdefghi ", 6)+"0123456789"
	const tabbed, markup = "1\t000", "**b** `c` [d](e) <f> vec![1] _g_ ~~h~~"
	forEach(t, formClients, func(t *testing.T, c *client) {
		r := newRig(t, c, "board", "").inTerminal()
		r.prompt(post(wide+"\n"+narrow), post(tabbed+"\n"+markup))
		r.approveForm("post", "post changes data", "Text of text:", "│ "+wide, "│ "+narrow)
		r.approveForm("post", "│ 1    000", "│ "+markup)
		r.wantEndings("post", "approved", "approved")
	})
}

func TestInATerminalWithNoBrowserASecondOneLeadsToThePage(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c *client) {
		overSSH := newRig(t, c, "helpdesk", "")
		overSSH.env = append(overSSH.env, "BROWSER=false")
		r := overSSH.inTerminal()
		r.prompt(getTicket, draftReply, sendReply, sendReply)
		r.eventually("the model to be told", func() bool { return r.model.heard(r.server+" approvals") > 0 })
		r.shows()

		r.tmux("new-window", r.server+" approvals > output 2>&1; cat")
		r.shows("helpdesk has 1 waiting", "ssh -N -L")
		if output, err := os.ReadFile(r.path("project/output")); err != nil || len(output) > 0 {
			t.Errorf("its streams got %q, %v", output, err)
		}
		index := r.open(regexp.MustCompile(`http://\S+`).FindString(r.screen()))
		id := index.find(`href="[^"]*/([A-Z2-7]{40,})"`)
		index.load(index.url.JoinPath(id).String(), nil).shows(mail...).press("approved")
		r.wantEndings("send_reply", "approved")
		r.wantMails(1)
	})
}
