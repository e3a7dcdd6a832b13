package upstream

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	maxPages    = 1000
	emptyCursor = `""`
)

// List returns the server's instructions, its tools, and the other lists that
// it declares. Some clients ask for tools whatever a server declares.
func (c *Client) List(ctx context.Context) (Definitions, error) {
	d := Definitions{Name: c.endpoint.Name, Instructions: c.hello.Instructions}
	err := c.run(ctx, func(ctx context.Context) error {
		for _, k := range Kinds {
			if k != tools && !c.declares(k) {
				continue
			}
			list, err := c.list(ctx, k)
			if err != nil {
				return fmt.Errorf("listing %s: %w", k, err)
			}
			*d.Of(k) = append(*d.Of(k), list...)
		}
		return nil
	})
	return d, err
}

func (c *Client) declares(k Kind) bool {
	switch k {
	case tools:
		return c.hello.Capabilities.Tools != nil
	case prompts:
		return c.hello.Capabilities.Prompts != nil
	}
	return c.hello.Capabilities.Resources != nil
}

// list reads every page of one list.
func (c *Client) list(ctx context.Context, k Kind) ([][]byte, error) {
	first, err := c.page(ctx, k, nil)
	promised := k == tools && c.declares(tools)
	if !promised && errors.Is(err, mcp.ErrMethodNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return c.readOn(ctx, k, first)
}

// readOn returns the definitions of the first page and of all that follow it.
//
// Clients follow an empty cursor, so it is followed here. But some servers mean
// "the end" by it, and then refuse it or start again from the top. So from an
// empty cursor on, repeats are dropped, and a full circle is the end.
func (c *Client) readOn(ctx context.Context, k Kind, first page) ([][]byte, error) {
	if first.next == nil {
		return first.definitions, nil
	}
	known := set{}
	all := known.add(first.definitions)
	followed := map[string]bool{}
	cursor := first.next
	for range maxPages - 1 {
		followed[string(cursor)] = true
		p, err := c.page(ctx, k, cursor)
		if string(cursor) == emptyCursor && errors.Is(err, mcp.ErrInvalidParams) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		unknown := known.add(p.definitions)
		if followed[emptyCursor] {
			p.definitions = unknown
		}
		all = append(all, p.definitions...)
		circled := len(unknown) == 0 && followed[string(p.next)]
		if p.next == nil || circled && (string(cursor) == emptyCursor || string(p.next) == emptyCursor) {
			return all, nil
		}
		cursor = p.next
	}
	return nil, fmt.Errorf("more than the limit of %d pages", maxPages)
}

type page struct {
	definitions [][]byte
	next        jsontext.Value // the cursor of the next page, if there is one
}

// errNoList means that a server did not answer with the list that was asked for.
var errNoList = errors.New("no list came")

// page reads the page at cursor, which is nil for the first.
func (c *Client) page(ctx context.Context, k Kind, cursor jsontext.Value) (page, error) {
	x := exchange{cursor: cursor}
	ctx = x.attach(ctx)
	var err error
	switch k {
	case tools:
		_, err = c.rpc.ListToolsByPage(ctx, mcp.ListToolsRequest{})
	case prompts:
		_, err = c.rpc.ListPromptsByPage(ctx, mcp.ListPromptsRequest{})
	case resources:
		_, err = c.rpc.ListResourcesByPage(ctx, mcp.ListResourcesRequest{})
	case templates:
		_, err = c.rpc.ListResourceTemplatesByPage(ctx, mcp.ListResourceTemplatesRequest{})
	}
	if err != nil {
		return page{}, fmt.Errorf("%w: %w", errNoList, err)
	}
	fields, err := ParseObject(x.result)
	if err != nil || fields.Get(string(k)) == nil {
		return page{}, errNoList
	}
	if fields.repeated != nil {
		return page{}, fields.repeated
	}
	definitions, err := Split(fields.Get(string(k)))
	return page{definitions, fields.NextCursor()}, err
}
