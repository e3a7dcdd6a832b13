package page

import (
	"errors"
	"net/http"

	"github.com/masugata-dev/masugata/internal/oauth"
)

// A notice tells the visitor what happened, and what to do next.
type notice struct {
	Status      int
	Title, Text string
}

func (n *notice) Error() string { return n.Title }

const toUnlock = "Use the tab that the server opened in your browser, or the link that it wrote to your terminal. " +
	"If you have neither, ask the assistant to repeat the call: the server then sends a new link, though after unanswered ones it waits a few minutes."

var (
	gone = &notice{http.StatusNotFound, "Nothing to decide here",
		"This account has no record of such a request. It may be for another account. If it was yours, it is old or was lost in a restart, and the audit log says whether it ran."}
	goodbye      = &notice{http.StatusOK, "You are signed out", "Your grants still hold, and your open requests still wait."}
	badForm      = &notice{http.StatusForbidden, "Nothing was decided", "The form is not one that this page gave you. Open the request again."}
	sessionEnded = &notice{http.StatusForbidden, "Nothing was decided", "Your sign-in has ended."}
	otherSite    = &notice{http.StatusForbidden, "Refused", "This request came from another site, or by another address than the server's own."}
	badMethod    = &notice{http.StatusMethodNotAllowed, "Refused", "This page is for a browser."}
	busy         = &notice{http.StatusTooManyRequests, "Too many sign-ins", "Reload this page in a few seconds."}
	unavailable  = &notice{http.StatusServiceUnavailable, "Something went wrong", "The server cannot reach its records. Try again shortly."}
	cutShort     = &notice{http.StatusServiceUnavailable, "Your answer may not have been taken", "The server cannot reach its records. Check how your requests stand, and try again shortly."}
	ungranted    = &notice{http.StatusServiceUnavailable, "Approved, with no grant", "The server could not write the grant to its audit log, so it revoked it. Tell whoever runs it."}
	unrecorded   = &notice{http.StatusServiceUnavailable, "Not approved", "The server cannot write its audit log, so it approves nothing more. A no still counts. Tell whoever runs it."}

	locked         = &notice{http.StatusForbidden, "The page is locked", "This address does not unlock it, as the assistant may know the address. " + toUnlock}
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
