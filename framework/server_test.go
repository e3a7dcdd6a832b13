package framework_test

import (
	"context"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func TestOneScopeOnlyCoversAServer(t *testing.T) {
	run := func(context.Context, framework.Caller, none) (none, error) { return none{}, nil }
	scopes := []string{"use"}
	s := framework.New("test", "1")
	framework.Add(s, framework.Tool[none, none]{Name: "open", Description: "Opens.", Effect: framework.Read, Scopes: scopes, Run: run})
	framework.Add(s, framework.Tool[none, none]{
		Name: "guarded", Description: "Guards.", Effect: framework.Read, Scopes: scopes, Run: run,
		Authorize: func(context.Context, framework.Caller, none) error { return framework.ErrNotFound },
	})
	framework.AddResource(s, framework.Resource[none, none]{Name: "r", URI: "x://r", Description: "Holds.", Scopes: scopes, Run: run})
	framework.AddPrompt(s, framework.Prompt[none, none]{Name: "p", Description: "Greets.", Text: "Greet the user.", Scopes: scopes, Run: run})
	framework.Adopt(s, framework.Adopted{
		Tool: mcp.NewTool("old", mcp.WithDescription("Answers.")), Effect: framework.Read, Scopes: scopes,
		Handler: func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText("yes"), nil
		},
	})
	s.ScopeOnly = " "
	contains(t, startError(t, s, ""), `tool "open": neither`, `resource "r": neither`, `prompt "p": neither`, `tool "old": neither`)

	s.ScopeOnly = "the backend decides"
	ann := frameworktest.Start(t, s).As("ann")
	ann.Call("open", "{}").OK()
	ann.Call("old", "{}").OK()
	ann.Read("x://r").OK()
	ann.GetPrompt("p", nil).OK()
	ann.Call("guarded", "{}").Is("not_found")
}
