package compat

import (
	"context"

	"github.com/masugata-dev/masugata/framework"
)

type (
	position struct {
		Cursor framework.Cursor `json:"cursor,omitzero"`
	}
	page struct {
		Number int                         `json:"number"`
		Text   framework.Untrusted[string] `json:"text" from:"letter"`
		Next   framework.Cursor            `json:"next"`
	}
	letter struct {
		To   string `json:"to" validate:"email"`
		Text string `json:"text" validate:"max=100"`
	}
	none = struct{}
)

func newServer() *framework.Server {
	s := framework.New("post", "1.0.0")
	framework.Add(s, framework.Tool[position, page]{
		Name: "read_letter", Description: "Returns the next letter.", Effect: framework.Read,
		Scopes: []string{"read"}, ScopeOnly: "the letters are made up",
		Run: func(ctx context.Context, _ framework.Caller, in position) (page, error) {
			number, err := framework.OpenCursor[int](ctx, in.Cursor)
			if err != nil {
				return page{}, err
			}
			next, err := framework.NewCursor(ctx, number+1)
			return page{number, framework.Mark("Hello."), next}, err
		},
	})
	framework.Add(s, framework.Tool[letter, none]{
		Name: "send_letter", Description: "Sends a letter.", Effect: framework.Send,
		Scopes: []string{"send"}, ScopeOnly: "nothing is sent", Destinations: []string{"@example.com"},
		Prepare: func(_ context.Context, _ framework.Caller, in letter) (framework.Plan[none], error) {
			return framework.Plan[none]{To: []string{in.To}, Run: func(context.Context) (none, error) { return none{}, nil }}, nil
		},
	})
	return s
}
