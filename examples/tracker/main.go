// Command tracker lets a model work in an issue tracker, through its REST API
// and with each user's own token.
//
// This file says what the server offers. The handlers are in issues.go,
// changes.go, assign.go and export.go. The folder standin has a tracker to try it on.
package main

import (
	_ "time/tzdata" // the rule "timezone" needs a list of zones

	"github.com/masugata-dev/masugata/framework"
)

func main() { framework.Main(newServer()) }

func newServer() *framework.Server {
	var tracker Tracker
	s := framework.New("tracker", "1.0.0")
	s.Instructions = "The user's issues in their team's tracker."
	s.ScopeOnly = "each request carries the caller's own token, so the tracker decides what they may see and change"
	s.Open = tracker.open
	s.Flags.StringVar(&tracker.url, "api", "http://127.0.0.1:8091/api", "the `URL` of the tracker's API")

	framework.Add(s, framework.Tool[Listing, Page]{
		Name:        "list_issues",
		Description: "Lists the user's issues, oldest first. While the result has a next_cursor, there are more.",
		Effect:      framework.Read,
		Scopes:      []string{"issues:read"},
		Run:         tracker.listIssues,
	})
	framework.Add(s, framework.Tool[IssueRef, Details]{
		Name:        "get_issue",
		Description: "Returns one issue, with its text.",
		Effect:      framework.Read,
		Scopes:      []string{"issues:read"},
		Run:         tracker.getIssue,
	})
	framework.Add(s, framework.Tool[NewIssue, IssueRef]{
		Name:        "create_issue",
		Description: "Files a new issue, and returns its number.",
		Effect:      framework.Write,
		Additive:    true,
		Scopes:      []string{"issues:write"},
		Prepare:     tracker.createIssue,
	})
	framework.Add(s, framework.Tool[StatusChange, IssueRef]{
		Name:         "set_status",
		Description:  "Sets an issue's status.",
		Effect:       framework.Write,
		Idempotent:   true,
		LastingGrant: "a status shows an issue to nobody new, and can be set back",
		Scopes:       []string{"issues:write"},
		Prepare:      tracker.setStatus,
	})
	framework.Add(s, framework.Tool[Assignment, Assigned]{
		Name:        "assign_issue",
		Description: "Assigns an issue to a person, who can then read it. If several people match, the user is asked which.",
		Effect:      framework.Write, // with no LastingGrant, as it changes who can see the issue
		Idempotent:  true,
		Scopes:      []string{"issues:write"},
		Asks:        framework.Questions{whichPerson},
		Prepare:     tracker.assignIssue,
	})
	framework.AddDownload(s, framework.Download[Export]{
		Name:        "export_issues",
		Description: "Gives the user a link to a CSV file of their issues.",
		FileName:    "issues.csv",
		Scopes:      []string{"issues:read"},
		Run:         tracker.exportIssues,
	})

	framework.AddResource(s, framework.Resource[IssueRef, Details]{
		Name:        "issue",
		URI:         "tracker://issues/{number}",
		Description: "One issue, with its text.",
		Scopes:      []string{"issues:read"},
		Run:         tracker.getIssue,
		Complete:    &framework.Completion{Run: tracker.completeNumber},
	})
	return s
}
