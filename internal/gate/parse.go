package gate

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// The budgets of one message, besides its size.
const (
	maxDepth    = 64
	maxElements = 100_000  // values and names
	maxEnvelope = 64 << 10 // bytes outside the arguments, _meta included
	maxID       = 256      // bytes of a request id or progress token
)

// AnswerKey is the key of the input request for an approval, and of its response.
const AnswerKey = "approval"

// A parser reads one message in a single pass, keeping only what the gate
// needs. After a fault it reads on, since the id to answer may come last.
type parser struct {
	r        *Request
	in       bytes.Buffer
	dec      jsontext.Decoder
	err      error // the message is not JSON; every method then does nothing
	elements int
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// parse fills in r from raw, or sets its Fault.
func (r *Request) parse(raw []byte) {
	p := parsers.Get().(*parser)
	r.raw = raw
	p.r, p.in = r, *bytes.NewBuffer(raw)
	p.err, p.elements = nil, 0
	// Inside the arguments these two are the decoder's to refuse, with a path.
	p.dec.Reset(&p.in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p.message()
	if _, err := p.dec.ReadToken(); p.err != nil || !errors.Is(err, io.EOF) {
		r.refuse(NewFault("malformed", mcp.PARSE_ERROR, "The message is not one JSON value.").withStatus(http.StatusBadRequest))
	}
	if len(raw)-len(r.Arguments) > maxEnvelope {
		r.refuse(overBudget("bytes outside the arguments", maxEnvelope))
	}
	if r.id == nil && r.Fault != nil && r.Fault.status == http.StatusRequestEntityTooLarge {
		r.id = trailingID(raw)
	}
	p.r, p.in = nil, bytes.Buffer{}
	p.dec.Reset(&p.in)
	parsers.Put(p)
}

// tailBytes is as much of a message's end as trailingID needs.
const tailBytes = 2 * maxID

var idAtEnd = regexp.MustCompile(`,\s*"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-\[\]-~]*")\s*}\s*$`)

// trailingID finds the id of a message that was too large to read to its end.
// Some clients write it last, and would wait in vain for a refusal without it.
func trailingID(raw []byte) jsontext.Value {
	if m := idAtEnd.FindSubmatch(raw[max(0, len(raw)-tailBytes):]); m != nil {
		return m[1]
	}
	return nil
}

func (p *parser) message() {
	var (
		r                  = p.r
		version, name, uri string
		response           bool
	)
	p.object("the message", []string{"jsonrpc", "id", "method", "params", "result", "error"}, func(member string) {
		switch member {
		case "jsonrpc":
			version = p.text(member)
		case "id":
			r.id = p.id(member)
		case "method":
			r.Method = mcp.MCPMethod(p.text(member))
		case "params":
			name, uri = p.params()
		case "result":
			response, r.Answer = true, p.answer()
		case "error":
			response = true
			p.skip()
		}
	})
	r.Name = name
	if r.Method == mcp.MethodResourcesRead {
		r.Name = uri
	}
	switch {
	case p.err != nil:
	case version != mcp.JSONRPC_VERSION:
		r.refuse(malformed(`jsonrpc must be "2.0"`))
	case response == (r.Method != ""):
		r.refuse(malformed("a message has either a method, or a result or error"))
	}
}

var paramNames = []string{
	"name", "uri", "arguments", "_meta", "requestState", "inputResponses", "requestId", "capabilities", "clientInfo",
	"ref", "argument", "context",
}

func (p *parser) params() (name, uri string) {
	r := p.r
	p.object("params", paramNames, func(member string) {
		switch member {
		case "name":
			name = p.text(member)
		case "uri":
			uri = p.text(member)
		case "arguments":
			r.Arguments = p.skip()
		case "_meta":
			p.meta()
		case "requestState":
			r.State = p.text(member)
		case "inputResponses":
			start := p.dec.InputOffset()
			p.object(member, []string{AnswerKey}, func(string) { r.Answer = p.answer() })
			r.responses = bytes.TrimLeft(r.raw[start:p.dec.InputOffset()], ": \t\r\n")
		case "ref":
			r.complete.ref = p.skip()
		case "argument":
			r.complete.argument = p.skip()
		case "context":
			r.complete.context = p.skip()
		case "requestId":
			r.cancels = p.id(member)
		case "capabilities": // of initialize
			p.capabilities()
		case "clientInfo":
			p.clientInfo()
		}
	})
	return name, uri
}

var metaNames = []string{mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities, mcp.MetaKeyClientInfo, "progressToken", "traceparent", "tracestate"}

func (p *parser) meta() {
	r := p.r
	p.object("_meta", metaNames, func(member string) {
		switch member {
		case mcp.MetaKeyProtocolVersion:
			r.version = p.text(member)
		case mcp.MetaKeyClientCapabilities:
			r.declared = p.capabilities()
		case mcp.MetaKeyClientInfo:
			p.clientInfo()
		case "progressToken":
			if p.dec.PeekKind() == 'n' {
				p.skip()
			} else {
				r.progressToken = p.id(member).Clone() // late progress can outlive the message
			}
		case "traceparent":
			r.TraceParent = p.text(member)
		case "tracestate":
			r.TraceState = p.text(member)
		}
	})
}

// maxClientName bounds what a session keeps of a name. The longest that matters is far shorter.
const maxClientName = 64

// clientInfo reads the client's name. Nothing else depends on it, so a malformed one is no fault.
func (p *parser) clientInfo() {
	if p.dec.PeekKind() != '{' {
		p.skip()
		return
	}
	p.object("clientInfo", []string{"name"}, func(string) {
		name := unquote(p.skip())
		p.r.clientName = string(name[:min(len(name), maxClientName)])
	})
}

func (p *parser) capabilities() (present bool) {
	r := p.r
	return p.object("capabilities", []string{"elicitation"}, func(member string) {
		declared := p.object(member, []string{"form", "url"}, func(mode string) {
			if p.object(mode, nil, nil) {
				r.Form, r.URL = r.Form || mode == "form", r.URL || mode == "url"
			}
		})
		r.Form = r.Form || declared && !r.URL // naming no mode means forms
	})
}

// answer returns nil for anything but an elicitation result.
func (p *parser) answer() *Answer {
	var a Answer
	if raw := p.skip(); len(raw) > maxEnvelope || json.Unmarshal(raw, &a) != nil {
		return nil
	}
	return &a
}

// object reads an object, and reports whether there was one; null is none. It
// calls visit to read the value of each member named in names, and skips the rest.
func (p *parser) object(what string, names []string, visit func(name string)) bool {
	if kind := p.dec.PeekKind(); kind != '{' {
		p.skip()
		if kind != 'n' && p.err == nil {
			p.r.refuse(malformed(what + " must be an object"))
		}
		return false
	}
	var seen uint
	for p.token(); p.err == nil && p.dec.PeekKind() != '}'; {
		name := unquote(p.skip())
		switch i := slices.IndexFunc(names, func(n string) bool { return n == string(name) }); {
		case i < 0:
			p.skip()
		case seen&(1<<i) != 0:
			p.r.refuse(malformed(names[i] + " is given twice"))
			p.skip()
		default:
			seen |= 1 << i
			visit(names[i])
		}
	}
	p.token()
	return true
}

// text reads a string; null is the empty one.
func (p *parser) text(what string) string {
	v := p.skip()
	if v.Kind() != '"' && v.Kind() != 'n' && p.err == nil {
		p.r.refuse(NewFault("malformed", mcp.INVALID_PARAMS, "Invalid request: %s must be a string.", what))
	}
	return string(unquote(v))
}

// id reads a string or number, and keeps its spelling.
func (p *parser) id(what string) jsontext.Value {
	v := p.skip()
	if len(v) <= maxID && (v.Kind() == '0' || v.Kind() == '"' && v.IsValid()) {
		return v
	}
	if p.err == nil {
		p.r.refuse(malformed(what + " must be a short string or a number"))
	}
	return nil
}

// skip reads the next value and returns its bytes.
func (p *parser) skip() jsontext.Value {
	start, depth := p.dec.InputOffset(), p.dec.StackDepth()
	for p.token(); p.err == nil && p.dec.StackDepth() > depth; {
		p.token()
	}
	if p.err != nil {
		return nil
	}
	v := p.r.raw[start:p.dec.InputOffset()]
	for v[0] <= ' ' || v[0] == ':' || v[0] == ',' {
		v = v[1:]
	}
	return v
}

// token reads one token and charges it to the budgets.
func (p *parser) token() {
	if p.err != nil {
		return
	}
	var t jsontext.Token
	t, p.err = p.dec.ReadToken()
	if p.r.Fault != nil {
		return
	}
	if kind := t.Kind(); kind != '}' && kind != ']' {
		p.elements++
	}
	if p.elements > maxElements {
		p.r.refuse(overBudget("elements", maxElements))
	}
	if p.dec.StackDepth() > maxDepth {
		p.r.refuse(overBudget("levels of nesting", maxDepth))
	}
}

// unquote returns the content of a JSON string, and nil for any other value.
func unquote(v jsontext.Value) []byte {
	if v.Kind() != '"' {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // what is not UTF-8 becomes U+FFFD, and names nothing
	return text
}
