package clientconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/upstream"
	"github.com/masugata-dev/masugata/lint"
)

var (
	secretRule     = lint.Rule{ID: "config-secret", Severity: lint.Warning, Summary: "A credential is written in a client's config."}
	unpinnedRule   = lint.Rule{ID: "unpinned-server", Severity: lint.Warning, Summary: "A server is downloaded at start without an exact version."}
	unapprovedRule = lint.Rule{ID: "unapproved-server", Severity: lint.Error, Summary: "A server is not one that the policy approves."}
	collisionRule  = lint.Rule{ID: "server-collision", Severity: lint.Warning, Summary: "Two different servers of one agent have the same name."}
	trifectaRule   = lint.Rule{ID: "trifecta", Severity: lint.Warning, Summary: "One agent has private data, untrusted input and a way out."}
)

// Rules lists the rules that only configs can break.
func Rules() []lint.Rule {
	return []lint.Rule{secretRule, unpinnedRule, unapprovedRule, collisionRule, trifectaRule}
}

// A Member is a configured server, with its definitions if they were fetched.
type Member struct {
	Server
	Live *lint.Server
}

// Judge returns the findings for the members of one agent. Where some apply only
// in a project, each project is an agent: its own members and the common ones.
func Judge(members []Member, policy *Policy, judges ...lint.Judge) []lint.Finding {
	var findings []lint.Finding
	seen := map[lint.Finding]bool{}
	add := func(found []lint.Finding) {
		for _, f := range found {
			if !seen[f] {
				seen[f] = true
				findings = append(findings, f)
			}
		}
	}
	projects := map[string][]Member{}
	for _, m := range members {
		add(m.check(policy))
		if !m.Disabled {
			projects[m.Project] = append(projects[m.Project], m)
		}
	}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		agent := projects[project]
		if project != "" {
			agent = slices.Concat(projects[""], agent)
		}
		agent, collisions := distinct(agent)
		var live []lint.Server
		for _, m := range agent {
			if m.Live != nil {
				live = append(live, *m.Live)
			}
		}
		add(collisions)
		add(trifecta(agent, policy))
		add(lint.CheckTogether(live, judges...))
	}
	return findings
}

func (s Server) finding(rule lint.Rule, format string, args ...any) lint.Finding {
	return lint.Finding{File: s.File, Field: s.Field, Rule: rule.ID, Severity: rule.Severity, Message: fmt.Sprintf(format, args...)}
}

// check returns the findings that need no other server.
func (s Server) check(policy *Policy) []lint.Finding {
	var findings []lint.Finding
	for _, secret := range firstFew(s.Secrets()) {
		f := s.finding(secretRule, "a credential is written here; refer to an environment variable instead, and replace the credential if the file was shared")
		f.Field = secret.Field
		findings = append(findings, f)
	}
	if s.Disabled {
		return findings
	}
	for _, d := range firstFew(unpinned(s.Command)) {
		p := d.name
		if strings.Contains(p, "://") {
			p = upstream.Public(p[strings.LastIndex(p, " ")+1:])
		}
		f := s.finding(unpinnedRule, `"%s" can be different code at each start; %s`, safejson.Text(p), d.fix)
		if imageVersion.MatchString(p) {
			f.Severity = lint.Note // a publisher can move a tag, but seldom moves such a one
		}
		findings = append(findings, f)
	}
	if !policy.Allows(s) {
		why := "the policy does not list this server"
		if a, listed := policy.Servers[s.Name]; listed {
			why = "the policy approves another command or URL under this name"
			if name := a.unapprovedVariable(s); name != "" && len(a.Command) > 0 && hasPrefix(s.Command, a.Command) {
				why = safejson.Text(name) + " can make the approved command run other code; remove it, or list it under env in the policy"
			}
		}
		findings = append(findings, s.finding(unapprovedRule, "%s", why))
	}
	return findings
}

// maxPerRule bounds the findings of one rule for one server.
const maxPerRule = 20

func firstFew[T any](list []T) []T { return list[:min(len(list), maxPerRule)] }

// distinct drops members that repeat an earlier one, and reports those that only
// repeat its name. Clients put the name in tool names, where - and _ may merge.
func distinct(agent []Member) (kept []Member, findings []lint.Finding) {
	fold := strings.NewReplacer("-", "_", ".", "_", " ", "_")
	first := map[string]Member{}
	for _, m := range agent {
		key := fold.Replace(strings.ToLower(m.Name))
		other, taken := first[key]
		switch {
		case !taken:
			first[key] = m
		case slices.Equal(m.Command, other.Command) && m.URL == other.URL && maps.Equal(m.Env, other.Env):
			continue
		default:
			findings = append(findings, m.finding(collisionRule, "a different server has this name at %s in %s, so one can stand in for the other; rename one", other.Field, other.File))
		}
		kept = append(kept, m)
	}
	return kept, findings
}

// trifecta reports an agent whose tools have all three traits between them. It
// does not read annotations: they are the server's claim about itself.
func trifecta(agent []Member, policy *Policy) []lint.Finding {
	sources := map[trait][]string{}
	var last Member // the one that completes the three
	for _, m := range agent {
		if len(sources) < len(allTraits) {
			last = m
		}
		a, _ := policy.approval(m.Server)
		for _, tool := range m.tools(a) {
			traits, declared := a.traits(tool)
			source := strings.TrimSuffix(m.Name+"/"+tool, "/")
			if !declared {
				source += " (undeclared)"
			}
			for _, t := range traits {
				sources[t] = append(sources[t], source)
			}
		}
	}
	if len(sources) < len(allTraits) {
		return nil
	}
	some := func(t trait) string {
		if n := len(sources[t]); n > 1 {
			return fmt.Sprintf("%s and %d more", sources[t][0], n-1)
		}
		return sources[t][0]
	}
	return []lint.Finding{last.finding(trifectaRule,
		"one agent has private data from %s, untrusted input from %s, and a way out through %s; take one away, or declare in a policy file what each tool can do",
		some(private), some(untrusted), some(wayOut))}
}

// tools names the member's tools. Without the server's own list they are the
// declared ones and "", which stands for any other.
func (m Member) tools(a approval) []string {
	if m.Live == nil {
		return append(slices.Sorted(maps.Keys(a.Tools)), "")
	}
	var names []string
	for _, tool := range m.Live.Tools {
		names = append(names, upstream.Name(tool))
	}
	return names
}
