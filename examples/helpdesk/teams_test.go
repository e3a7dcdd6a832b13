package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
)

func member(name, team string) framework.User {
	return framework.User{Name: name, Claims: map[string]string{"team": team}}
}

func TestTeamsCannotTouchEachOther(t *testing.T) {
	kit := frameworktest.Start(t, newServer())
	alice, bob := kit.As("alice"), kit.As("bob")
	for tool, args := range map[string]any{
		"get_ticket":        chargedTwice,
		"draft_reply":       NewDraft{TicketRef: chargedTwice, Body: "Hello."},
		"set_ticket_status": StatusChange{chargedTwice, "closed"},
		"send_reply":        draft(alice, chargedTwice, "Hello."),
		"delete_ticket":     chargedTwice,
	} {
		bob.Call(tool, args).Is("not_found")
	}
	bob.Read("helpdesk://tickets/" + chargedTwice.ID).Is("not_found")
	bob.GetPrompt("answer_ticket", map[string]string{"id": chargedTwice.ID}).Is("not_found")
	alice.Call("get_ticket", lateParcel).Is("not_found")
	if got := searchAll(t, bob, Search{Limit: 10}); !slices.Equal(got, []string{"TCK-1006", "TCK-1005"}) {
		t.Errorf("bob found %v", got)
	}
}

func TestATenantClaimOverridesTheLocalTeams(t *testing.T) {
	kit := frameworktest.Start(t, newServer(), frameworktest.Config("[auth]\ntenant_claim = 'team'"))
	kit.AsUser(member("alice", "shipping")).Call("get_ticket", lateParcel).OK()
	kit.AsUser(member("alice", "sales")).Call("get_ticket", chargedTwice).Is("not_found")
}

func TestAnyUserOnStdioIsInATeam(t *testing.T) {
	for name, want := range map[string]string{"root": chargedTwice.ID, `OFFICE\ann`: chargedTwice.ID, "bob": lateParcel.ID} {
		service := start(t)
		in, requests := io.Pipe()
		replies, out := io.Pipe()
		go func() { out.CloseWithError(service.ServeStdio(t.Context(), framework.User{Name: name}, in, out)) }()
		contains(t, call(t, transport.NewIO(replies, requests, nil), "search_tickets", Search{Limit: 10}), want)
	}
}

func TestAStrangerFromARealIssuerSeesNothing(t *testing.T) {
	// Its URL looks as much like the built-in issuer's as it can.
	mux := http.NewServeMux()
	provider := httptest.NewServer(mux)
	t.Cleanup(provider.Close)
	issuer, err := devissuer.New(provider.URL + "/dev")
	must(t, err)
	mux.Handle("/dev/", issuer)

	desk := httptest.NewUnstartedServer(nil)
	t.Cleanup(desk.Close)
	resource := "http://" + desk.Listener.Addr().String() + "/mcp"
	desk.Config.Handler, err = start(t).Handler(provider.URL+"/dev", resource)
	must(t, err)
	desk.Start()

	for _, name := range []string{"alice", "bob"} {
		token := issuer.Token(devissuer.Token{
			Subject: name, Client: "agent", Audience: resource, Scopes: []string{"tickets:read"},
			Claims: map[string]string{"team": "billing"}, // which the operator has not said to trust
		})
		link := func() transport.Interface {
			link, err := transport.NewStreamableHTTP(resource, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
			must(t, err)
			return link
		}
		contains(t, call(t, link(), "search_tickets", Search{Limit: 10}), "You are in no team")
		contains(t, call(t, link(), "get_ticket", chargedTwice), "Not found")
		contains(t, call(t, link(), "get_ticket", lateParcel), "Not found")
	}
}

func start(t *testing.T) *framework.Service {
	t.Helper()
	config := filepath.Join(t.TempDir(), "config.toml")
	must(t, os.WriteFile(config, []byte(`page.client_id = "approvals"`), 0o600))
	service, err := newServer().Start(t.Context(), framework.Options{State: t.TempDir(), Config: config})
	must(t, err)
	t.Cleanup(func() { must(t, service.Close()) })
	return service
}

// call makes one call with mcp-go's client, and returns the result's text.
func call(t *testing.T, link transport.Interface, tool string, args any) string {
	t.Helper()
	c := client.NewClient(link)
	defer c.Close()
	must(t, c.Start(t.Context()))
	_, err := c.Initialize(t.Context(), mcp.InitializeRequest{})
	must(t, err)
	result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
	must(t, err)
	return mcp.GetTextFromContent(result.Content[0])
}
