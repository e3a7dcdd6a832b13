package rig

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	modern = "2026-07-28"
	legacy = "2025-11-25"

	clientInfo = `{"name":"masugata","version":"1.0.0"}` // a client that shows a form whole
	modernMeta = `"io.modelcontextprotocol/protocolVersion":"` + modern + `","io.modelcontextprotocol/clientInfo":` + clientInfo +
		`,"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}`

	// Ids have one width, so that a new one can be written over the last.
	head    = `{"jsonrpc":"2.0","id":`
	firstID = 1_000_000_000
)

// A Message is a request. Its parts are JSON text, and are sent unchecked.
type Message struct {
	Method     string // tools/call if empty
	Tool, Args string
	Params     string // further members of params, each with a comma after it
	Meta       string // further members of _meta, each with a comma after it
}

// Initialize opens a session of the protocol from before 2026.
var Initialize = Message{Method: "initialize", Params: `"protocolVersion":"` + legacy + `","capabilities":{},"clientInfo":` + clientInfo + ","}

// Ticket returns a call of echo_ticket.
func Ticket(body string) Message {
	return Message{Tool: "echo_ticket", Args: `{"id":"TCK-20481","priority":"normal","tags":["billing","login","eu-west"],"body":` + Quote(body) + "}"}
}

// Quote returns valid UTF-8 as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// A Request is an encoded Message. It serves one call at a time.
type Request struct {
	Line []byte // ends in a newline

	method, tool, version string
}

// Encode returns m in protocol 2026-07-28, unless it is Initialize.
func (m Message) Encode() *Request { return m.encode(m == Initialize) }

func (m Message) encode(old bool) *Request {
	r := &Request{method: m.Method, tool: m.Tool, version: legacy}
	params := m.Params
	if m.Method == "" {
		r.method, params = "tools/call", fmt.Sprintf(`%s"name":%q,"arguments":%s,`, params, m.Tool, m.Args)
	}
	if !old {
		r.version, params = modern, params+`"_meta":{`+m.Meta+modernMeta+"},"
	}
	r.Line = fmt.Appendf(nil, `%s%d,"method":%q,"params":{%s`, head, firstID, r.method, params)
	r.Line = append(bytes.TrimSuffix(r.Line, []byte(",")), "}}\n"...)
	return r
}

// A Reply is what the benchmarks read of a response.
type Reply struct {
	ID    jsontext.Value `json:"id"`
	Error *struct {
		Message string `json:"message"`
	} `json:"error"`
	Result *struct {
		IsError bool   `json:"isError"`
		State   string `json:"requestState"`
		Meta    struct {
			Refusal struct {
				Code string `json:"code"`
			} `json:"dev.masugata/refusal"`
		} `json:"_meta"`
	} `json:"result"`
}

// Parse reads a response.
func Parse(text []byte) (r Reply, err error) {
	if json.Unmarshal(text, &r) != nil || (r.Error == nil) == (r.Result == nil) {
		return r, fmt.Errorf("not a response: %.300q", text)
	}
	return r, nil
}

// OK reports whether r is a finished result that is no error.
func (r Reply) OK() bool { return r.Result != nil && !r.Result.IsError && r.Result.State == "" }
