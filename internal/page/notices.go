package page

import (
	"errors"
	"net/http"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/oauth"
)

// A notice tells the visitor what happened, and what to do next.
type notice struct {
	Status      int
	Title, Text string
}

func (n *notice) Error() string { return n.Title }

const (
	ifStopped = "If the assistant has stopped waiting, ask it to repeat the call unchanged."
	toUnlock  = "Use the tab that the server opened in your browser, or the link that it wrote to your terminal. " +
		"If you have neither, ask the assistant to repeat the call: the server then sends a new link, though after unanswered ones it waits a few minutes."
)

// done has a notice for each choice of a form.
var done = map[string]*notice{
	string(approval.Approve):         {http.StatusOK, "Approved", "The call may run, once. " + ifStopped},
	string(approval.ApproveAndGrant): {http.StatusOK, "Approved, with a grant", "You can revoke the grant here at any time. " + ifStopped},
	string(approval.Decline):         {http.StatusOK, "Declined", "The call will not run."},
	revoked:                          {http.StatusOK, "Revoked", "The grant has ended. Such calls will need your approval again."},
}

var (
	gone        = &notice{http.StatusNotFound, "Nothing to decide here", "This was already decided, has expired, or is for another account."}
	badForm     = &notice{http.StatusForbidden, "Nothing was decided", "The form is not one that this page gave you. Open the request again."}
	signedOut   = &notice{http.StatusForbidden, "Nothing was decided", "Your sign-in has ended. Open the request again."}
	otherSite   = &notice{http.StatusForbidden, "Refused", "This request came from another site, or by another address than the server's own."}
	badMethod   = &notice{http.StatusMethodNotAllowed, "Refused", "This page is for a browser."}
	busy        = &notice{http.StatusTooManyRequests, "Too many sign-ins", "Reload this page in a few seconds."}
	unavailable = &notice{http.StatusServiceUnavailable, "Something went wrong", "The server cannot reach its records. Try again shortly."}
	unrecorded  = &notice{http.StatusServiceUnavailable, "Not approved", "The server cannot write its audit log, so it approves nothing. Tell whoever runs it."}

	locked         = &notice{http.StatusForbidden, "This address does not unlock the page", "The assistant may know it, so it cannot be used to approve. " + toUnlock}
	linkSent       = &notice{http.StatusOK, "Go on in the new tab", "The server has opened one for you, or written a link to your terminal."}
	oneLinkAMinute = &notice{http.StatusTooManyRequests, "No new tab was opened", "Use the last one. Or wait a minute, and enter this address yourself."}
	noCourier      = &notice{http.StatusServiceUnavailable, "The server cannot open a browser", "Stopping the server also ends its grants."}
	spent          = &notice{http.StatusForbidden, "This link was used, or has expired", toUnlock}
	otherUser      = &notice{http.StatusForbidden, "This browser is not running as you",
		"The link works only for the user who runs the server. To get one in the terminal that any browser can use, start the server with BROWSER=false."}
)

// signInFailed takes an error from [oauth.Login.Finish], which is safe to show.
func signInFailed(err error) *notice {
	status := http.StatusForbidden
	if errors.Is(err, oauth.ErrUnavailable) {
		status = http.StatusServiceUnavailable
	}
	return &notice{status, "You are not signed in", "Sign-in failed: " + err.Error() + "."}
}
