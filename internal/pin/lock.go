// Package pin records what a server shows to a model, and finds what has
// changed since.
package pin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/textfile"
)

// DefaultFile is the usual name of a lock.
const DefaultFile = "masugata.lock"

const (
	format   = 1
	maxBytes = 64 << 20
	// maxValues leaves room for what a lock puts around each definition.
	maxValues = 2 * safejson.MaxValues
)

// The kinds of definition.
const (
	kindInstructions = "instructions"
	kindTool         = "tool"
	kindPrompt       = "prompt"
	kindResource     = "resource"
)

// A Lock holds definitions and their fingerprints.
type Lock struct {
	toolsOnly bool
	entries   []entry // by key; those that share a key stay in the server's order
}

type lockFile struct {
	Format      int     `json:"format"`
	ToolsOnly   bool    `json:"toolsOnly,omitzero"`
	Definitions []entry `json:"definitions"`
}

// A Server is all that one server shows to a model. A lint.Server converts to it.
type Server struct {
	Name, Instructions        string
	Tools, Prompts, Resources [][]byte
}

// New returns the lock of a whole server. It refuses a definition that clients
// could read in two ways: one with a repeated key or invalid Unicode.
func New(s Server) (*Lock, error) {
	lists := map[string][][]byte{kindTool: s.Tools, kindPrompt: s.Prompts, kindResource: s.Resources}
	if s.Instructions != "" {
		quoted, err := jsontext.AppendQuote(nil, s.Instructions)
		if err != nil {
			return nil, fmt.Errorf("instructions: %w", err)
		}
		lists[kindInstructions] = [][]byte{quoted}
	}
	var entries []entry
	for _, kind := range slices.Sorted(maps.Keys(lists)) {
		for i, definition := range lists[kind] {
			e, err := newEntry(kind, definition)
			if err != nil {
				return nil, fmt.Errorf("%s %d cannot be pinned: %w", kind, i+1, err)
			}
			entries = append(entries, e)
		}
	}
	return sorted(entries, false), nil
}

// NewTools returns the lock of a saved tools list, which says nothing about the
// server's instructions, prompts or resources.
func NewTools(tools [][]byte) (*Lock, error) {
	l, err := New(Server{Tools: tools})
	if err != nil {
		return nil, err
	}
	l.toolsOnly = true
	return l, nil
}

// NewAgent returns one lock for several servers, told apart by their names.
func NewAgent(servers []Server) (*Lock, error) {
	var entries []entry
	for _, s := range servers {
		l, err := New(s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		for _, e := range l.entries {
			e.Server = s.Name
			entries = append(entries, e)
		}
	}
	return sorted(entries, false), nil
}

func sorted(entries []entry, toolsOnly bool) *Lock {
	slices.SortStableFunc(entries, compareKeys)
	return &Lock{toolsOnly: toolsOnly, entries: entries}
}

func compareKeys(a, b entry) int {
	return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// KeepOthers adds to l what pinned holds for other servers than those named.
func (l *Lock) KeepOthers(pinned *Lock, servers []string) {
	for _, e := range pinned.entries {
		if e.Server != "" && !slices.Contains(servers, e.Server) {
			l.entries = append(l.entries, e)
		}
	}
	slices.SortStableFunc(l.entries, compareKeys)
}

// Len returns the number of definitions.
func (l *Lock) Len() int { return len(l.entries) }

// ToolsOnly reports whether l records nothing but tools.
func (l *Lock) ToolsOnly() bool { return l.toolsOnly }

// Read reads a lock. It refuses one in which a definition, the part that a
// person reviews, is not what the name and fingerprint beside it stand for.
func Read(path string) (*Lock, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	l, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid lock: %w", path, err)
	}
	return l, nil
}

func parse(text []byte) (*Lock, error) {
	if safejson.Count(text).Values > maxValues {
		return nil, fmt.Errorf("it has more than the limit of %d JSON values", maxValues)
	}
	if safejson.Size(text) > maxBytes {
		return nil, fmt.Errorf("with its hidden characters escaped, it is larger than the limit of %d bytes", maxBytes)
	}
	var file lockFile
	err := json.Unmarshal(text, &file, json.RejectUnknownMembers(true))
	switch {
	case file.Format > format: // a later format may well have members that this one lacks
		return nil, fmt.Errorf("it has format %d, and this program reads format %d", file.Format, format)
	case err != nil:
		return nil, err
	case file.Format != format || file.Definitions == nil:
		return nil, errors.New(`it needs "format": 1 and "definitions"`)
	}
	for i, stored := range file.Definitions {
		e, err := newEntry(stored.Kind, stored.Definition)
		switch {
		case err != nil:
			return nil, fmt.Errorf("definition %d: %w", i+1, err)
		case e.SHA256 != stored.SHA256 || e.Name != stored.Name:
			return nil, fmt.Errorf("the definition of %s does not match its name and fingerprint", stored.label())
		case file.ToolsOnly && e.Kind != kindTool:
			return nil, fmt.Errorf(`it is marked "toolsOnly" but holds %s`, stored.label())
		}
		file.Definitions[i].Definition = e.Definition
	}
	return sorted(file.Definitions, file.ToolsOnly), nil
}

// Text returns the lock as Write stores it. Equal servers give equal text.
func (l *Lock) Text() (string, error) {
	text, err := safejson.Marshal(lockFile{Format: format, ToolsOnly: l.toolsOnly, Definitions: l.entries})
	if err == nil && len(text) > maxBytes {
		return "", fmt.Errorf("the lock would be larger than the limit of %d bytes", maxBytes)
	}
	return text, err
}

// Write replaces the file at path in one step.
func (l *Lock) Write(path string) error {
	text, err := l.Text()
	if err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.WriteString(text)
	if err := errors.Join(err, tmp.Chmod(0o644), tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), path)
}
