package gate

import (
	"bytes"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/catalog"
)

// lists says what each list holds, and in which member of the result.
var lists = map[mcp.MCPMethod]struct {
	member    string
	kind      catalog.Kind
	templates bool
}{
	mcp.MethodToolsList:              {"tools", catalog.Tool, false},
	mcp.MethodPromptsList:            {"prompts", catalog.Prompt, false},
	mcp.MethodResourcesList:          {"resources", catalog.Resource, false},
	mcp.MethodResourcesTemplatesList: {"resourceTemplates", catalog.Resource, true},
}

// List returns the result of a list method, with the endpoints that scopes allow.
// The definitions are JSON already, so they are only joined.
func List(method mcp.MCPMethod, endpoints []*catalog.Endpoint, scopes []string) []byte {
	list := lists[method]
	parts := append(make([][]byte, 0, 2*len(endpoints)+2), []byte(`{"`+list.member+`":[`))
	comma := []byte(",")
	for _, e := range endpoints {
		if e.Kind == list.kind && e.IsTemplate() == list.templates && e.VisibleTo(scopes) {
			if len(parts) > 1 {
				parts = append(parts, comma)
			}
			parts = append(parts, e.Definition)
		}
	}
	return bytes.Join(append(parts, []byte("]}")), nil)
}
