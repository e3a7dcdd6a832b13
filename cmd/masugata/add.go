package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/saved"
	"github.com/masugata-dev/masugata/internal/pin"
	"github.com/masugata-dev/masugata/internal/upstream"
	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/templates"
)

type addCmd struct {
	Tool addToolCmd `cmd:"" help:"Write a tool and its test into this folder's server, and register it."`
}

type addToolCmd struct {
	Name   string `arg:"" help:"The tool's name, such as get_order."`
	Effect string `required:"" placeholder:"EFFECT" help:"What it does: read, draft (adds something inert), write (changes data), destroy (cannot, or moves money), fetch (reads a URL) or send (reaches other people)."`
}

func (c *addToolCmd) Run() error {
	added, err := templates.AddTool(".", c.Name, c.Effect)
	if err != nil {
		return withHint(err, "nothing was changed; in the server's folder, run for example: masugata add tool get_order --effect read")
	}
	notice("wrote %s and %s, and registered the tool in %s", added.Code, added.Test, added.Server)
	switch err := c.pin(added); {
	case errors.Is(err, fs.ErrNotExist): // this server keeps no lock
	case err != nil:
		printError(withHint(fmt.Errorf("%s was left as it is: %w", pin.DefaultFile, err), "pin the server once it runs"))
	default:
		notice("added it to %s", pin.DefaultFile)
	}
	return emit(fmt.Sprintf(`Next, fill in each TODO in %s, and then:
  go mod tidy && go test ./...
  masugata pin -- go run .
`, added.Code))
}

// pin adds the new tool to the lock, and nothing else: any other change is still
// the author's to review. "tools" opens none of the server's resources.
func (c *addToolCmd) pin(added templates.Added) error {
	lock, err := pin.Read(pin.DefaultFile)
	if err != nil {
		return err
	}
	if !added.RunsMain || lock.ToolsOnly() {
		return errors.New("it is not the lock of a program on framework.Main")
	}
	server, err := pinned(lock)
	if err != nil {
		return err
	}
	list, err := goIn(".", "run", ".", "tools")
	if err != nil {
		return err
	}
	now, err := saved.Parse(list)
	if err != nil {
		return err
	}
	isNew := func(tool []byte) bool { return upstream.Name(tool) == c.Name }
	i := slices.IndexFunc(now.Tools, isNew)
	if i < 0 {
		return errors.New("the server does not list the tool")
	}
	server.Tools = append(slices.DeleteFunc(server.Tools, isNew), now.Tools[i])
	if lock, err = pin.New(pin.Server(server)); err != nil {
		return err
	}
	return lock.Write(pin.DefaultFile)
}

// pinned returns the server that lock was made from.
func pinned(lock *pin.Lock) (server lint.Server, err error) {
	var file struct {
		Definitions []struct {
			Server     string         `json:"server"`
			Kind       string         `json:"kind"`
			Definition jsontext.Value `json:"definition"`
		} `json:"definitions"`
	}
	text, err := lock.Text()
	if err == nil {
		err = json.Unmarshal([]byte(text), &file)
	}
	lists := map[string]*[][]byte{"tool": &server.Tools, "prompt": &server.Prompts, "resource": &server.Resources}
	for _, d := range file.Definitions {
		switch list := lists[d.Kind]; {
		case d.Server != "":
			return server, errors.New("it is the lock of a client's config")
		case list != nil:
			*list = append(*list, d.Definition)
		default:
			err = errors.Join(err, json.Unmarshal(d.Definition, &server.Instructions))
		}
	}
	return server, err
}
