package config

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Errorf returns an error about a dotted key, that starts with its file and line.
func (c *Config) Errorf(key, format string, args ...any) error {
	line := 1
	for k := strings.ToLower(key); k != ""; k = k[:max(0, strings.LastIndexAny(k, ".["))] {
		if n, ok := c.lines[k]; ok {
			line = n
			break
		}
	}
	return fmt.Errorf("%s:%d: %s: %w", c.path, line, key, fmt.Errorf(format, args...))
}

// WaiverKey is the key of the waiver with index i.
func WaiverKey(i int) string { return fmt.Sprintf("waivers[%d]", i+1) }

// isQuoted reports whether key is a Rate or a Duration. The decoder refuses a bare number for one, but gives no line.
var isQuoted = regexp.MustCompile(`^(limits\.(rate|drain)|approval\.(expires|hold|grant_for)|tools\.[^.]+\.rate)$`).MatchString

// findLines notes the line on which each dotted key first appears, in lower
// case. The decoder ignores the case of a setting, so one that is given in two
// spellings is an error here.
func (c *Config) findLines(text []byte) (err error) {
	c.lines = map[string]int{}
	var (
		lines, set      = c.lines, map[string]bool{}
		p               unstable.Parser
		table, spelling string
		waivers         int
		line, counted   = 1, uint32(0)
	)
	note := func(path string, n *unstable.Node) string {
		for parts := n.Key(); parts.Next(); {
			part := parts.Node()
			line += bytes.Count(text[counted:part.Raw.Offset], []byte("\n"))
			counted = part.Raw.Offset
			path = strings.TrimPrefix(path+"."+strings.ToLower(string(part.Data)), ".")
			if lines[path] == 0 {
				lines[path] = line
			}
		}
		return path
	}
	for p.Reset(text); p.NextExpression(); {
		switch n := p.Expression(); n.Kind {
		case unstable.Table:
			table = note("", n)
		case unstable.ArrayTable: // only waivers are one
			note("", n)
			parts := n.Key()
			parts.Next()
			spelling = cmp.Or(spelling, string(parts.Node().Data))
			if spelling != string(parts.Node().Data) {
				err = fmt.Errorf("%s:%d: write [[%s]] the same way each time", c.path, line, spelling)
			}
			table = WaiverKey(waivers)
			lines[table] = line
			waivers++
		default:
			key := note(table, n)
			if set[key] && !strings.HasPrefix(key, "auth.roles.") && !strings.HasPrefix(key, "auth.implies.") {
				err = fmt.Errorf("%s:%d: %s: is set twice", c.path, line, key)
			}
			set[key] = true
			if isQuoted(key) && n.Value().Kind != unstable.String {
				err = fmt.Errorf(`%s:%d: %s: write it in quotes, with its unit: a rate as "30/m", a time as "90s"`, c.path, line, key)
			}
		}
	}
	return err
}
