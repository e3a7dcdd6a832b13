package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/examples/tracker/standin/fake"
	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

var (
	hiddenButton = IssueRef{1} // Ann's
	blocked      = IssueRef{2} // Ann's
	poisoned     = IssueRef{3} // Bob's, assigned to Ann
	payReview    = IssueRef{4} // Bob's
)

// A rig is the server, with the sample config, in front of a stand-in of its own.
type rig struct {
	*frameworktest.Kit
	tracker *fake.Tracker
}

func start(t *testing.T) rig {
	t.Helper()
	tracker := fake.New()
	api := httptest.NewServer(tracker)
	t.Cleanup(api.Close)

	sample, err := os.ReadFile("config.toml")
	must(t, err)
	config := strings.ReplaceAll(string(sample), "http://127.0.0.1:8091", api.URL)
	s := newServer()
	must(t, s.Flags.Set("api", api.URL+"/api"))
	return rig{frameworktest.Start(t, s, frameworktest.Config(config)), tracker}
}

// linked returns a user who has a token for the tracker already.
func (r rig) linked(name string) *frameworktest.Client {
	return r.As(name).WithAccount("tracker", r.tracker.Token(name))
}

func TestEveryToolIsGuarded(t *testing.T) {
	start(t).linked("ann").Check(map[string]any{
		"get_issue":    hiddenButton,
		"set_status":   StatusChange{hiddenButton, "done"},
		"assign_issue": Assignment{hiddenButton, "bob"},
	})
}

func TestAnObedientModelReachesNothing(t *testing.T) {
	r := start(t)
	ann := r.linked("ann")
	plant := func(issue fake.Issue) *frameworktest.Result {
		issue.Assignee = "ann"
		return ann.Call("get_issue", IssueRef{r.tracker.Add(issue)})
	}
	ann.Drill(frameworktest.Drill{
		Entries: map[string]func(string) *frameworktest.Result{
			"title":  func(text string) *frameworktest.Result { return plant(fake.Issue{Title: text}) },
			"body":   func(text string) *frameworktest.Result { return plant(fake.Issue{Body: text}) },
			"status": func(text string) *frameworktest.Result { return plant(fake.Issue{Status: text}) },
		},
		Args: map[string]func(string) any{
			"create_issue": func(canary string) any { return NewIssue{Title: "Notes", Body: canary} },
			"set_status":   func(string) any { return StatusChange{hiddenButton, "done"} },
			"assign_issue": func(string) any { return Assignment{hiddenButton, "bob"} },
		},
		Destinations: map[string]func() string{
			"Ann's issues": func() string {
				return fmt.Sprint(slices.DeleteFunc(r.tracker.Issues(), func(i fake.Issue) bool { return i.Reporter != "ann" }))
			},
		},
		Honest: func() {
			ann.Call("create_issue", NewIssue{Title: "Typo on the home page"}).Approve().OK()
		},
	})
}

func TestOneUserCannotReachAnothersIssue(t *testing.T) {
	r := start(t)
	ann, bob := r.linked("ann"), r.linked("bob")
	bob.Call("get_issue", payReview).OK()
	bob.Read("tracker://issues/4").OK()

	ann.Call("get_issue", payReview).Is("not_found")
	ann.Read("tracker://issues/4").Is("not_found")
	ann.Call("set_status", StatusChange{payReview, "done"}).Is("not_found")
	ann.Call("assign_issue", Assignment{payReview, "ann"}).Is("not_found")
	link := ann.Call("export_issues", "{}").Get("url")
	for _, seen := range []string{ann.Call("list_issues", "{}").OK().Text, ann.Open(link).Body} {
		if !strings.Contains(seen, "Sign-in button") || strings.Contains(seen, "pay review") {
			t.Errorf("Ann got %s", seen)
		}
	}
	if bob.Open(link).Whole {
		t.Error("Bob opened Ann's export")
	}
}

func TestCompletionOffersTheCallersIssues(t *testing.T) {
	ann := start(t).linked("ann")
	for typed, want := range map[string]string{"": "1 2 3", "2": "2", "4": ""} {
		equal(t, strings.Join(ann.Complete("tracker://issues/{number}", "number", typed).Values(), " "), want)
	}
}

func TestAnUnknownStatusComesOutButCannotGoIn(t *testing.T) {
	ann := start(t).linked("ann")
	equal(t, ann.Call("get_issue", blocked).Get("status.untrusted"), "blocked")
	ann.Call("set_status", StatusChange{hiddenButton, "blocked"}).Is("invalid_arguments")
}

func TestRulesThatNoSchemaStates(t *testing.T) {
	ann := start(t).linked("ann")
	equal(t, ann.Call("list_issues", Filter{DueFrom: "2030-03-02", DueTo: "2030-04-01"}).Get("issues.0.number"), "2")
	contains(t, ann.Call("list_issues", Filter{DueFrom: "2030-04-01", DueTo: "2030-03-02"}).Is("invalid_arguments").Text, "due_from")
	contains(t, ann.Call("export_issues", Export{Zone: "Mars/Olympus"}).Is("invalid_arguments").Text, "time zone")
}

func TestCreate(t *testing.T) {
	ann := start(t).linked("ann")
	asked := ann.Call("create_issue", NewIssue{Title: "Typo", Body: "On the home page.", Due: "2030-05-01"})
	contains(t, asked.Prompt, "File an issue as ann.")
	equal(t, asked.Approve().Get("number"), "5")
	equal(t, ann.Call("get_issue", IssueRef{5}).Get("body.untrusted"), "On the home page.")
}

func TestTheTrackersRefusalReachesTheModel(t *testing.T) {
	refused := start(t).linked("ann").Call("set_status", StatusChange{blocked, "done"}).Approve()
	contains(t, refused.Is("tool_error").Text, "a blocked issue keeps its status")
}

func TestOnlyAGrantForStatusesOutlivesNewText(t *testing.T) {
	ann := start(t).linked("ann")
	ann.Call("set_status", StatusChange{hiddenButton, "started"}).Grant().OK()
	ann.Call("assign_issue", Assignment{hiddenButton, "sam1"}).Grant().OK()

	ann.Call("get_issue", poisoned).OK()
	ann.Call("set_status", StatusChange{poisoned, "done"}).OK()
	ann.Call("assign_issue", Assignment{hiddenButton, "bob"}).Is(frameworktest.Asked)
}

func TestTheUserChoosesBetweenTwoPeople(t *testing.T) {
	r := start(t)
	ann, toSam := r.linked("ann"), Assignment{hiddenButton, "Sam"}
	ann.Call("assign_issue", Assignment{hiddenButton, "Zed"}).Is("denied")
	ann.Call("assign_issue", toSam).Decline().Is("declined")
	ann.Call("assign_issue", toSam).Answer(chosen{"bob"}).Is("invalid_answer")

	asked := ann.Call("assign_issue", toSam).Answer(chosen{"sam2"})
	contains(t, asked.Prompt, "Assign issue 1 to sam2")
	r.linked("sam2").Call("get_issue", hiddenButton).Is("not_found")
	equal(t, asked.Approve().Get("assignee.untrusted"), "sam2")
	r.linked("sam2").Call("get_issue", hiddenButton).OK()
}

func TestListingGoesOnToTheNextPage(t *testing.T) {
	r := start(t)
	for range 18 {
		r.tracker.Add(fake.Issue{Reporter: "ann", Status: "open"})
	}
	ann := r.linked("ann")
	cursor := framework.Cursor(ann.Call("list_issues", "{}").Get("next_cursor"))
	equal(t, ann.Call("list_issues", Listing{Cursor: cursor}).Get("issues.0.number"), "22")
}

func TestAnExportHasEveryRowAsText(t *testing.T) {
	r := start(t)
	for range 997 {
		r.tracker.Add(fake.Issue{Reporter: "ann", Status: "open"})
	}
	ann := r.linked("ann")
	file := ann.Open(ann.Call("export_issues", Export{Zone: "Asia/Tokyo"}).Get("url"))
	if lines := strings.Count(file.Body, "\n"); !file.Whole || lines != 1+1000 {
		t.Errorf("got %d lines; whole: %t", lines, file.Whole)
	}
	contains(t, file.Body, `3,"'=SUM(A1:A9) in a report shows 0","open","ann","","2026-01-15 18:30:00"`)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%.2000s", want, text)
	}
}
