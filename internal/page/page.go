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

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/seal"
)

// Path is where the page is served.
const Path = "/approvals/"

const maxFormBytes = 4 << 10

// Options is what the page needs on either transport.
type Options struct {
	Server string // the server's name
	Desk   *approval.Desk
	Audit  *audit.Log

	// Key seals a Remote's sessions and forms, and must be the same on all
	// replicas. A Local makes its own, which is never on disk.
	Key []byte
	Log *slog.Logger // slog.Default if nil
}

// A site is the part that both transports share.
type site struct {
	Options
	sessions, forms *seal.Box
}

func newSite(o Options) *site {
	o.Log = cmp.Or(o.Log, slog.Default())
	return &site{o, seal.New(o.Key, "page session, version 1"), seal.New(o.Key, "page form, version 1")}
}

// A visit is one request by a person who has proved who they are.
type visit struct {
	*site
	who    identity.Visitor
	home   string // the path of their index; a question is at home + its id
	signIn string // the path at which to sign in as someone else, if there is one
}

// serve answers for the question or grant with this id, or with the index if id
// is empty. It reports whether the person decided something.
func (v *visit) serve(w http.ResponseWriter, r *http.Request, id string) (decided bool) {
	var (
		shown view
		err   error
	)
	switch {
	case r.Method == http.MethodPost:
		shown, err = v.submit(r, id)
	case id == "":
		shown, err = v.index(r.Context())
	default:
		shown, err = v.question(r.Context(), id)
	}
	refusal, refused := errors.AsType[*notice](err)
	switch {
	case refused:
		shown.Notice = refusal
	case errors.Is(err, approval.ErrGone):
		shown.Notice = gone
	case err != nil:
		v.Log.Error("the approval page cannot reach its state", "error", err)
		shown.Notice = unavailable
	}
	shown.Who, shown.Home, shown.SignIn = v.who.Subject, v.home, v.signIn
	v.render(w, shown)
	return r.Method == http.MethodPost && err == nil
}

// list returns what the visitor may see and act on. Every other step starts
// here, so that whatever is someone else's looks missing.
func (v *visit) list(ctx context.Context) ([]approval.Pending, []approval.Grant, error) {
	overview, err := v.Desk.List(ctx, v.who.Key())
	open, grants := overview.Waiting, overview.Grants
	if tenant := v.who.Tenant; tenant != "" {
		open = slices.DeleteFunc(open, func(p approval.Pending) bool { return p.Tenant != tenant })
		grants = slices.DeleteFunc(grants, func(g approval.Grant) bool { return g.Tenant != tenant })
	}
	return open, grants, err
}

func (v *visit) index(ctx context.Context) (view, error) {
	open, grants, err := v.list(ctx)
	if err != nil {
		return view{}, err
	}
	index := &indexView{Open: open}
	for _, g := range grants {
		index.Grants = append(index.Grants, grantView{g, v.formToken(g.ID)})
	}
	return view{Index: index}, nil
}

func (v *visit) question(ctx context.Context, id string) (view, error) {
	p, err := v.prompt(ctx, id)
	if err != nil {
		return view{}, err
	}
	return view{Question: &questionView{p, v.formToken(id)}}, nil
}

func (v *visit) prompt(ctx context.Context, id string) (*approval.Prompt, error) {
	open, _, err := v.list(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(open, func(p approval.Pending) bool { return p.ID == id })
	if i < 0 {
		return nil, approval.ErrGone
	}
	return v.Desk.Prompt(ctx, v.who.Key(), open[i])
}
