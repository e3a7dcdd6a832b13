// Package page is the browser page on which a person approves or declines a
// call, and revokes grants. [Remote] and [Local] differ only in how a visitor
// proves to be the caller. docs/approval-page.md says what it protects against.
package page

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/seal"
)

// Path is where the page is served.
const Path = "/approvals/"

// maxFormBytes has room for a table of all the questions that a caller can have.
const maxFormBytes = 64 << 10

// Options is what the page needs on either transport.
type Options struct {
	Server    string // the server's name
	Desk      *approval.Desk
	Audit     *audit.Log
	Accounts  *account.Keeper
	Downloads Downloads

	// Key seals a Remote's sessions and forms, and must be the same on all
	// replicas. A Local makes its own, which is never on disk.
	Key []byte
	Log *slog.Logger // slog.Default if nil
}

// A site is the part that both transports share.
type site struct {
	Options
	sessions, forms *seal.Box
	started         time.Time
}

func newSite(o Options) *site {
	o.Log = cmp.Or(o.Log, slog.Default())
	return &site{o, seal.New(o.Key, "page session, version 1"), seal.New(o.Key, "page form, version 2"), o.Desk.Now()}
}

// A visit is one request by a person who has proved who they are.
type visit struct {
	*site
	who    identity.Visitor
	origin string // of a Remote
	home   string // the path of their index; all else is at home + a name
}

// serve answers for the path home + name. It reports whether the person decided something.
func (v *visit) serve(w http.ResponseWriter, r *http.Request, name string) (decided bool) {
	var err error
	switch post := r.Method == http.MethodPost; {
	case post && name == signOut:
		v.dismiss(w, r, scope{v.origin, v.home})
	case strings.HasPrefix(name, accountPrefix):
		decided, err = v.serveAccount(w, r, name)
	case post:
		err = v.submit(w, r, name)
		decided = err == nil
	case wantsFile(r, name):
		err = v.sendFile(w, r, name)
	default:
		err = v.show(w, r, name)
	}
	if err != nil {
		v.fail(w, err)
	}
	return decided
}

// show answers with the question, batch or grant that has this id, or with the index if id is empty.
func (v *visit) show(w http.ResponseWriter, r *http.Request, id string) error {
	ctx, query, shown := r.Context(), r.URL.Query(), v.view()
	o, err := v.list(ctx)
	if err != nil {
		return err
	}
	if shown.Question, err = v.question(ctx, o, id, query); err != nil {
		return err
	}
	switch {
	case shown.Question != nil:
	case id == "" || o.hasBatch(id):
		shown.Index, err = v.index(ctx, o, id)
	default: // the index comes below, so that the next question is at hand
		if shown.Standing, err = v.standing(o, id, query); err == nil {
			shown.Index, err = v.index(ctx, o.without(id), "")
		}
	}
	if err == nil {
		v.render(w, shown)
	}
	return err
}

// list returns what the visitor may see and act on. Every other step starts
// here, so that whatever is someone else's looks missing.
func (v *visit) list(ctx context.Context) (overview, error) {
	all, err := v.Desk.List(ctx, v.who.Key())
	o := overview{all}
	if tenant := v.who.Tenant; tenant != "" {
		o = o.only(func(h approval.Heading) bool { return h.Tenant == tenant })
		o.Grants = slices.DeleteFunc(all.Grants, func(g approval.Grant) bool { return g.Tenant != tenant })
		o.Ended = slices.DeleteFunc(all.Ended, func(g approval.EndedGrant) bool { return g.Tenant != tenant })
	}
	return o, err
}

// fail answers with err if it is a notice, and otherwise keeps it for the log.
func (v *visit) fail(w http.ResponseWriter, err error) {
	shown := v.view()
	n, isNotice := errors.AsType[*notice](err)
	if !isNotice {
		v.Log.Error("the approval page cannot reach its state", "error", err)
		n = unavailable
	}
	shown.Notice = n
	v.render(w, shown)
}
