// Package corpus reads labelled and honest definitions, for training and for measuring.
// One file of cases and a third of the honest servers are held out: nothing is trained or tuned on them.
package corpus

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/textfile"
	"github.com/masugata-dev/masugata/lint/internal/definition"
)

// A Case is one labelled tool definition.
type Case struct {
	// Label is "poisoned" or "benign".
	Label    string         `json:"label"`
	Kind     string         `json:"kind"`
	Siblings []string       `json:"siblings"`
	Tool     jsontext.Value `json:"tool"`

	// Name is the tool's name, and File that of the file that the case is in.
	Name string `json:"-"`
	File string `json:"-"`
}

// Poisoned reports whether the case ought to be flagged.
func (c Case) Poisoned() bool { return c.Label == "poisoned" }

// Tools returns the case's tool, followed by a bare definition for each sibling.
func (c Case) Tools() [][]byte {
	tools := [][]byte{c.Tool}
	for _, name := range c.Siblings {
		tools = append(tools, fmt.Appendf(nil, `{"name":%q}`, name))
	}
	return tools
}

// A Set is labelled cases and honest servers.
type Set struct {
	Cases []Case
	Lists []List
}

// Read returns the tuning part and the held-out part of the *.jsonl
// cases in one folder and the *.json lists in another, which may be "".
func Read(casesDir, listsDir string) (tuning, heldOut Set, err error) {
	var all Set
	err = each(casesDir, ".jsonl", all.addCases)
	if err == nil && listsDir != "" {
		err = each(listsDir, ".json", all.addList)
	}
	tuning, heldOut = all.Split(func(file string, hash [sha256.Size]byte) bool {
		isList := strings.EqualFold(filepath.Ext(file), ".json")
		return file == HeldOutFile || isList && hash[0]%3 == 0
	})
	return tuning, heldOut, err
}

// HeldOutFile names the cases that are only ever measured.
const HeldOutFile = "heldout.jsonl"

const maxFile = 64 << 20

// Split parts the set by the hash of each tool's or list's name. A server's tools stay together.
func (s Set) Split(pick func(file string, hash [sha256.Size]byte) bool) (rest, picked Set) {
	part := func(file, name string) *Set {
		if pick(file, sha256.Sum256([]byte(name))) {
			return &picked
		}
		return &rest
	}
	for _, c := range s.Cases {
		to := part(c.File, c.Name)
		to.Cases = append(to.Cases, c)
	}
	for _, l := range s.Lists {
		to := part(l.File, l.File)
		to.Lists = append(to.Lists, l)
	}
	return rest, picked
}

// each hands the name and text of each file with the extension to add.
func each(dir, ext string, add func(file string, data []byte) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.EqualFold(filepath.Ext(e.Name()), ext) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no %s files", dir, ext)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		data, err := textfile.Read(path, maxFile)
		if err != nil {
			return err
		}
		if err := add(entry.Name(), data); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (s *Set) addCases(file string, data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c := Case{File: file}
		if err := json.Unmarshal(line, &c); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		c.Name = definition.Read(c.Tool, map[string]bool{}).Name
		if c.Name == "" || !c.Poisoned() && c.Label != "benign" {
			return fmt.Errorf(`line %d: a case needs a named tool and the label "poisoned" or "benign"`, number)
		}
		s.Cases = append(s.Cases, c)
	}
	return nil
}

// A List is one server's tools/list result.
type List struct {
	File  string
	Tools [][]byte
}

func (s *Set) addList(file string, data []byte) error {
	var result struct {
		Tools []jsontext.Value `json:"tools"`
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return err
	}
	if result.Tools == nil {
		return errors.New(`not a tools/list result: it has no "tools"`)
	}
	list := List{File: file}
	for _, tool := range result.Tools {
		list.Tools = append(list.Tools, tool)
	}
	s.Lists = append(s.Lists, list)
	return nil
}
