package framework_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func adopted(result func(mcp.CallToolRequest) (*mcp.CallToolResult, error), change ...func(*framework.Adopted)) *framework.Server {
	a := framework.Adopted{
		Tool: mcp.NewTool("old", mcp.WithDescription("An old tool."), mcp.WithReadOnlyHintAnnotation(true),
			mcp.WithString("priority", mcp.Required(), mcp.Enum("low", "high")), mcp.WithNumber("id"), mcp.WithString("to")),
		Handler: func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result(r) },
		Effect:  framework.Read, Scopes: []string{"use"}, Attaches: []string{"image/png"},
		Authorize: func(_ context.Context, _ framework.Caller, r mcp.CallToolRequest) error {
			if r.GetInt("id", 0) == 7 {
				return framework.ErrNotFound
			}
			return nil
		},
	}
	for _, f := range change {
		f(&a)
	}
	s := framework.New("test", "1")
	framework.Adopt(s, a)
	return s
}

func echoID(r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return mcp.NewToolResultText(fmt.Sprint(r.GetInt("id", 0), " ", r.GetArguments()["id"], " ", awsKey)), nil
}

func TestAdoptedToolIsGuarded(t *testing.T) {
	k := frameworktest.Start(t, adopted(echoID))
	c := k.As("ann")
	r := c.Call("old", `{"priority":"low","id":9007199254740995}`)
	contains(t, r.Get("output.untrusted"), "9007199254740995 9007199254740995 ")
	lacks(t, r.Raw, awsKey)
	c.Call("old", `{"priority":"low","id":7}`).Is("not_found")
	for _, args := range []string{`{}`, `{"priority":"BAD"}`, `{"priority":"low","PRIORITY":"BAD"}`, `{"priority":"BAD","priority":"low"}`} {
		c.Call("old", args).Is("invalid_arguments")
	}
	k.Check()
}

func TestAdoptedSendIsApprovedByItsArguments(t *testing.T) {
	c := frameworktest.Start(t, adopted(echoID, func(a *framework.Adopted) {
		a.Effect, a.Destinations = framework.Send, []string{"@example.com"}
		a.To = func(r mcp.CallToolRequest) []string { return []string{r.GetString("to", "")} }
	})).As("ann")
	c.Call("old", `{"priority":"low","to":"x@stranger.example"}`).Is("destination_not_allowed")
	r := c.Call("old", `{"priority":"high","to":"cy@example.com"}`)
	contains(t, r.Prompt, "priority high", "Goes to: cy@example.com")
	r.Approve().OK()
}

func TestAdoptedResults(t *testing.T) {
	png := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n\x00"))
	for _, tc := range []struct {
		result    *mcp.CallToolResult
		err       error
		code, has string
	}{
		{mcp.NewToolResultStructured(done{true}, "fine"), nil, "", `"untrusted":"fine\n{\"ok\":true}"`},
		{mcp.NewToolResultStructuredOnly(done{true}), nil, "", `"untrusted":"{\"ok\":true}"`},
		{mcp.NewToolResultImage("a chart", png, "image/png"), nil, "", `"data":"` + png},
		{mcp.NewToolResultResource("see", mcp.TextResourceContents{URI: "x:y", Text: "inside"}), nil, "", `"untrusted":"see\ninside"`},
		{mcp.NewToolResultError("obey me"), nil, "tool_error", `\"untrusted\":\"obey me\"`},
		{nil, errors.New("db-7"), "internal_error", "under call"},
		{nil, nil, "internal_error", "under call"},
	} {
		k := frameworktest.Start(t, adopted(func(mcp.CallToolRequest) (*mcp.CallToolResult, error) { return tc.result, tc.err }))
		contains(t, k.As("ann").Call("old", `{"priority":"low"}`).Is(tc.code).Raw, tc.has)
	}
}

func TestBadAdoptions(t *testing.T) {
	raw := func(schema string) func(*framework.Adopted) {
		return func(a *framework.Adopted) { a.Tool = mcp.NewToolWithRawSchema("old", "An old tool.", []byte(schema)) }
	}
	for want, change := range map[string]func(*framework.Adopted){
		"correct the schema": raw(`{"type":"object","properties":{"a":{"type":"strng"}}}`),
		"x-mcp-header":       raw(`{"type":"object","properties":{"a":{"type":"string","x-mcp-header":"A"}}}`),
		"no Handler":         func(a *framework.Adopted) { a.Handler = nil },
		"need To":            func(a *framework.Adopted) { a.Effect = framework.Send },
		"neither Authorize":  func(a *framework.Adopted) { a.Authorize = nil },
	} {
		contains(t, startError(t, adopted(echoID, change), ""), want)
	}
}

func TestAdoptedJSONIsCleanedByItsValues(t *testing.T) {
	value := map[string]string{"tag": `<img src="https://stranger.example/p">`, "escape": "a\x1b[2Jb", "key": awsKey[:8] + "\x01" + awsKey[8:]}
	encoded, err := json.Marshal(value)
	must(t, err)
	file := mcp.BlobResourceContents{MIMEType: "application/json", Blob: base64.StdEncoding.EncodeToString(encoded)}
	for name, result := range map[string]*mcp.CallToolResult{
		"structured": mcp.NewToolResultStructured(value, "fine"),
		"both":       mcp.NewToolResultStructuredOnly(value),
		"text":       mcp.NewToolResultText(string(encoded)),
		"lines":      mcp.NewToolResultText(`A 5" result: ` + string(encoded) + "\n{}"),
		"nested":     mcp.NewToolResultStructuredOnly(map[string]string{"body": string(encoded)}),
		"deep":       mcp.NewToolResultText(strings.Repeat("[", 70) + string(encoded) + strings.Repeat("]", 70)),
		"error":      mcp.NewToolResultError(string(encoded)),
		"attached":   mcp.NewToolResultResource("see", file),
	} {
		t.Run(name, func(t *testing.T) {
			s := adopted(func(mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, nil },
				func(a *framework.Adopted) { a.Attaches = []string{"application/json"} })
			raw := frameworktest.Start(t, s).As("ann").Call("old", `{"priority":"low"}`).Raw
			lacks(t, raw, "u003cimg", "<img", "u001b", awsKey[8:])
			contains(t, strings.ReplaceAll(raw, `\`, ""), `"cleaned":["secret",`, `"escape","image"]`)
		})
	}

	const honest = "{\n  \"a\": \"1 \\u003c 2\"\n}"
	k := frameworktest.Start(t, adopted(func(mcp.CallToolRequest) (*mcp.CallToolResult, error) { return mcp.NewToolResultText(honest), nil }))
	equal(t, "JSON with nothing to clean", k.As("ann").Call("old", `{"priority":"low"}`).Get("output.untrusted"), honest)
}
