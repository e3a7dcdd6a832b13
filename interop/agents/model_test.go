package agents

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// A call is one that the model makes. With no server, the tool is the client's own.
type call struct {
	server, tool string
	args         string // JSON
}

// name returns the tool's name as a client with this format gives it to the model.
func (c call) name(format string) string {
	if c.server == "" {
		return c.tool
	}
	return fmt.Sprintf(format, c.server, c.tool)
}

// A model answers each turn with the next call of its script, and then with "Finished."
type model struct {
	api api

	mu     sync.Mutex
	script []call
	turns  int
	last   string // the request of the last turn, which holds the whole conversation
}

// offersTools tells a turn from a client's side questions, such as for a title.
var offersTools = regexp.MustCompile(`"tools":\s*\[\s*\{`).Match

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !strings.HasSuffix(r.URL.Path, m.api.path) {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns++
	events := m.api.say(m.turns)
	if offersTools(body) {
		m.last = string(body)
		if len(m.script) > 0 {
			events = m.api.call(m.turns, m.script[0])
			m.script = m.script[1:]
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind := eventType(event); kind != nil {
			fmt.Fprintf(w, "event: %s\n", kind[1])
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

var eventType = regexp.MustCompile(`^\{"type":"([^"]+)"`).FindStringSubmatch

func (m *model) will(calls ...call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = calls
}

// heard returns how often text is in the conversation.
func (m *model) heard(text string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Count(m.last, text)
}

// An api gives the events of one streamed answer, in a vendor's format.
type api struct {
	path string
	say  func(turn int) []string
	call func(turn int, c call) []string
}

var messagesAPI = api{
	path: "/messages",
	say: func(turn int) []string {
		return message(turn, `{"type":"text","text":""}`, `{"type":"text_delta","text":"Finished."}`, "end_turn")
	},
	call: func(turn int, c call) []string {
		block := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, turn, c.name("mcp__%s__%s"))
		return message(turn, block, fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, c.args), "tool_use")
	},
}

func message(turn int, block, delta, stop string) []string {
	return []string{
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1}}}`, turn),
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

var responsesAPI = api{
	path: "/responses",
	say: func(turn int) []string {
		return response(turn, `"type":"message","role":"assistant","content":[{"type":"output_text","text":"Finished."}]`)
	},
	call: func(turn int, c call) []string {
		item := fmt.Sprintf(`"type":"function_call","call_id":"call_%d","name":%q,"arguments":%q`, turn, c.tool, c.args)
		if c.server != "" {
			item += `,"namespace":"mcp__` + c.server + `"`
		}
		return response(turn, item)
	},
}

func response(turn int, item string) []string {
	return []string{
		fmt.Sprintf(`{"type":"response.output_item.done","item":{"id":"item_%d",%s}}`, turn, item),
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"response_%d"}}`, turn),
	}
}

var geminiAPI = api{
	path: ":streamGenerateContent",
	say:  func(int) []string { return candidate(`{"text":"Finished."}`) },
	call: func(_ int, c call) []string {
		args := `{"wait_for_previous":true,` + c.args[1:] // as Gemini CLI tells its model to
		return candidate(fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, c.name("mcp_%s_%s"), args))
	},
}

func candidate(part string) []string {
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}

var chatAPI = api{
	path: "/chat/completions",
	say:  func(int) []string { return completion(`"content":"Finished."`, "stop") },
	call: func(turn int, c call) []string {
		delta := fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","function":{"name":%q,"arguments":%q}}]`, turn, c.name("%s_%s"), c.args)
		return completion(delta, "tool_calls")
	},
}

func completion(delta, finish string) []string {
	return []string{`{"choices":[{"index":0,"delta":{"role":"assistant",` + delta + `},"finish_reason":"` + finish + `"}]}`, "[DONE]"}
}
