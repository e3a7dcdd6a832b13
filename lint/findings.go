package lint

import (
	"fmt"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

const (
	// maxReport bounds the printed size of the findings of one severity.
	maxReport = 8 << 20
	// framing is about what a report puts around each finding.
	framing = 200
)

// findings gathers the findings of one check. Each severity has room of its
// own, so that no number of notes can push out a warning.
type findings struct {
	list       []Finding
	bySeverity [Error + 1]struct {
		bytes   int
		leftOut int
		first   Finding // of those left out
	}
}

func (fs *findings) add(s subject, r *rule, h hit) {
	tally := &fs.bySeverity[h.severity]
	if tally.leftOut > 0 {
		tally.leftOut++
		return
	}
	f := Finding{
		File: s.server.Name, Tool: s.Name, Field: h.node.Path(), Rule: r.ID, Severity: h.severity,
		Message: r.Summary + ": " + h.detail, Start: h.start, End: h.end,
	}
	tally.bytes += framing + len(sanitize.RevealLine(f.File+f.Tool+f.Field)) + len(f.Message)
	if tally.bytes > maxReport {
		tally.first = f
		tally.leftOut = 1
		return
	}
	fs.list = append(fs.list, f)
}

// all returns the findings, and then one for each severity that ran out of room.
func (fs *findings) all() []Finding {
	for _, tally := range fs.bySeverity {
		if f := tally.first; tally.leftOut > 0 {
			f.Message += fmt.Sprintf("; %d more %ss are past the limit of a report, and are left out", tally.leftOut-1, f.Severity)
			fs.list = append(fs.list, f)
		}
	}
	return fs.list
}
