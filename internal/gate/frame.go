package gate

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/pipeline"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A result has the members of a refusal's, a resource's or a prompt's.
type result struct {
	Content  []block     `json:"content,omitzero"`
	IsError  bool        `json:"isError,omitzero"`
	Contents []*contents `json:"contents,omitzero"`
	Messages []message   `json:"messages,omitzero"`
}

type block struct {
	Type     string    `json:"type"`
	Text     *string   `json:"text,omitzero"`
	MIMEType string    `json:"mimeType,omitzero"`
	Data     []byte    `json:"data,omitzero"`
	Resource *contents `json:"resource,omitzero"`
}

type contents struct {
	URI      string `json:"uri"`
	MIMEType string `json:"mimeType"`
	Text     string `json:"text,omitzero"`
	Blob     []byte `json:"blob,omitzero"`
}

type message struct {
	Role    mcp.Role `json:"role"`
	Content block    `json:"content"`
}

func (r *Request) frameValue(e *catalog.Endpoint, v *pipeline.Value, labels pipeline.Labels) Reply {
	if e.Kind == catalog.Tool {
		return Reply{Output: v, Meta: labelMeta[labels]}
	}
	defer v.Free()
	var framed result
	switch e.Kind {
	case catalog.PromptCompleter, catalog.ResourceCompleter:
		return frameCompletions(v, labels)
	case catalog.Resource:
		files := v.Attachments
		if !v.Empty() || len(files) == 0 {
			files = slices.Insert(files, 0, pipeline.Attachment{MediaType: "application/json", Data: v.JSON, Text: true})
		}
		for _, f := range files {
			framed.Contents = append(framed.Contents, contentsOf(r.shownURI(), f))
		}
	case catalog.Prompt:
		blocks := []block{textBlock(e.Text)}
		if !v.Empty() {
			blocks = append(blocks, textBlock(string(v.JSON)))
		}
		for _, b := range append(blocks, attachedBlocks(v)...) {
			framed.Messages = append(framed.Messages, message{mcp.RoleUser, b})
		}
	}
	return Reply{Result: encode(framed), Meta: labelMeta[labels]}
}

// appendOutput appends the members of a tool's result. It has the same JSON twice,
// since each client shows the model only one. Most calls end here, and an encoder
// would add a twentieth to a small one by reading that JSON again.
func appendOutput(dst []byte, v *pipeline.Value) []byte {
	dst = append(dst, `"content":[{"type":"text","text":`...)
	dst, _ = jsontext.AppendQuote(dst, v.JSON) // which is valid UTF-8
	dst = append(dst, '}')
	for _, b := range attachedBlocks(v) {
		dst = append(dst, ',')
		dst = append(dst, encode(b)...)
	}
	dst = append(dst, `],"structuredContent":`...)
	return append(dst, v.JSON...)
}

// encode cannot fail, since the pipeline's texts are valid UTF-8.
func encode[T result | block](v T) []byte {
	encoded, _ := json.Marshal(v)
	return encoded
}

func textBlock(text string) block { return block{Type: "text", Text: &text} }

func attachedBlocks(v *pipeline.Value) (blocks []block) {
	for i, f := range v.Attachments {
		class, _, _ := strings.Cut(f.MediaType, "/")
		if class == "image" || class == "audio" {
			blocks = append(blocks, block{Type: class, MIMEType: f.MediaType, Data: f.Data})
		} else {
			blocks = append(blocks, block{Type: "resource", Resource: contentsOf(fmt.Sprintf("attachment:%d", i+1), f)})
		}
	}
	return blocks
}

func contentsOf(uri string, f pipeline.Attachment) *contents {
	if f.Text {
		return &contents{URI: uri, MIMEType: f.MediaType, Text: string(f.Data)}
	}
	return &contents{URI: uri, MIMEType: f.MediaType, Blob: f.Data}
}

// shownURI is the URI that was asked for, fit to go back to the model.
func (r *Request) shownURI() string {
	uri, _ := sanitize.Cleaner{Extra: []*sanitize.Secrets{r.Caller.Secrets()}}.Clean(r.Name, true)
	return uri
}

// labelMeta has the members of _meta for each pair of labels. No vocabulary for
// trust is ratified, so results carry both that are in use.
var labelMeta = func() map[pipeline.Labels][]byte {
	meta := map[pipeline.Labels][]byte{}
	for untrusted, integrity := range map[bool]string{false: "trusted", true: "untrusted"} {
		for private, confidentiality := range map[bool]string{false: "public", true: "private"} {
			meta[pipeline.Labels{Untrusted: untrusted, Private: private}] = fmt.Appendf(nil,
				`"io.modelcontextprotocol/trust-annotations":{"untrusted":%t,"sensitive":%t},"ifc":{"integrity":%q,"confidentiality":%q}`,
				untrusted, private, integrity, confidentiality)
		}
	}
	return meta
}()

// refusalDetail is what a program can read of a refusal.
type refusalDetail struct {
	Code       string `json:"code"`
	RetryAfter int    `json:"retryAfterSeconds,omitempty"`
	URI        string `json:"uri,omitempty"`
}

// frameRefusal makes a result with isError where the protocol has one, and otherwise an error.
func (r *Request) frameRefusal(refusal *pipeline.Refusal, labels pipeline.Labels) Reply {
	if r.Fault != nil && r.Fault.Rule == refusal.Code {
		return r.Fault.Reply()
	}
	detail := refusalDetail{Code: refusal.Code, RetryAfter: refusal.Seconds()}
	// The specification asks for a protocol error when a client's requestState does not hold.
	badState := refusal.Code == approval.RuleInvalid && r.Modern() && !r.waited
	if r.Method == mcp.MethodToolsCall && !refusal.Overall && refusal.Scopes == nil && !badState {
		framed := result{Content: []block{textBlock(refusal.Text)}, IsError: true}
		return Reply{Result: encode(framed), Meta: fmt.Appendf(nil, `"dev.masugata/refusal":%s,%s`, marshal(detail), labelMeta[labels])}
	}

	missingResource := refusal.Code == pipeline.CodeNotFound && r.Method == mcp.MethodResourcesRead
	if missingResource && len(r.Name) <= catalog.MaxURI {
		detail.URI = r.shownURI()
	}
	reply := Reply{
		Error:      &mcp.JSONRPCErrorDetails{Code: mcp.INTERNAL_ERROR, Message: refusal.Text, Data: detail},
		RetryAfter: refusal.Wait, Scopes: refusal.Scopes,
	}
	switch refusal.Code {
	case pipeline.CodeNotFound, pipeline.CodeInvalid, pipeline.CodeInvalidAnswer, pipeline.CodeDenied, approval.RuleInvalid:
		reply.Error.Code = mcp.INVALID_PARAMS
	case pipeline.CodeScope:
		reply.Error.Code, reply.Status = mcp.INVALID_REQUEST, http.StatusForbidden
	case pipeline.CodeUnavailable:
		reply.Status = http.StatusServiceUnavailable
	}
	if missingResource && !r.Modern() {
		reply.Error.Code = mcp.RESOURCE_NOT_FOUND
	}
	if refusal.Overall {
		reply.Status = http.StatusTooManyRequests
	}
	return reply
}
