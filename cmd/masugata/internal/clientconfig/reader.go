package clientconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
)

const (
	maxValues     = 500_000
	maxServers    = 1000
	maxEntryBytes = 2 << 20 // of all servers together
	maxFieldBytes = 1024    // of the path to a server, which each of its findings repeats
)

const repeated = "appears twice, and clients differ on which one counts"

// A node is a value in a config, with its members if it is an object.
type node struct {
	field   string
	raw     jsontext.Value
	members map[string][]jsontext.Value
}

// newNode takes raw as well formed, which toJSON has checked.
func newNode(field string, raw jsontext.Value) node {
	n := node{field: field, raw: raw}
	if raw.Kind() != jsontext.KindBeginObject {
		return n
	}
	n.members = map[string][]jsontext.Value{}
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw), safejson.Lenient)
	_, _ = dec.ReadToken()
	for dec.PeekKind() == jsontext.KindString {
		token, _ := dec.ReadToken()
		key := token.String()
		value, _ := dec.ReadValue()
		n.members[key] = append(n.members[key], value.Clone())
	}
	return n
}

func (n node) keys() []string { return slices.Sorted(maps.Keys(n.members)) }

// A reader finds faults only in the parts of a config that it is asked for, and
// keeps the first.
type reader struct {
	file     string
	isConfig bool // a table of servers was met
	count    int  // of servers
	bytes    int  // in their entries
	err      error
}

func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

// child returns a member of n, which is null if there is none.
func (r *reader) child(n node, key string) node {
	field := strings.TrimPrefix(n.field+"."+key, ".")
	values := n.members[key]
	if len(values) == 0 {
		return newNode(field, jsontext.Value("null"))
	}
	if len(safejson.Text(field)) > maxFieldBytes {
		r.fail(fmt.Errorf("%.60s… is longer than the limit of %d bytes", field, maxFieldBytes))
		return newNode("", jsontext.Value("null"))
	}
	if len(values) > 1 {
		r.fail(fmt.Errorf("%s %s", field, repeated))
	}
	return newNode(field, values[0])
}

// names returns the strings in some lists.
func (r *reader) names(lists ...node) map[string]bool {
	set := map[string]bool{}
	for _, list := range lists {
		var names []string
		if err := json.Unmarshal(list.raw, &names); err != nil {
			r.fail(misshapen(list.field, err))
		}
		for _, name := range names {
			set[name] = true
		}
	}
	return set
}

// commentKey matches the keys under which people write remarks in JSON.
var commentKey = regexp.MustCompile(`(?i)^[_/#$]|comment`)

// servers returns the entries of a table.
func (r *reader) servers(table node, project string) (servers []Server) {
	if table.members == nil && table.raw.Kind() != jsontext.KindNull {
		r.fail(misshapen(table.field, nil))
	}
	r.isConfig = r.isConfig || table.members != nil
	isObject := func(v jsontext.Value) bool { return v.Kind() == jsontext.KindBeginObject }
	for _, name := range table.keys() {
		if commentKey.MatchString(name) && !slices.ContainsFunc(table.members[name], isObject) {
			continue
		}
		r.count++
		if r.count > maxServers {
			r.fail(fmt.Errorf("more than the limit of %d servers", maxServers))
			return nil
		}
		entry := r.child(table, name)
		r.bytes += safejson.Size(entry.raw)
		if r.bytes > maxEntryBytes {
			r.fail(fmt.Errorf("the servers' entries together are larger than the limit of %d MiB", maxEntryBytes>>20))
			return nil
		}
		s := Server{Name: name, File: r.file, Field: entry.field, Project: project, raw: entry.raw}
		r.fail(s.decode())
		servers = append(servers, s)
	}
	return servers
}
