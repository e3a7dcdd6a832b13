package interop

import (
	"context"
	"errors"

	"github.com/masugata-dev/masugata/framework"
)

// addQuestions gives the fixture the questions that the conformance suite expects.
func addQuestions(s *framework.Server) {
	type (
		person struct {
			Name string `json:"name" validate:"max=100"`
		}
		account struct {
			User  string `json:"username" validate:"max=100"`
			Email string `json:"email" validate:"email,max=200"`
		}
		color struct {
			Color string `json:"color" validate:"max=20"`
		}
		setting struct {
			Context string `json:"context" validate:"max=100"`
		}
		defaults struct {
			Name     string  `json:"name" validate:"max=100" default:"John Doe"`
			Age      int     `json:"age" default:"30"`
			Score    float64 `json:"score" default:"95.5"`
			Status   string  `json:"status" validate:"oneof=active inactive pending" default:"active"`
			Verified bool    `json:"verified" default:"true"`
		}
		enums struct {
			Single      string   `json:"untitledSingle" validate:"oneof=option1 option2 option3"`
			Titled      string   `json:"titledSingle" validate:"id"`
			Named       string   `json:"legacyEnum" validate:"oneof=opt1 opt2"`
			Multi       []string `json:"untitledMulti" validate:"max=3,dive,oneof=option1 option2 option3"`
			TitledMulti []string `json:"titledMulti" validate:"max=2,dive,id"`
		}
	)
	name := framework.NewQuestion[person]("user_name", "What is your name?")
	addAsker(s, "test_input_required_result_elicitation", name)
	addAsker(s, "test_elicitation", framework.NewQuestion[account]("account", "Who are you?"))
	addAsker(s, "test_elicitation_sep1034_defaults", framework.NewQuestion[defaults]("profile", "Is this you?"))
	values := []framework.Choice{{Value: "value1", Label: "First"}, {Value: "value2", Label: "Second"}}
	addAsker(s, "test_elicitation_sep1330_enums", framework.NewQuestion[enums]("options", "Which options?"),
		framework.Choices("titledSingle", values...), framework.Choices("titledMulti", values...),
		framework.Choices("legacyEnum", framework.Choice{Value: "opt1", Label: "One"}, framework.Choice{Value: "opt2", Label: "Two"}))

	favorite := framework.NewQuestion[color]("color", "What is your favorite color?")
	framework.Add(s, framework.Tool[none, said]{
		Name: "test_input_required_result_multi_round", Description: "Asks twice.", Effect: framework.Read, Scopes: scopes, ScopeOnly: anyone,
		Asks: framework.Questions{name, favorite},
		Run: func(ctx context.Context, _ framework.Caller, _ none) (said, error) {
			who, first := name.Ask(ctx)
			likes, second := favorite.Ask(ctx)
			return say(who.Name + " likes " + likes.Color), errors.Join(first, second)
		},
	})
	where := framework.NewQuestion[setting]("user_context", "What context should the prompt use?")
	framework.AddPrompt(s, framework.Prompt[none, said]{
		Name: "test_input_required_result_prompt", Description: "Asks once.", Text: "Describe the context.", Scopes: scopes, ScopeOnly: anyone,
		Asks: framework.Questions{where},
		Run: func(ctx context.Context, _ framework.Caller, _ none) (said, error) {
			answer, err := where.Ask(ctx)
			return say(answer.Context), err
		},
	})
}

func addAsker[Answer any](s *framework.Server, name string, q framework.Question[Answer], details ...framework.Detail) {
	type note struct {
		Message string `json:"message,omitzero" validate:"max=200" doc:"A note."`
	}
	framework.Add(s, framework.Tool[note, said]{
		Name: name, Description: "Asks once.", Effect: framework.Read, Scopes: scopes, ScopeOnly: anyone, Asks: framework.Questions{q},
		Run: func(ctx context.Context, _ framework.Caller, _ note) (said, error) {
			_, err := q.Ask(ctx, details...)
			return say("Answered."), err
		},
	})
}
