package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/masugata-dev/masugata/internal/textfile"
	"github.com/masugata-dev/masugata/internal/upstream"
)

const policyFormat = 1

// A trait is one of the three things that theft needs together.
type trait struct{ word string }

var (
	private   = trait{"private"}
	untrusted = trait{"untrusted"}
	wayOut    = trait{"way-out"}
	allTraits = []trait{private, untrusted, wayOut}
)

func (t *trait) UnmarshalText(text []byte) error {
	t.word = strings.ToLower(string(text))
	if !slices.Contains(allTraits, *t) {
		return fmt.Errorf("%q is not private, untrusted or way-out", text)
	}
	return nil
}

// A Policy is the operator's word on which servers are approved and what their
// tools can do. Nil means that there is none.
type Policy struct {
	Format  int                 `toml:"format"`
	Servers map[string]approval `toml:"servers"`
}

type approval struct {
	Command []string           `toml:"command"`
	URL     string             `toml:"url"`
	Env     []string           `toml:"env"`    // the loader variables that the entry may set
	Traits  *[]trait           `toml:"traits"` // of every tool that is not in Tools
	Tools   map[string][]trait `toml:"tools"`
}

// ReadPolicy reads a policy file. An unknown key is an error.
func ReadPolicy(path string) (*Policy, error) {
	text, err := textfile.Read(path, textfile.MaxTOMLBytes)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckTOML[Policy](text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var p Policy
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&p)
	if p.Format > policyFormat {
		return nil, fmt.Errorf("%s has format %d, and this program reads format %d", path, p.Format, policyFormat)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: unknown key %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.Format != policyFormat {
		return nil, fmt.Errorf("%s must start with: format = %d", path, policyFormat)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		if a := p.Servers[name]; (len(a.Command) == 0) == (a.URL == "") {
			return nil, fmt.Errorf("%s: servers.%s needs either command or url, since any server can take that name", path, name)
		}
	}
	return &p, nil
}

// Allows reports whether p approves s. With no policy, every server is allowed.
func (p *Policy) Allows(s Server) bool {
	_, approved := p.approval(s)
	return approved || p == nil
}

// approval returns what p says about s: nothing, unless both the name and the
// URL or the start of the command are the approved ones, and no variable makes
// that command run other code.
func (p *Policy) approval(s Server) (approval, bool) {
	if p == nil {
		return approval{}, false
	}
	a := p.Servers[s.Name]
	if len(a.Command) > 0 && hasPrefix(s.Command, a.Command) && a.unapprovedVariable(s) == "" || a.URL != "" && sameURL(a.URL, s.URL) {
		return a, true
	}
	return approval{}, false
}

// loaderVariable matches the variables that make an approved command run other
// code: they name programs, libraries, start-up files or a package registry.
var loaderVariable = regexp.MustCompile(`(?i)^(PATH|BASH_ENV|(LD|DYLD|NPM_CONFIG|YARN_NPM|BUN_CONFIG)_.*|` +
	`NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP|USERBASE)|(PIP|UV)_.*(INDEX|INDEX_URL|FIND_LINKS|CONFIG_FILE)|` +
	`RUBY(OPT|LIB)|PERL5(OPT|LIB)|CLASSPATH|(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS|DOTNET_STARTUP_HOOKS|GO(FLAGS|PROXY)|DOCKER_(HOST|CONTEXT))$`)

// unapprovedVariable returns a loader variable that s sets and a does not list, or "".
func (a approval) unapprovedVariable(s Server) string {
	for _, name := range s.loaderVariables {
		if !slices.Contains(a.Env, name) {
			return name
		}
	}
	return ""
}

// sameURL leaves out the user and the query, so that a policy need hold no key.
func sameURL(approved, used string) bool {
	public := upstream.Public(used)
	return approved == used || strings.Contains(public, "://") && upstream.Public(approved) == public
}

// traits returns what a tool can do, and whether the operator said so.
func (a approval) traits(tool string) (traits []trait, declared bool) {
	if traits, ok := a.Tools[tool]; ok {
		return traits, true
	}
	if a.Traits != nil {
		return *a.Traits, true
	}
	return allTraits, false
}
