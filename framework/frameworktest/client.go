package frameworktest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/internal/schema"
)

// A Client calls the server as one user. It is safe for concurrent use.
type Client struct {
	kit       *Kit
	user      framework.User
	anonymous bool
}

// As returns the client of the user with this name, who holds the given
// scopes, or all of them if none is given.
func (k *Kit) As(name string, scopes ...string) *Client {
	return k.AsUser(framework.User{Name: name, Scopes: scopes})
}

// AsUser is As for a user with claims, such as a tenant or a role, or a client id.
func (k *Kit) AsUser(u framework.User) *Client { return &Client{kit: k, user: u} }

// Token returns an access token of the user's.
func (c *Client) Token() string {
	r, key := c.kit.running.Load(), fmt.Sprintf("%#v", c.user)
	token, ok := r.tokens.Load(key)
	if !ok {
		token, _ = r.tokens.LoadOrStore(key, r.token(c.user))
	}
	return token.(string)
}

// Call calls a tool. args is the tool's input struct, a map, or a string of
// JSON. If the server asks for approval, answer through the result.
func (c *Client) Call(tool string, args any) *Result {
	c.kit.t.Helper()
	return c.send(mcp.MethodToolsCall, params{Name: tool, Arguments: c.kit.encode(args)})
}

// Read reads a resource.
func (c *Client) Read(uri string) *Result {
	c.kit.t.Helper()
	return c.send(mcp.MethodResourcesRead, params{URI: uri})
}

// GetPrompt gets a prompt.
func (c *Client) GetPrompt(name string, args map[string]string) *Result {
	c.kit.t.Helper()
	return c.send(mcp.MethodPromptsGet, params{Name: name, Arguments: c.kit.encode(args)})
}

// Tools returns the names of the tools that the user is shown.
func (c *Client) Tools() (names []string) {
	c.kit.t.Helper()
	for _, t := range c.tools() {
		names = append(names, t.Name)
	}
	return names
}

type tool struct {
	Name  string `json:"name"`
	Input *shape `json:"inputSchema"`
	Meta  struct {
		Effect framework.Effect `json:"dev.masugata/effect"`
		Scopes []string         `json:"dev.masugata/scopes"`
	} `json:"_meta"`
}

func (c *Client) tools() []tool {
	c.kit.t.Helper()
	var list struct {
		Result struct {
			Tools []tool `json:"tools"`
		} `json:"result"`
	}
	c.kit.must(json.Unmarshal([]byte(c.send(mcp.MethodToolsList, params{}).OK().Raw), &list))
	return list.Result.Tools
}

func (k *Kit) encode(args any) jsontext.Value {
	k.t.Helper()
	if text, ok := args.(string); ok {
		return jsontext.Value(text)
	}
	encoded, err := json.Marshal(args, json.Deterministic(true))
	k.must(err)
	if t := reflect.TypeOf(args); t != nil && t.Kind() == reflect.Struct {
		var s shape
		if input, problems := schema.NewInput(t); problems == nil && json.Unmarshal(input.Schema(), &s) == nil {
			return s.withDates(encoded)
		}
	}
	return encoded
}

// withDates cuts the times in v to their dates, wherever s wants a date.
func (s *shape) withDates(v jsontext.Value) jsontext.Value {
	var (
		members map[string]jsontext.Value
		items   []jsontext.Value
	)
	switch {
	case s == nil:
	case s.Format == "date" && bytes.IndexByte(v, 'T') == len(`"2030-01-31`):
		return append(v[:len(`"2030-01-31`)].Clone(), '"')
	case v.Kind() == '{' && json.Unmarshal(v, &members) == nil:
		for name, member := range members {
			members[name] = cmp.Or(s.Properties[name], s.values()).withDates(member)
		}
		v, _ = json.Marshal(members, json.Deterministic(true))
	case v.Kind() == '[' && json.Unmarshal(v, &items) == nil:
		for i, item := range items {
			items[i] = s.Items.withDates(item)
		}
		v, _ = json.Marshal(items)
	}
	return v
}

type params struct {
	Name      string            `json:"name,omitzero"`
	URI       string            `json:"uri,omitzero"`
	Arguments jsontext.Value    `json:"arguments,omitzero"`
	State     string            `json:"requestState,omitzero"`
	Responses jsontext.Value    `json:"inputResponses,omitzero"`
	Ref       map[string]string `json:"ref,omitzero"`
	Argument  map[string]string `json:"argument,omitzero"`
	Meta      jsontext.Value    `json:"_meta"`
}

const (
	version = mcp.ProtocolVersion20260728
	meta    = `{"` + mcp.MetaKeyProtocolVersion + `":"` + version + `","` + mcp.MetaKeyClientInfo + `":{"name":"masugata","version":"1"},"` +
		mcp.MetaKeyClientCapabilities + `":{"elicitation":{"form":{},"url":{}}}}`
)

func (c *Client) send(method mcp.MCPMethod, p params) *Result {
	k := c.kit
	k.t.Helper()
	p.Meta = jsontext.Value(meta)
	body, err := json.Marshal(struct {
		JSONRPC string        `json:"jsonrpc"`
		ID      int           `json:"id"`
		Method  mcp.MCPMethod `json:"method"`
		Params  params        `json:"params"`
	}{mcp.JSONRPC_VERSION, 1, method, p}, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	k.must(err)
	req, err := http.NewRequest(http.MethodPost, k.URL, bytes.NewReader(body))
	k.must(err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(mcp.HeaderProtocolVersion, version)
	req.Header.Set(mcp.HeaderMethod, string(method))
	if name := p.Name + p.URI; name != "" {
		encoded, _ := mcp.EncodeHeaderValue(name) // any string can be
		req.Header.Set(mcp.HeaderName, encoded)
	}
	if !c.anonymous {
		req.Header.Set("Authorization", "Bearer "+c.Token())
	}
	resp, err := k.http.Client().Do(req)
	k.must(err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	k.must(err)

	r := &Result{Raw: string(reply), Status: resp.StatusCode, client: c, method: method, params: p}
	k.must(r.parse())
	return r
}
