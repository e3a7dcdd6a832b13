// Package person puts a server's questions to the person at the terminal.
package person

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

const (
	maxTries         = 3
	maxQuestionBytes = 1 << 20
)

// A Person answers a server's questions at a terminal. Saying nothing, saying
// no to everything and the end of input before a required field all decline.
type Person struct {
	out   io.Writer
	lines func() <-chan string
}

// New returns a person who reads out and types in. Nothing is read from
// in before the first question.
func New(in io.Reader, out io.Writer) *Person {
	return &Person{out: out, lines: sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go func() {
			defer close(lines)
			for scanner := bufio.NewScanner(in); scanner.Scan(); {
				lines <- strings.TrimSpace(scanner.Text())
			}
		}()
		return lines
	})}
}

var decline = mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionDecline}

// Answer asks one question. It is an upstream.Asker.
func (p *Person) Answer(ctx context.Context, question mcp.ElicitationParams) mcp.ElicitationResponse {
	schema, err := json.Marshal(question.RequestedSchema)
	if len(question.Message)+len(question.URL)+len(schema) > maxQuestionBytes {
		fmt.Fprintf(p.out, "Declined: the server's question is larger than the limit of %d MiB.\n", maxQuestionBytes>>20)
		return decline
	}
	// The bar keeps the server's lines from posing as ours.
	fmt.Fprintf(p.out, "The server asks:\n  | %s\n", strings.ReplaceAll(sanitize.Reveal(question.Message), "\n", "\n  | "))
	if question.Mode == mcp.ElicitationModeURL {
		return p.visit(ctx, question.URL)
	}
	var form struct {
		Properties map[string]field `json:"properties"`
		Required   []string         `json:"required"`
	}
	if err != nil || json.Unmarshal(schema, &form) != nil {
		fmt.Fprintln(p.out, "Declined: the form cannot be read.")
		return decline
	}
	if len(form.Properties) == 0 {
		return p.confirm(ctx, "Accept?", map[string]any{})
	}
	content, affirmed := map[string]any{}, false
	for _, name := range slices.Concat(form.Required, slices.Sorted(maps.Keys(form.Properties))) {
		f, unasked := form.Properties[name]
		if !unasked {
			continue
		}
		delete(form.Properties, name)
		required := slices.Contains(form.Required, name)
		value, ok := p.fill(ctx, f.prompt(name, required), f)
		if !ok && !required && ctx.Err() == nil {
			break // what was answered stands, and the rest is optional
		}
		if !ok || value == nil && required {
			return decline
		}
		if value != nil {
			content[name] = value
		}
		affirmed = affirmed || value != nil && value != false
		// Some servers look only at the action, so a first no must not be an accept.
		if required && value == false && len(form.Required) == 1 {
			return decline
		}
	}
	if !affirmed {
		return decline
	}
	return mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionAccept, Content: content}
}

// Pause returns at the next line, at the end of input, or when ctx ends.
func (p *Person) Pause(ctx context.Context, prompt string) {
	fmt.Fprintln(p.out, prompt)
	select {
	case <-p.lines():
	case <-ctx.Done():
	}
}

// visit shows a page's address. It neither opens nor fetches it.
func (p *Person) visit(ctx context.Context, address string) mcp.ElicitationResponse {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		fmt.Fprintln(p.out, "Declined: the page is not an http or https URL.")
		return decline
	}
	fmt.Fprintf(p.out, "It wants you to open a page at %s:\n  %s\n", strconv.QuoteToASCII(u.Host), sanitize.RevealLine(address))
	return p.confirm(ctx, "Have you finished there?", nil)
}

func (p *Person) confirm(ctx context.Context, question string, content any) mcp.ElicitationResponse {
	if value, _ := p.fill(ctx, question+" [y/N] ", field{Type: "boolean"}); value != true {
		return decline
	}
	return mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionAccept, Content: content}
}

// fill asks until it has a value for f, which is nil if the field is left empty.
func (p *Person) fill(ctx context.Context, prompt string, f field) (value any, ok bool) {
	for range maxTries {
		fmt.Fprint(p.out, prompt)
		var line string
		select {
		case line, ok = <-p.lines():
		case <-ctx.Done():
			ok = false
		}
		if !ok {
			fmt.Fprintln(p.out, "\nNo answer.")
			return nil, false
		}
		value, err := f.parse(line)
		if err == nil {
			return value, true
		}
		fmt.Fprintf(p.out, "That is %v.\n", err)
	}
	return nil, false
}
