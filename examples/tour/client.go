package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// A user is mcp-go's client, signed in, and the person who answers its prompts.
type user struct {
	name   string
	client *client.Client
	out    io.Writer

	approves bool     // what the person says to a prompt
	prompts  []string // all that they were asked
}

func connect(ctx context.Context, out io.Writer, d *desk, name string) (*user, error) {
	link, err := transport.NewStreamableHTTP(d.url,
		transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + d.tokens[name]}),
		transport.WithHTTPTimeout(time.Minute))
	if err != nil {
		return nil, err
	}
	u := &user{name: name, out: out}
	u.client = client.NewClient(link, client.WithElicitationHandler(u))
	if err := u.client.Start(ctx); err != nil {
		return nil, err
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "masugata", Version: "1.0.0"} // like that command, it shows a form whole
	_, err = u.client.Initialize(ctx, hello)
	return u, err
}

// Elicit plays the person.
func (u *user) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	u.prompts = append(u.prompts, request.Params.Message)
	show(u.out, "  ? ", request.Params.Message)
	var answer mcp.ElicitationResult
	if u.approves {
		show(u.out, "  ! ", u.name+" approves.")
		answer.Action, answer.Content = mcp.ElicitationResponseActionAccept, map[string]bool{"approve": true}
	} else {
		show(u.out, "  ! ", u.name+" declines.")
		answer.Action = mcp.ElicitationResponseActionDecline
	}
	return &answer, nil
}

// A reply is what a model gets back from a call.
type reply struct {
	text    string
	refusal string // the code, or "" if the call ran
}

// call makes one call, and shows it and its reply.
func (u *user) call(ctx context.Context, tool, arguments string) reply {
	u.showRequest(tool, arguments)
	r := u.send(ctx, tool, arguments)
	u.showReply(r)
	return r
}

func (u *user) showRequest(tool, arguments string) {
	show(u.out, "  → ", fmt.Sprintf("%s: %s %s", u.name, tool, arguments))
}

func (u *user) showReply(r reply) {
	if r.refusal != "" {
		r.text = "[" + r.refusal + "] " + r.text
	}
	show(u.out, "  ← ", r.text)
}

// send makes one call. A failure to make it is a reply that no step expects.
func (u *user) send(ctx context.Context, tool, arguments string) (r reply) {
	result, err := u.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)}})
	if err != nil {
		return reply{err.Error(), "no result"}
	}
	for _, content := range result.Content {
		r.text += mcp.GetTextFromContent(content)
	}
	if result.IsError {
		r.refusal = "error"
		if result.Meta != nil {
			detail, _ := result.Meta.AdditionalFields["dev.masugata/refusal"].(map[string]any)
			r.refusal = fmt.Sprint(detail["code"])
		}
	}
	return r
}

// ran reports whether the call succeeded, with every one of parts in its reply.
func (r reply) ran(parts ...string) bool { return r.refusal == "" && holds(r.text, parts...) }

func holds(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}
