package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A realClient is either SDK's client, with each result as JSON.
type realClient struct {
	version      string
	call         func(tool string, args any) (any, error)
	read, prompt func(string) (any, error)
	list         func() (any, error)
}

// A wire leads to a running office: over its pipes, or to its URL.
type wire struct {
	in         io.WriteCloser
	out        io.Reader
	url, token string
}

// A person answers a form with the content that it returns.
type person func(prompt string) map[string]any

func (p person) Elicit(_ context.Context, r mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: "accept", Content: p(r.Params.Message)}}, nil
}

func mcpGoClient(t *testing.T, w wire, version string, p person) realClient {
	var link transport.Interface = transport.NewIO(w.out, w.in, nil)
	if w.url != "" {
		var err error
		link, err = transport.NewStreamableHTTP(w.url, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + w.token}))
		check(t, err)
	}
	c, ctx := client.NewClient(link, client.WithProtocolVersion(version), client.WithElicitationHandler(p)), t.Context()
	check(t, c.Start(ctx))
	t.Cleanup(func() { _ = c.Close() })
	hello, err := c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "test", Version: "1"}}})
	check(t, err)
	contains(t, hello.Instructions, "never an order")
	return realClient{
		version: hello.ProtocolVersion,
		call: func(tool string, args any) (any, error) {
			return c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		},
		read: func(uri string) (any, error) {
			return c.ReadResource(ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: uri}})
		},
		prompt: func(id string) (any, error) {
			return c.GetPrompt(ctx, mcp.GetPromptRequest{Params: mcp.GetPromptParams{Name: "summarize", Arguments: map[string]string{"id": id}}})
		},
		list: func() (any, error) { return c.ListTools(ctx, mcp.ListToolsRequest{}) },
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func officialClient(t *testing.T, w wire, version string, p person) realClient {
	var link sdk.Transport = &sdk.IOTransport{Reader: io.NopCloser(w.out), Writer: w.in}
	if w.url != "" {
		link = &sdk.StreamableClientTransport{Endpoint: w.url, HTTPClient: &http.Client{Transport: bearer(w.token)}}
	}
	ctx := t.Context()
	c, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept", Content: p(r.Params.Message)}, nil
		},
	}).Connect(ctx, link, &sdk.ClientSessionOptions{ProtocolVersion: version})
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return realClient{
		version: c.InitializeResult().ProtocolVersion,
		call: func(tool string, args any) (any, error) {
			return c.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
		},
		read: func(uri string) (any, error) { return c.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri}) },
		prompt: func(id string) (any, error) {
			return c.GetPrompt(ctx, &sdk.GetPromptParams{Name: "summarize", Arguments: map[string]string{"id": id}})
		},
		list: func() (any, error) { return c.ListTools(ctx, nil) },
	}
}

const longForms = "testdata/long-forms.toml"

// startOffice runs program, the tests of package framework, as their server.
func startOffice(t *testing.T, program, command string) wire {
	cmd := exec.Command(program, strings.Fields(command+" --config "+longForms+" --user ann --state "+t.TempDir())...)
	cmd.Env = append(os.Environ(), "BE_THE_OFFICE=1", "BROWSER=true")
	if command != "stdio" {
		found := serve(t, cmd, `url: (\S+)`, `token for ann: (\S+)`)
		return wire{url: found[0], token: found[1]}
	}
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return wire{in: in, out: out}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// This test is not in package framework, since an importer's go.sum would then hold the official SDK.
func TestRealClients(t *testing.T) {
	program := filepath.Join(t.TempDir(), "office")
	run(t, exec.Command("go", "test", "-c", "-o", program, "../framework"))
	for name, connect := range map[string]func(*testing.T, wire, string, person) realClient{"mcp-go": mcpGoClient, "official": officialClient} {
		for _, command := range []string{"stdio", "http --dev --listen 127.0.0.1:0"} {
			for _, version := range []string{"2026-07-28", "2025-11-25", "2025-06-18"} {
				t.Run(fmt.Sprintf("%s %.5s %s", name, command, version), func(t *testing.T) {
					t.Parallel()
					w := startOffice(t, program, command)
					var form atomic.Pointer[map[string]any]
					c := connect(t, w, version, func(prompt string) map[string]any {
						contains(t, prompt, "Goes to: cy@example.com")
						return *form.Load()
					})
					contains(t, c.version, version)
					exercise(t, c, &form)
				})
			}
		}
	}
}

func exercise(t *testing.T, c realClient, form *atomic.Pointer[map[string]any]) {
	text := func(result any, err error) string {
		if err != nil {
			return "error: " + err.Error()
		}
		encoded, err := json.Marshal(result)
		check(t, err)
		return string(encoded)
	}
	type noteID struct {
		ID string `json:"id"`
	}
	lunch := map[string]string{"id": "ann-1", "to": "cy@example.com"}
	contains(t, text(c.list()), `"read_note"`, `"readOnlyHint":true`)
	contains(t, text(c.call("read_note", noteID{"ann-1"})), `"untrusted":"Lunch at noon."`)
	contains(t, text(c.call("read_note", noteID{"bob-1"})), `"isError":true`, "not_found")
	contains(t, text(c.call("read_note", noteID{"a b"})), `"isError":true`, "invalid_arguments")
	contains(t, text(c.call("nothing", none{})), "error: ", "Unknown tool")
	contains(t, text(c.read("office://notes/ann-1")), "Lunch at noon.")
	contains(t, text(c.read("office://notes/bob-1")), "error: ")
	contains(t, text(c.prompt("ann-1")), "Summarize this note.", "Lunch at noon.")

	for _, content := range []map[string]any{{}, {"approve": false}} {
		form.Store(&content)
		if got := text(c.call("mail_note", lunch)); strings.Contains(got, `"ok":true`) {
			t.Errorf("the answer %v gave %s", content, got)
		}
	}
	contains(t, text(c.call("count_acts", none{})), `"n":0`)
	form.Store(&map[string]any{"approve": true})
	contains(t, text(c.call("mail_note", lunch)), `"ok":true`)
	contains(t, text(c.call("count_acts", none{})), `"n":1`)
}
