package main

import (
	"slices"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/report"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/lint/classifier"
)

type showCmd struct {
	Target string `arg:"" optional:"" help:"A saved tools list, a client config, a URL or a Go package; or -- COMMAND."`
	reach
}

func (c *showCmd) Run(command serverCommand) error {
	from, err := c.one(c.Target, command)
	if err != nil {
		return err
	}
	servers, err := c.servers(from)
	if err != nil {
		return err
	}
	findings := lint.CheckTogether(servers, classifier.New())
	byServer := map[string][]lint.Finding{}
	for _, f := range findings {
		byServer[f.File] = append(byServer[f.File], f)
	}
	for _, s := range servers {
		text, err := report.Show(s, byServer[s.Name], secrets.Mask)
		if err != nil {
			return withHint(err, `"masugata lint" can still read it`)
		}
		if from.config != nil {
			text = "==== " + sanitize.RevealLine(s.Name) + "\n\n" + text
		}
		if err := emit(text); err != nil {
			return err
		}
	}
	if err := from.incomplete(); err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Severity >= lint.Warning }) {
		return errFound
	}
	return nil
}
