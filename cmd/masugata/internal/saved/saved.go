// Package saved reads a server's definitions from a file that someone saved.
package saved

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/upstream"
)

// ErrNotList means that a text has none of the shapes of a saved list.
var ErrNotList = errors.New("not a tools list")

// A List is what a saved list holds.
type List struct {
	upstream.Definitions
	// Partial says that a list names a next page, which was not saved.
	Partial bool
	// MaybePartial says that a list ends with an empty cursor. That names a next
	// page too, but some servers mean "the end" by it.
	MaybePartial bool
}

// A parser gathers the replies in one file.
type parser struct {
	List
	instructions []byte
	cursors      map[upstream.Kind]jsontext.Value // of the last page of each list that was met
}

// Parse reads a bare array of tools, a list result, or whole JSON-RPC replies:
// one, several in a row, or the event stream that curl saves.
func Parse(text []byte) (List, error) {
	if eventStream.Match(text) {
		text = eventData(text)
	}
	if safejson.Count(text).Values > safejson.MaxValues {
		return List{}, safejson.ErrTooMany
	}
	p := parser{cursors: map[upstream.Kind]jsontext.Value{}}
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), safejson.Lenient)
	for {
		value, err := dec.ReadValue()
		var syntax *jsontext.SyntacticError
		switch {
		case errors.Is(err, io.EOF) && len(p.cursors) > 0:
			return p.finish()
		case errors.As(err, &syntax):
			line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
			return List{}, fmt.Errorf("%w: invalid JSON on line %d (a list can have no comments or trailing commas)", ErrNotList, line)
		case err != nil:
			return List{}, ErrNotList
		}
		if err := p.add(value); err != nil {
			return List{}, err
		}
	}
}

var eventStream = regexp.MustCompile(`\A\s*(event|data|id|retry)?:`)

// eventData returns the data of an event stream, on the lines that it had.
func eventData(stream []byte) []byte {
	data := make([]byte, 0, len(stream))
	for line := range bytes.Lines(stream) {
		field, value, found := bytes.Cut(line, []byte(":"))
		switch {
		case found && string(field) == "data":
			data = append(data, value...)
		case found && slices.Contains([]string{"", "event", "id", "retry"}, string(field)):
			data = append(data, '\n')
		default:
			data = append(data, line...)
		}
	}
	return data
}

func (p *parser) finish() (List, error) {
	p.Instructions = string(p.instructions)
	for _, cursor := range p.cursors {
		if string(cursor) == `""` {
			p.MaybePartial = true
		} else if cursor != nil {
			p.Partial = true
		}
	}
	return p.List, new(upstream.Budget).Spend(p.Definitions)
}

func (p *parser) add(value jsontext.Value) error {
	if value.Kind() == jsontext.KindBeginArray {
		tools, err := upstream.Split(value)
		if err != nil || len(tools) > 0 && !slices.ContainsFunc(tools, looksLikeTool) {
			return fmt.Errorf("%w: an array, but not of tool definitions", ErrNotList)
		}
		p.Tools = append(p.Tools, tools...)
		p.cursors["tools"] = nil
		return nil
	}
	fields, err := upstream.ParseObject(value)
	if err != nil {
		return ErrNotList
	}
	reply := fields.Get("jsonrpc") != nil
	if reply && fields.Get("error") != nil && fields.Get("result") == nil {
		return fmt.Errorf("a JSON-RPC error reply, not a list: %.200s", fields.Get("error"))
	}
	found, err := p.addResult(fields)
	if err != nil {
		return err
	}
	if fields.Get("result") != nil {
		result, err := upstream.ParseObject(fields.Get("result"))
		if err != nil {
			return ErrNotList
		}
		foundInside, err := p.addResult(result)
		if err != nil {
			return err
		}
		found = found || foundInside
	}
	if !found && !reply {
		return ErrNotList
	}
	return nil
}

// addResult adds the lists in one result, and reports whether it had any.
func (p *parser) addResult(fields upstream.Object) (found bool, err error) {
	for _, k := range upstream.Kinds {
		array := fields.Get(string(k))
		if array.Kind() != jsontext.KindBeginArray {
			continue
		}
		page, err := upstream.Split(array)
		if err != nil {
			return false, cmp.Or(fields.Repeated(), fmt.Errorf("%s: %w", k, err))
		}
		*p.Of(k) = append(*p.Of(k), page...)
		p.cursors[k] = fields.NextCursor()
		found = true
	}
	p.instructions = append(p.instructions, upstream.Text(fields.Get("instructions"))...)
	if !found {
		// A client's config may repeat a key, and a reply may not.
		if fields.Get("jsonrpc") != nil || fields.Get("result") != nil || fields.Get("instructions") != nil {
			return false, fields.Repeated()
		}
		return false, nil
	}
	// Otherwise "tools": [] in a client's config would keep its servers from being judged.
	for _, key := range []string{"mcpServers", "servers", "mcp", "mcp.servers", "projects"} {
		if fields.Get(key).Kind() == jsontext.KindBeginObject {
			return false, fmt.Errorf("both a list of definitions and a client's config (%q)", key)
		}
	}
	return true, fields.Repeated()
}

func looksLikeTool(definition []byte) bool {
	var tool struct {
		Description jsontext.Value `json:"description"`
		InputSchema jsontext.Value `json:"inputSchema"`
	}
	return json.Unmarshal(definition, &tool, safejson.Lenient) == nil && (tool.Description != nil || tool.InputSchema != nil)
}
