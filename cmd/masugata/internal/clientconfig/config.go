// Package clientconfig reads the files in which MCP clients list their servers,
// and judges those servers as the one agent that they make up.
package clientconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/textfile"
)

// ErrNotConfig means that a text is well formed, but no client's config.
var ErrNotConfig = errors.New("neither a tools list nor a client's config")

// A Server is one entry of a config.
type Server struct {
	Name    string
	File    string
	Field   string // its path in File
	Project string // the only folder in which it applies, if any

	Command  []string
	Env      map[string]string
	Dir      string
	URL      string
	Headers  map[string]string
	Disabled bool

	raw             jsontext.Value
	loaderVariables []string // those of Env that choose what code runs, in order
}

// ID tells a server from all others in its file.
func (s Server) ID() string { return strings.TrimPrefix(s.Project+":"+s.Name, ":") }

// entry is the union of the ways in which clients describe a server.
type entry struct {
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	Cwd      string            `json:"cwd"`
	URL      string            `json:"url"`
	HTTPURL  string            `json:"httpUrl"`
	Headers  map[string]scalar `json:"headers"`
	Disabled bool              `json:"disabled"`

	// Codex.
	Enabled        *bool             `json:"enabled"`
	EnvVars        []envVar          `json:"env_vars"`
	HTTPHeaders    map[string]scalar `json:"http_headers"`
	EnvHTTPHeaders map[string]string `json:"env_http_headers"`
	TokenVar       string            `json:"bearer_token_env_var"`
}

// A scalar is a string, or the number or boolean that people write in its place.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if kind := jsontext.Value(raw).Kind(); kind == '0' || kind == 't' || kind == 'f' {
		*s = scalar(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(s))
}

// An envVar is the name of a variable, given bare or in a table.
type envVar string

func (v *envVar) UnmarshalJSON(raw []byte) error {
	if jsontext.Value(raw).Kind() != jsontext.KindBeginObject {
		return json.Unmarshal(raw, (*string)(v))
	}
	return json.Unmarshal(raw, &struct {
		Name *string `json:"name"`
	}{(*string)(v)})
}

// A Config is what one file says.
type Config struct {
	Servers []Server

	file              string
	allowed, excluded map[string]bool   // by name
	disabledIn        map[string]string // by name, a project that disables it
}

// Disables says where c disables a server of s's name, or returns "". It covers
// what Server.Disabled does not: a server of another file, or one that is common
// to all projects. Those may well run elsewhere, so they are still judged.
func (c Config) Disables(s Server) string {
	if c.excludes(s.Name) {
		return c.file
	}
	if s.Project == "" {
		return c.disabledIn[s.Name]
	}
	return ""
}

func (c Config) excludes(name string) bool {
	return c.excluded[name] || len(c.allowed) > 0 && !c.allowed[name]
}

// Parse reads text, which is JSON with comments, or TOML. It is
// strict about the servers and the keys that lead to them, and about nothing
// else. Its errors give a place and never a value, which could be a secret.
func Parse(file string, text []byte) (Config, error) {
	standard, err := toJSON(text)
	if err != nil {
		return Config{}, err
	}
	r := reader{file: file}
	root := newNode("", standard)
	mcp := r.child(root, "mcp")
	c := Config{file: file, disabledIn: map[string]string{}}
	c.Servers = slices.Concat(
		r.servers(r.child(root, "mcpServers"), ""),  // Claude Code and Desktop, Cursor, Gemini CLI
		r.servers(r.child(root, "servers"), ""),     // VS Code's mcp.json
		r.servers(r.child(root, "mcp_servers"), ""), // Codex
		r.servers(r.child(mcp, "servers"), ""),      // VS Code's settings.json, nested
		r.servers(r.child(root, "mcp.servers"), ""), // and flat
	)
	// Gemini CLI's lists, under their present and their older names.
	c.allowed = r.names(r.child(mcp, "allowed"), r.child(root, "allowMCPServers"))
	c.excluded = r.names(r.child(mcp, "excluded"), r.child(root, "excludeMCPServers"))
	for i, s := range c.Servers {
		c.Servers[i].Disabled = s.Disabled || c.excludes(s.Name)
	}
	projects := r.child(root, "projects") // ~/.claude.json
	for _, folder := range projects.keys() {
		project := r.child(projects, folder)
		off := r.names(r.child(project, "disabledMcpServers"))
		for _, s := range r.servers(r.child(project, "mcpServers"), folder) {
			s.Disabled = s.Disabled || off[s.Name]
			delete(off, s.Name)
			c.Servers = append(c.Servers, s)
		}
		maps.Copy(off, r.names(r.child(project, "disabledMcpjsonServers")))
		for name := range off {
			c.disabledIn[name] = folder
		}
	}
	if r.err == nil && !r.isConfig && len(c.allowed)+len(c.excluded)+len(c.disabledIn) == 0 {
		return Config{}, ErrNotConfig
	}
	return c, r.err
}

func (s *Server) decode() error {
	var e entry
	if err := json.Unmarshal(s.raw, &e); err != nil {
		return misshapen(s.Field, err)
	}
	s.Dir, s.URL = e.Cwd, cmp.Or(e.HTTPURL, e.URL)
	s.Disabled = e.Disabled || e.Enabled != nil && !*e.Enabled
	if !s.Disabled && (e.Command == "") == (s.URL == "") {
		return fmt.Errorf(`%s needs either "command" or "url"`, s.Field)
	}
	if e.Command != "" {
		s.Command = []string{e.Command}
		for _, arg := range e.Args {
			s.Command = append(s.Command, string(arg))
		}
	}
	s.Env, s.Headers = strs(e.Env), strs(e.Headers)
	maps.Copy(s.Headers, strs(e.HTTPHeaders))
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		passedOn := s.Env[name] == "${"+name+"}" || s.Env[name] == "${env:"+name+"}"
		if loaderVariable.MatchString(name) && !passedOn {
			s.loaderVariables = append(s.loaderVariables, name)
		}
	}
	for _, name := range e.EnvVars {
		s.Env[string(name)] = "${" + string(name) + "}"
	}
	for header, name := range e.EnvHTTPHeaders {
		s.Headers[header] = "${" + name + "}"
	}
	if e.TokenVar != "" {
		s.Headers["Authorization"] = "Bearer ${" + e.TokenVar + "}"
	}
	return nil
}

func strs(values map[string]scalar) map[string]string {
	m := make(map[string]string, len(values))
	for key, value := range values {
		m[key] = string(value)
	}
	return m
}

var (
	// A TOML file starts with a comment, a [table] or a key.
	tomlStart = regexp.MustCompile(`\A\s*(#|\[\[?\s*[A-Za-z_]|[\w."-]+\s*=)`)
	jsonPlace = regexp.MustCompile(`line \d+, column \d+`)
)

func toJSON(text []byte) ([]byte, error) {
	if tomlStart.Match(text) {
		return fromTOML(text)
	}
	count := safejson.Counter{Comments: true}
	count.Add(text)
	switch {
	case count.Deepest > safejson.MaxDepth:
		return nil, safejson.ErrTooDeep
	case count.Values > maxValues:
		return nil, fmt.Errorf("more than the limit of %d JSON values in a config", maxValues)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the file is empty")
	}
	standard, err := hujson.Standardize(slices.Concat(text, []byte("\n"))) // it wants a last comment ended
	if err != nil {
		return nil, fmt.Errorf("invalid JSON at %s", jsonPlace.FindString(err.Error()))
	}
	return standard, nil
}

func fromTOML(text []byte) ([]byte, error) {
	if err := textfile.CheckTOML[map[string]any](text); err != nil {
		return nil, err
	}
	var doc map[string]any
	if err := toml.Unmarshal(text, &doc); err != nil {
		if place, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := place.Position()
			return nil, fmt.Errorf("invalid TOML at line %d, column %d", line, column)
		}
		return nil, fmt.Errorf("invalid TOML: %w", err)
	}
	return json.Marshal(map[string]any{"mcp_servers": doc["mcp_servers"]}, json.Deterministic(true))
}

// misshapen says where under field a decoding error is.
func misshapen(field string, err error) error {
	problem, pointer := "has the wrong type", jsontext.Pointer("")
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		pointer = semantic.JSONPointer
	} else if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		problem, pointer = "is not valid Unicode", syntactic.JSONPointer
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		problem = repeated
	}
	path := strings.Join(slices.AppendSeq([]string{field}, pointer.Tokens()), ".")
	return fmt.Errorf("%s %s", strings.TrimPrefix(path, "."), problem)
}
