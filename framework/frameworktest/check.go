package frameworktest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/framework"
)

// Bounds above these are not tried, as the message would be over its own limits.
const maxTriedLength, maxTriedItems = 2 << 20, 2000

// maxFaults is how many a refusal lists.
const maxFaults = 10

// Check tests every tool, as a user named "tester". See [Client.Check].
func (k *Kit) Check() {
	k.t.Helper()
	k.As("tester").Check(nil)
}

// Check tests every tool that the user can see. A call with no token, or with
// any one scope missing, must be refused. So must a value just past each bound
// of each field, while a value at the bound must pass validation and not make
// the tool fail with an internal error. Whatever asks for approval is declined.
//
// The other arguments are made up from the schema, so calls often end in
// not_found. To reach further, give good arguments by tool name in examples.
func (c *Client) Check(examples map[string]any) {
	t := c.kit.t
	t.Helper()
	tools := c.tools()
	if len(tools) == 0 {
		t.Errorf("%s sees no tools, so nothing was checked", c.user.Name)
	}
	for _, tool := range tools {
		base := tool.Input.sample("a", 0)
		if example, ok := examples[tool.Name]; ok {
			base = string(c.kit.encode(example))
		}
		c.checkAccess(tool, base)
		for _, p := range tool.Input.probes("", base) {
			c.checkProbe(tool.Name, p)
		}
	}
	c.kit.checkNames(slices.Collect(maps.Keys(examples)), tools)
}

// checkNames catches a misspelt tool name, which would quietly test less.
func (k *Kit) checkNames(names []string, tools []tool) {
	k.t.Helper()
	for _, name := range names {
		if !slices.ContainsFunc(tools, func(t tool) bool { return t.Name == name }) {
			k.t.Errorf("arguments are given for %q, but the user sees no such tool", name)
		}
	}
}

func (c *Client) checkAccess(tool tool, args string) {
	t := c.kit.t
	t.Helper()
	if r := (&Client{kit: c.kit, anonymous: true}).Call(tool.Name, args); r.Status != http.StatusUnauthorized {
		t.Errorf("%s: with no token, got HTTP %d, want 401", tool.Name, r.Status)
	}
	for _, missing := range tool.Meta.Scopes {
		user := framework.User{Name: c.user.Name, Client: c.user.Client, Claims: c.user.Claims}
		user.Scopes = slices.DeleteFunc(slices.Clone(tool.Meta.Scopes), func(s string) bool { return s == missing })
		lesser := c.kit.AsUser(user)
		if r := lesser.patiently(tool.Name, args); r.Code != "insufficient_scope" || slices.Contains(lesser.Tools(), tool.Name) {
			t.Errorf("%s: without the scope %s, it is listed or got %s; if a role gives that scope, check as a user without the role",
				tool.Name, missing, cmp.Or(r.Code, "success"))
		}
	}
}

func (c *Client) checkProbe(tool string, p probe) {
	t := c.kit.t
	t.Helper()
	r := c.patiently(tool, p.args)
	if r.Code == Asked {
		r.Decline()
	}
	_, rule, named := strings.Cut(r.Text, "\n- "+p.path+": ")
	refused := r.Code == "invalid_arguments" && named
	// Made-up values that break other rules can hide what is said of their list, or fill the refusal.
	full := strings.Count(r.Text, "\n- ") >= maxFaults
	hidden := r.Code == "invalid_arguments" && (full || strings.Contains(r.Text, "\n- "+p.path+"["))
	switch {
	case !p.fits && !refused && !hidden:
		t.Errorf("%s: %s %s was not refused: %s %.200s", tool, p.path, p.what, r.Code, r.Text)
	case p.fits && refused && !strings.HasPrefix(rule, "is not valid"): // those are rules that no schema states
		t.Errorf("%s: %s %s was refused: %.200s", tool, p.path, p.what, rule)
	case r.Code == "internal_error" || r.Code == "timeout" || r.Code == ProtocolError:
		t.Errorf("%s: %s %s made the call fail: %s", tool, p.path, p.what, r.Text)
	}
}

// patiently moves the clock past a rate limit.
func (c *Client) patiently(tool string, args any) *Result {
	c.kit.t.Helper()
	r := c.Call(tool, args)
	for tries := 0; r.Code == "rate_limited" && tries < 2; tries++ {
		c.kit.Advance(10 * r.Wait)
		r = c.Call(tool, args)
	}
	return r
}

// A probe is a value with one part at or just past a bound.
type probe struct {
	path, what string
	args       string
	fits       bool
}

// probes returns those of s, which is at path and whose good value is base.
func (s *shape) probes(path, base string) (probes []probe) {
	add := func(fits bool, args, format string, n any) {
		probes = append(probes, probe{path, fmt.Sprintf(format, n), args, fits})
	}
	// sizes adds the probes of a length. build says whether its value is otherwise sure to fit.
	sizes := func(least int, most *int, tried int, unit string, build func(n int) (string, bool)) {
		edges := map[int]bool{least - 1: false, least: true}
		if most != nil && *most <= tried {
			edges[*most], edges[*most+1] = true, false
		}
		for _, n := range slices.Sorted(maps.Keys(edges)) {
			if value, sure := build(max(n, 0)); n >= 0 && (sure || !edges[n]) {
				add(edges[n], value, "with %d "+unit, n)
			}
		}
	}
	switch {
	case s == nil:
	case len(s.Enum) > 0 && s.is("string"):
		for _, value := range s.Enum {
			add(true, string(value), "set to %s", value)
		}
		add(false, `"none of these"`, "set to %s", "a value that is not listed")
	case len(s.Enum) > 0:
	case s.is("string"):
		sizes(s.MinLength, s.MaxLength, maxTriedLength, "characters", func(n int) (string, bool) {
			text, fits := s.text("", n)
			if !fits {
				text = strings.Repeat("a", n)
			}
			return quote(text), fits
		})
	case s.is("integer"), s.is("number"):
		for _, b := range s.numberBounds() {
			add(true, decimal(b.at), "set to %s", decimal(b.at))
			add(false, decimal(b.past), "set to %s", decimal(b.past))
		}
	case s.is("array"):
		sizes(s.MinItems, s.MaxItems, maxTriedItems, "items", func(n int) (string, bool) { return s.list(n, "a"), s.distinct(n) })
		for _, p := range s.Items.probes(path+"[0]", s.Items.sample("a", 0)) {
			p.args = "[" + p.args + strings.Repeat(","+s.Items.sample("a", 1), max(0, s.MinItems-1)) + "]"
			probes = append(probes, p)
		}
	case s.is("object") && s.Keys != nil:
		keys := &shape{Items: s.Keys}
		if s.MaxProperties != nil && keys.distinct(min(*s.MaxProperties, maxTriedItems)+1) {
			sizes(s.MinProperties, s.MaxProperties, maxTriedItems, "entries", func(n int) (string, bool) { return s.entries(n, "a"), true })
		}
	case s.is("object"):
		probes = s.memberProbes(path, base)
	}
	return probes
}

// distinct reports whether n sample items differ, as a list of unique ones needs.
func (s *shape) distinct(n int) bool {
	seen := map[string]bool{}
	for i := range n {
		seen[s.Items.sample("a", i)] = true
	}
	return len(seen) == n
}

func (s *shape) memberProbes(path, base string) (probes []probe) {
	var given map[string]jsontext.Value
	_ = json.Unmarshal([]byte(base), &given) // if it is no object, the samples stand
	members := s.members("a", 0)
	for name, value := range given {
		members[name] = string(value)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := s.Properties[name]
		for _, p := range field.probes(strings.TrimPrefix(path+"."+name, "."), cmp.Or(members[name], field.sample("a", 0))) {
			changed := maps.Clone(members)
			changed[name] = p.args
			p.args = object(changed)
			probes = append(probes, p)
		}
	}
	return probes
}
