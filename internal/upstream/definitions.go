package upstream

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
)

const (
	maxDefinitions     = 100_000
	maxDefinitionBytes = 4 << 20
	maxTotalBytes      = 16 << 20
)

// Definitions is what a server shows to a model. It converts to a lint.Server.
type Definitions struct {
	Name, Instructions string
	// Resources holds resource templates too.
	Tools, Prompts, Resources [][]byte
}

// A Kind is one of the paged lists. Its value is the list's key in a result.
type Kind string

const (
	tools     Kind = "tools"
	prompts   Kind = "prompts"
	resources Kind = "resources"
	templates Kind = "resourceTemplates"
)

// Kinds holds every Kind.
var Kinds = []Kind{tools, prompts, resources, templates}

// Of returns the list that holds definitions of kind k.
func (d *Definitions) Of(k Kind) *[][]byte {
	switch k {
	case tools:
		return &d.Tools
	case prompts:
		return &d.Prompts
	}
	return &d.Resources
}

// Split splits an array of named objects, and leaves each as it was written.
func Split(array jsontext.Value) ([][]byte, error) {
	var values []jsontext.Value
	if json.Unmarshal(array, &values, safejson.Lenient) != nil {
		return nil, errors.New("not an array")
	}
	list := make([][]byte, len(values))
	for i, value := range values {
		if Name(value) == "" {
			return nil, fmt.Errorf(`entry %d is not an object with a "name"`, i+1)
		}
		list[i] = value
	}
	return list, nil
}

// Name returns the name in a definition, or "" if it has none.
func Name(definition []byte) string {
	var named struct {
		Name jsontext.Value `json:"name"`
	}
	if json.Unmarshal(definition, &named, safejson.Lenient) != nil {
		return ""
	}
	return Text(named.Name)
}

// A Budget bounds the definitions that are held and judged together.
type Budget struct{ definitions, values, bytes int }

// Spend counts d, and returns an error once a limit has been passed.
func (b *Budget) Spend(d Definitions) error {
	all := slices.Concat(d.Tools, d.Prompts, d.Resources)
	if d.Instructions != "" {
		quoted, _ := jsontext.AppendQuote(nil, d.Instructions) // the only error is invalid UTF-8, which is replaced
		all = append(all, quoted)
	}
	for _, definition := range all {
		size := safejson.Size(definition)
		b.definitions++
		b.values += safejson.Count(definition).Values
		b.bytes += size
		switch {
		case size > maxDefinitionBytes:
			return fmt.Errorf("a definition is larger than the limit of %d MiB", maxDefinitionBytes>>20)
		case b.definitions > maxDefinitions:
			return fmt.Errorf("more than the limit of %d definitions", maxDefinitions)
		case b.values > safejson.MaxValues:
			return safejson.ErrTooMany
		case b.bytes > maxTotalBytes:
			return fmt.Errorf("the definitions together are larger than the limit of %d MiB", maxTotalBytes>>20)
		}
	}
	return nil
}
