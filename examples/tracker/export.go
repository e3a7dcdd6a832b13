package main

import (
	"context"
	"strconv"
	"time"

	"github.com/masugata-dev/masugata/framework"
)

// Export is the input of export_issues.
type Export struct {
	Filter
	Zone string `json:"zone" validate:"timezone" default:"UTC" doc:"The zone of the file's times."`
}

// exportIssues runs when the person opens the link. It holds one page at a time.
func (t *Tracker) exportIssues(ctx context.Context, _ framework.Caller, in Export, file *framework.File) error {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return err
	}
	if err := file.Row("number", "title", "status", "assignee", "due", "created"); err != nil {
		return err
	}
	var found batch
	for more := true; more; more = found.Next != "" {
		found, err = t.search(ctx, in.query(), found.Next)
		if err != nil {
			return err
		}
		for _, i := range found.Issues {
			created := i.Created.In(zone).Format(time.DateTime)
			if err := file.Row(strconv.Itoa(i.Number), i.Title.Value, string(i.Status.Value), i.Assignee.Value, i.Due, created); err != nil {
				return err
			}
		}
	}
	return nil
}
