package page

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// An account's own page is at accountPrefix and its name, and a post there
// removes it. The two steps of linking it add a suffix.
const (
	accountPrefix  = pipeline.AccountPage
	beginSuffix    = ".begin"
	callbackSuffix = ".callback"
)

// The audit log's rules.
const linked, unlinked = "linked", "unlinked"

var (
	noAccount  = &notice{http.StatusNotFound, "No such account", "This server links no account of that name."}
	notBegun   = &notice{http.StatusForbidden, "Not linked", "This link has expired, or was begun by someone else or in another browser. Begin it again."}
	notLinked  = &notice{http.StatusBadGateway, "Not linked", "The account's service did not allow it, or the server could not complete it. The server's log has the cause."}
	notRevoked = &notice{http.StatusOK, "Removed here only", "The server has deleted its token, but the account's service did not confirm revoking it. Revoke it there too."}
)

type accountView struct {
	account.Standing
	When                    string // it was linked; "" if it is not
	Path                    string
	BeginToken, RemoveToken string
}

// serveAccount answers for the path home + id, where id starts with accountPrefix.
func (v *visit) serveAccount(w http.ResponseWriter, r *http.Request, id string) (decided bool, err error) {
	rest := strings.TrimPrefix(id, accountPrefix)
	name, _, _ := strings.Cut(rest, ".")
	switch step := r.Method + strings.TrimPrefix(rest, name); step {
	case http.MethodGet:
		return false, v.showAccount(w, r, name)
	case http.MethodGet + beginSuffix:
		return false, v.beginLink(w, r, name)
	case http.MethodGet + callbackSuffix:
		err = v.finishLink(w, r, name)
	case http.MethodPost:
		err = v.unlink(r, name)
	default:
		err = noAccount
	}
	if err == nil {
		http.Redirect(w, r, v.home+accountPrefix+name, http.StatusSeeOther)
	}
	return err == nil, err
}

// accounts returns the visitor's accounts, for the index.
func (v *visit) accounts(ctx context.Context) ([]accountView, error) {
	if v.Accounts == nil {
		return nil, nil
	}
	standings, err := v.Accounts.List(ctx, v.who.Key())
	views := make([]accountView, len(standings))
	for i, s := range standings {
		id := accountPrefix + s.Name
		views[i] = accountView{Standing: s, Path: v.home + id, BeginToken: v.formToken(id + beginSuffix), RemoveToken: v.formToken(id)}
		if !s.Linked.IsZero() {
			views[i].When = v.ago(s.Linked)
		}
	}
	return views, err
}

func (v *visit) showAccount(w http.ResponseWriter, r *http.Request, name string) error {
	all, err := v.accounts(r.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(a accountView) bool { return a.Name == name && !a.Exchange })
	if i < 0 {
		return noAccount
	}
	shown := v.view()
	shown.Account = &all[i]
	v.render(w, shown)
	return nil
}

// beginLink sends the visitor to the account's issuer. It is a link and not a
// form, since our own policy stops a form from being redirected there.
func (v *visit) beginLink(w http.ResponseWriter, r *http.Request, name string) error {
	id := accountPrefix + name
	if _, err := v.openToken(r.URL.Query().Get("token"), id+beginSuffix); err != nil {
		return err
	}
	origin := v.origin
	if origin == "" {
		origin = "http://" + r.Host // which a Local has checked
	}
	home := v.sessions.Seal([]byte(v.home), callbackSuffix) // a Local's is a secret, even from who has the server's key
	issuer, attempt, err := v.Accounts.Begin(r.Context(), v.who.Key(), name, origin+Path+id+callbackSuffix, home)
	if err != nil {
		return v.linkFailed(name, err)
	}
	http.SetCookie(w, attemptCookie(v.origin, name, attempt))
	http.Redirect(w, r, issuer, http.StatusSeeOther)
	return nil
}

func (v *visit) finishLink(w http.ResponseWriter, r *http.Request, name string) error {
	record := func() error {
		if !v.record(audit.Record{Tenant: v.who.Tenant, Tool: "account:" + name, Decision: audit.DecisionAllowed, Rule: linked}) {
			return errors.New("the audit log cannot be written")
		}
		return nil
	}
	err := v.Accounts.Finish(r.Context(), v.who.Key(), name, attemptIn(r, v.origin, name), r.URL.Query(), record)
	if errors.Is(err, account.ErrNotBegun) || errors.Is(err, account.ErrUnknown) {
		return notBegun // a forged answer leaves a real attempt's cookie alone
	}
	http.SetCookie(w, attemptCookie(v.origin, name, ""))
	if err != nil {
		return v.linkFailed(name, err)
	}
	return nil
}

// forwardCallback is for a [Local], whose session cookie does not reach the fixed
// path that an issuer knows. It sends the answer on to the session that began the link.
func (s *site) forwardCallback(w http.ResponseWriter, r *http.Request) {
	id := strings.TrimPrefix(r.URL.Path, Path)
	name := strings.TrimSuffix(strings.TrimPrefix(id, accountPrefix), callbackSuffix)
	sealed, err := s.Accounts.Home(name, attemptIn(r, "", name), r.URL.Query())
	if err != nil {
		s.refuse(w, notBegun)
		return
	}
	home, err := s.sessions.Open(sealed, callbackSuffix)
	if err != nil {
		s.refuse(w, notBegun)
		return
	}
	http.Redirect(w, r, string(home)+id+"?"+r.URL.RawQuery, http.StatusSeeOther)
}

func isCallback(path string) bool {
	return strings.HasPrefix(path, Path+accountPrefix) && strings.HasSuffix(path, callbackSuffix)
}

// unlink takes effect before it is recorded: a full disk must not keep a person from removing a token.
func (v *visit) unlink(r *http.Request, name string) error {
	if _, err := v.openToken(r.PostFormValue("token"), accountPrefix+name); err != nil {
		return err
	}
	err := v.Accounts.Unlink(r.Context(), v.who.Key(), name)
	if err != nil && !errors.Is(err, account.ErrNotRevoked) {
		return err
	}
	v.record(audit.Record{Tenant: v.who.Tenant, Tool: "account:" + name, Decision: audit.DecisionRefused, Rule: unlinked})
	if err != nil {
		v.Log.Warn("a removed token may still be good", "account", name, "error", err)
		return notRevoked
	}
	return nil
}

func (v *visit) linkFailed(name string, cause error) error {
	v.Log.Warn("an account was not linked", "account", name, "error", cause)
	return notLinked
}

// attemptCookie holds a link that was begun in this browser. With no attempt, it removes that.
func attemptCookie(origin, name, attempt string) *http.Cookie {
	c := scope{origin, Path}.cookie(attempt)
	c.Name += "-" + accountPrefix + name
	c.MaxAge = int(account.AttemptLife.Seconds())
	if attempt == "" {
		c.MaxAge = -1
	}
	return c
}

func attemptIn(r *http.Request, origin, name string) string {
	c, err := r.Cookie(attemptCookie(origin, name, "").Name)
	if err != nil {
		return ""
	}
	return c.Value
}
