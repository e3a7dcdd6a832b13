// Command board is a server with long instructions, whose form shows any short text.
package main

import (
	"context"
	"strings"

	"github.com/masugata-dev/masugata/framework"
)

type post struct {
	Text string `json:"text" validate:"max=1000"`
}

func main() {
	s := framework.New("board", "1.0.0")
	s.Instructions = strings.Repeat("The board holds short posts. ", 150)
	framework.Add(s, framework.Tool[post, struct{}]{
		Name:        "post",
		Description: "Adds a post to the board.",
		Effect:      framework.Write,
		Scopes:      []string{"board"},
		ScopeOnly:   "the board is one person's",
		Run:         func(context.Context, framework.Caller, post) (struct{}, error) { return struct{}{}, nil },
	})
	framework.Main(s)
}
