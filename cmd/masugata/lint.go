package main

import (
	"errors"
	"math"
	"os"
	"runtime/debug"
	"slices"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/cmd/masugata/internal/report"
	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/lint/classifier"
	"github.com/masugata-dev/masugata/lint/vet"
)

type lintCmd struct {
	Targets []string `arg:"" optional:"" name:"target" help:"Saved tools lists, client configs, URLs or Go package patterns; or -- COMMAND."`
	Format  string   `enum:"text,json,sarif" default:"text" help:"One of text, json and sarif."`
	Policy  string   `placeholder:"FILE" help:"The approved servers, and what their tools can do, for client configs."`
	reach
}

// A survey gathers what the targets of one run yield.
type survey struct {
	findings []report.Finding
	failures []error
	judged   int // targets
}

func (s *survey) add(path string, findings []lint.Finding) {
	for _, f := range findings {
		s.findings = append(s.findings, report.Finding{Finding: f, Path: path})
	}
}

func (s *survey) failed(err error) bool {
	if err != nil {
		s.failures = append(s.failures, err)
	}
	return err != nil
}

func (c *lintCmd) Run(command serverCommand) error {
	if len(c.Targets) == 0 && command == nil {
		return withHint(errors.New("no target was given"), targetHint)
	}
	var policy *clientconfig.Policy
	if c.Policy != "" {
		var err error
		if policy, err = clientconfig.ReadPolicy(c.Policy); err != nil {
			return withHint(err, "a policy has format = 1, and [servers.NAME] tables with command or url, traits and tools")
		}
	}
	var (
		s        survey
		agent    []clientconfig.Server
		patterns []string
		judge    = classifier.New()
	)
	take := func(from source, err error) {
		switch {
		case s.failed(err):
		case from.packages != "":
			patterns = append(patterns, from.packages)
		case from.config != nil:
			agent = append(agent, from.config...)
			s.judged++
		default:
			servers, err := c.servers(from)
			if s.failed(err) {
				return
			}
			path := ""
			if from.saved != nil {
				path = from.saved.Name
			}
			s.add(path, lint.Check(servers[0], judge))
			s.failed(from.incomplete())
			s.judged++
		}
	}
	for _, arg := range c.Targets {
		take(c.resolve(arg))
	}
	if command != nil {
		take(c.command(command))
	}
	if policy != nil && agent == nil {
		notice("the policy was not used: no target is a client's config with servers")
	}
	c.judgeAgent(&s, agent, policy, judge)
	judgeCode(&s, patterns)
	return c.print(&s)
}

func (c *lintCmd) judgeAgent(s *survey, agent []clientconfig.Server, policy *clientconfig.Policy, judge lint.Judge) {
	if agent != nil && !c.Connect {
		notice("the servers in a config were not started, so their tools were not read; --connect starts them")
	}
	members, failures := c.members(agent, policy)
	s.failures = append(s.failures, failures...)
	paths := map[string]string{}
	for _, m := range members {
		paths[m.File] = m.File
		if m.Live != nil {
			paths[m.Live.Name] = m.File
		}
	}
	for _, f := range clientconfig.Judge(members, policy, judge) {
		s.add(paths[f.File], []lint.Finding{f})
	}
}

func judgeCode(s *survey, patterns []string) {
	if len(patterns) == 0 {
		return
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(math.MaxInt64) // a large module needs more than softMemoryLimit
	}
	findings, err := vet.Run(".", patterns)
	if err != nil {
		s.failed(withHint(err, "Go code is read from inside its module, and must compile; "+targetHint))
		return
	}
	for _, f := range findings {
		s.findings = append(s.findings, report.InSource(f))
	}
	s.judged += len(patterns)
}

func (c *lintCmd) print(s *survey) (err error) {
	if s.judged == 0 {
		return join(s.failures) // an empty report would look like a clean one
	}
	// Masking before encoding keeps JSON valid whatever a secret looks like.
	mask := secrets.Mask
	for i := range s.findings {
		f := &s.findings[i]
		f.File, f.Tool, f.Field, f.Message = mask(f.File), mask(f.Tool), mask(f.Field), mask(f.Message)
	}
	var text string
	switch c.Format {
	case "json":
		text, err = report.JSON(s.findings)
	case "sarif":
		text, err = report.SARIF(s.findings, slices.Concat(lint.Rules(), vet.Rules(), clientconfig.Rules()), len(s.failures) == 0)
	default:
		text = report.Text(s.findings)
		defer notice("%s in %s", report.Summary(s.findings), report.Count(s.judged, "target"))
	}
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	s.failed(err)
	if len(s.failures) == 0 && slices.ContainsFunc(s.findings, report.Finding.Fails) {
		return errFound
	}
	return join(s.failures)
}
