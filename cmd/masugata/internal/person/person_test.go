package person

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

func TestAnswers(t *testing.T) {
	form := func(schema string) mcp.ElicitationParams {
		return mcp.ElicitationParams{Message: "Well?\x1b[2J", RequestedSchema: jsontext.Value(schema)}
	}
	page := func(address string) mcp.ElicitationParams {
		return mcp.ElicitationParams{Mode: mcp.ElicitationModeURL, URL: address}
	}
	approval := form(`{"required":["ok"],"properties":{"ok":{"type":"boolean","default":true,"title":"\u001b[2J"},"for":{"enum":["once","hour"]}}}`)
	details := form(`{"required":["n"],"properties":{"n":{"type":"integer"},"tags":{"type":"array","items":{"anyOf":[{"const":"a"},{"const":"b"}]}}}}`)
	const declined = "decline <nil>"
	for _, c := range []struct {
		question    mcp.ElicitationParams
		typed, want string
	}{
		{approval, "Y\r\n\r\n", "accept map[ok:true]"},
		{approval, "maybe\nyes\nalways\nhour\n", "accept map[for:hour ok:true]"},
		{approval, "\nhour\n", declined},
		{approval, "y\n", "accept map[ok:true]"},
		{approval, "", declined},
		{approval, "a\nb\nc\ny\n\n", declined},
		{details, "1.5\n9007199254740995\nb, a\n", "accept map[n:9007199254740995 tags:[b a]]"},
		{details, "\n", declined},
		{form(`{}`), "y\n", "accept map[]"},
		{form(`{}`), "\n", declined},
		{form(`{"title":"` + strings.Repeat("x", maxQuestionBytes) + `"}`), "y\n", declined},
		{form(`{"properties":7}`), "y\n", declined},
		{page("https://approve.example/\u202e"), "y\n", "accept <nil>"},
		{page("https://approve.example/"), "\n", declined},
		{page("javascript:void(0)"), "y\n", declined},
	} {
		var out strings.Builder
		answer := New(strings.NewReader(c.typed), &out).Answer(t.Context(), c.question)
		if got := fmt.Sprintf("%s %v", answer.Action, answer.Content); got != c.want || strings.ContainsAny(out.String(), "\x1b\u202e") {
			t.Errorf("typed %q: got %s, want %s, after %q", c.typed, got, c.want, out.String())
		}
	}
}
