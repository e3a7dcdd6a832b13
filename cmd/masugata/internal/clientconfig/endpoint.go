package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/upstream"
)

// ErrVariable means that a config refers to a variable that it was not given.
var ErrVariable = errors.New("it needs the variable")

// basics are the variables that programs need in order to start. None holds a secret.
var basics = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR",
	"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES",
}

var (
	// reference matches ${NAME}, ${NAME:-default}, ${env:NAME}, ${input:NAME} and $NAME.
	reference = regexp.MustCompile(`\$\{(?:env:|input:)?([\w.-]+)(:-[^}]*)?\}|\$([A-Za-z_]\w*)`)
	// onlyReference matches a value whose $NAME cannot be meant as text.
	onlyReference = regexp.MustCompile(`^(Bearer )?\$[A-Z_][A-Z0-9_]*$`)
)

// Endpoint returns how to reach s. Of this process's environment, the server and
// the references in its entry get only the basics: a config could otherwise ask
// for any secret. References can also use the variables in given.
func (s Server) Endpoint(given map[string]string) (upstream.Endpoint, error) {
	env := map[string]string{}
	for _, name := range basics {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	workspace, err := filepath.Abs(filepath.Dir(s.File))
	if err != nil {
		return upstream.Endpoint{}, err
	}
	gemini := filepath.Base(workspace) == ".gemini"
	if slices.Contains([]string{".vscode", ".cursor", ".gemini", ".codex"}, filepath.Base(workspace)) {
		workspace = filepath.Dir(workspace)
	}
	workspace = cmp.Or(s.Project, workspace)
	known := map[string]string{"workspaceFolder": workspace, "userHome": cmp.Or(env["HOME"], env["USERPROFILE"])}
	maps.Copy(known, env)
	maps.Copy(known, given)

	var missing []string
	growth := 0
	expand := func(text string) string {
		whole := onlyReference.MatchString(text)
		return reference.ReplaceAllStringFunc(text, func(ref string) string {
			m := reference.FindStringSubmatch(ref)
			value, ok := known[m[1]+m[3]]
			// Only Gemini CLI expands $NAME in a longer text, and only if it is set.
			if _, named := given[m[3]]; m[3] != "" && !named && (!gemini || !ok) && !whole {
				return ref
			}
			if !ok && m[2] == "" {
				missing = append(missing, m[1]+m[3])
			}
			growth += len(value)
			if growth > maxEntryBytes {
				return ""
			}
			return cmp.Or(value, strings.TrimPrefix(m[2], ":-"))
		})
	}
	for name, value := range s.Env {
		env[name] = expand(value)
	}
	maps.Copy(known, env) // an argument may refer to the entry's own variables

	e := upstream.Endpoint{Name: s.File + "#" + s.ID(), URL: expand(s.URL), Dir: expand(s.Dir), Header: http.Header{}}
	if !filepath.IsAbs(e.Dir) {
		e.Dir = filepath.Join(workspace, e.Dir)
	}
	for _, word := range s.Command {
		e.Command = append(e.Command, expand(word))
	}
	for name, value := range s.Headers {
		e.Header.Set(name, expand(value))
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		e.Env = append(e.Env, name+"="+env[name])
	}
	if growth > maxEntryBytes {
		return upstream.Endpoint{}, fmt.Errorf("%s: its variables add more than the limit of %d MiB", e.Name, maxEntryBytes>>20)
	}
	if len(missing) > 0 {
		return upstream.Endpoint{}, fmt.Errorf("%s: %w %s", e.Name, ErrVariable, slices.Min(missing))
	}
	return e, nil
}
