package main

import (
	"context"

	"github.com/masugata-dev/masugata/framework"
)

// askingStdio is a server whose one tool asks which size is meant.
func askingStdio() {
	type size struct {
		Size string `json:"size" validate:"oneof=S L"`
	}
	which := framework.NewQuestion[size]("size", "Which size?")
	s := framework.New("asking", "1")
	framework.Add(s, framework.Tool[struct{}, size]{
		Name: "measure", Description: "Finds a size.", Effect: framework.Read, Scopes: []string{"use"}, ScopeOnly: "a test",
		Asks: framework.Questions{which},
		Run: func(ctx context.Context, _ framework.Caller, _ struct{}) (size, error) {
			return which.Ask(ctx, framework.Choices("size", framework.Choice{Value: "S"}, framework.Choice{Value: "L"}))
		},
	})
	framework.Main(s)
}
