package audit

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

const (
	maxTraceRecords = 50 // in each part of a trace
	exposureWindow  = 12 * time.Hour
)

// WriteTrace prints the story of one call in the log in dir: what its caller
// had read, what was proposed, and which rule decided. call is the call's id,
// or a beginning that no other id shares. A damaged line is passed over, and
// returned as a [*Problem] once the trace is printed.
func WriteTrace(w io.Writer, dir, call string) error {
	records := Read(dir)
	own, err := findCall(records, call)
	if err != nil {
		return err
	}
	t := trace{own: own}
	for _, r := range own {
		t.merge(r)
	}
	damage := each(records, t.gather)
	if damage != nil && !isProblem(damage) {
		return damage
	}
	out := bufio.NewWriter(w)
	t.printCall(out)
	t.printReads(out)
	t.printProposal(out)
	t.printSources(out)
	t.printDecision(out)
	return cmp.Or(out.Flush(), damage)
}

// findCall returns the records of the one call that prefix names.
func findCall(records iter.Seq2[Record, error], prefix string) ([]Record, error) {
	if prefix == "" {
		return nil, errors.New("the call id is empty")
	}
	var exact, partial []Record
	var rival string
	err := each(records, func(r *Record) error {
		switch {
		case r.Kind == KindCount: // it has the id of the call that was repeated
		case len(r.Call) < len(prefix) || !strings.EqualFold(r.Call[:len(prefix)], prefix):
		case r.Call == prefix:
			exact = keepLast(exact, r)
		case len(partial) == 0 || partial[0].Call == r.Call:
			partial = keepLast(partial, r)
		default:
			rival = r.Call
		}
		return nil
	})
	switch {
	case err != nil && !isProblem(err):
		return nil, err
	case exact != nil:
		return exact, nil
	case rival != "":
		return nil, fmt.Errorf("more than one call id begins with %s, such as %s and %s", word(prefix), word(partial[0].Call), word(rival))
	case partial == nil:
		return nil, errors.Join(fmt.Errorf("no call id in the log begins with %s", word(prefix)), err)
	}
	return partial, nil
}

func keepLast(records []Record, r *Record) []Record {
	return append(records[max(0, len(records)+1-maxTraceRecords):], *r)
}

// A trace is one call and the records around it.
type trace struct {
	own  []Record
	call Record // what own says together

	named     []Record // the calls that its exposure names
	reads     []Record // other calls that handed its caller something
	readCount int
	approvals []Record // what else happened to its approval
	repeats   int      // the refusals like it that were only counted
}

func (t *trace) merge(r Record) {
	c := &t.call
	if c.Call == "" {
		*c = r
	}
	c.Exposure = cmp.Or(c.Exposure, r.Exposure)
	c.Approval = cmp.Or(c.Approval, r.Approval)
	if c.Args == nil {
		c.Args = r.Args
	}
	if c.Sources == nil && c.Warning == "" {
		c.Warning, c.Sources, c.Dropped = r.Warning, r.Sources, r.Dropped
	}
	if c.To == nil {
		c.To = r.To
	}
}

func (t *trace) gather(r *Record) error {
	c := &t.call
	age := c.Time.Sub(r.Time)
	switch {
	case r.Call == c.Call && r.Kind == KindCount:
		t.repeats += r.Count
	case r.Call == c.Call || r.Kind == KindIntent:
	case c.Exposure != nil && slices.Contains(c.Exposure.Calls, r.Call):
		t.named = keepLast(t.named, r)
	case (r.Untrusted || r.Private) && r.Issuer == c.Issuer && r.Subject == c.Subject && age >= 0 && age <= exposureWindow:
		t.reads = keepLast(t.reads, r)
		t.readCount++
	}
	asked := c.Decision == DecisionAsked || r.Decision == DecisionAsked
	if c.Approval != "" && r.Approval == c.Approval && r.Call != c.Call && (asked || r.Kind == KindApproval) {
		t.approvals = keepLast(t.approvals, r)
	}
	return nil
}

func (t *trace) printCall(w io.Writer) {
	c := &t.call
	fmt.Fprintf(w, "Call %s\n  %s\n", word(c.Call), labelled("caller", c.Subject, "issuer", c.Issuer, "tenant", c.Tenant, "client", c.Client))
}

func (t *trace) printReads(w io.Writer) {
	fmt.Fprintln(w, "\nWhat the caller had read")
	if e := t.call.Exposure; e != nil {
		fmt.Fprintf(w, "  on record at the time: %s\n", content(e.Untrusted, e.Private))
		for _, id := range e.Calls {
			if !slices.ContainsFunc(t.named, func(r Record) bool { return r.Call == id }) {
				fmt.Fprintf(w, "  call %s, which is not shown: it may be in another replica's log\n", word(id))
			}
		}
	} else if t.readCount == 0 {
		fmt.Fprintln(w, "  nothing in this log")
	}
	if left := t.readCount - len(t.reads); left > 0 {
		fmt.Fprintf(w, "  %s, not shown\n", plural(int64(left), "earlier call"))
	}
	reads := slices.Concat(t.named, t.reads)
	slices.SortStableFunc(reads, byTime)
	for _, r := range reads {
		fmt.Fprintf(w, "  %s  %s returned %s (call %s)\n", stamp(r.Time), word(r.Tool), content(r.Untrusted, r.Private), word(r.Call))
		printArgs(w, r.Args)
	}
}

func (t *trace) printProposal(w io.Writer) {
	c := &t.call
	fmt.Fprintf(w, "\nWhat the model proposed\n  %s  %s\n", stamp(c.Time), labelled("tool", c.Tool, "effect", c.Effect))
	printArgs(w, c.Args)
	for _, to := range c.To {
		fmt.Fprintf(w, "    destination %s\n", word(to))
	}
}

func (t *trace) printSources(w io.Writer) {
	c := &t.call
	if c.Warning == "" && c.Sources == nil && !c.Dropped {
		return
	}
	fmt.Fprintln(w, "\nWhere it came from")
	if c.Warning != "" {
		fmt.Fprintf(w, "  Warning: %s\n", sanitize.RevealLine(c.Warning))
	}
	for _, s := range c.Sources {
		fmt.Fprintf(w, "  %s: %s\n", word(s.What), labelled("found", s.Kind, "tool", s.Tool, "record", s.Record, "field", s.Field, "call", s.Call))
		if s.More > 0 {
			fmt.Fprintf(w, "    and in %s\n", plural(int64(s.More), "more record"))
		}
	}
	if c.Dropped {
		fmt.Fprintln(w, "  older readings were dropped, and could not be checked")
	}
}

func (t *trace) printDecision(w io.Writer) {
	fmt.Fprintln(w, "\nWhat was decided")
	steps := slices.Concat(t.own, t.approvals)
	slices.SortStableFunc(steps, byTime)
	for _, r := range steps {
		who := word(r.Decision)
		switch {
		case r.Kind == KindApproval && r.Call == "":
			who = "on the approval page: " + who
		case r.Call != t.call.Call:
			who = "call " + word(r.Call) + ": " + who
		}
		if r.Kind == KindIntent {
			who += " to run"
		}
		fmt.Fprintf(w, "  %s  %s: %s\n", stamp(r.Time), who, labelled("rule", r.Rule, "approval", r.Approval, "outcome", r.Outcome))
	}
	if t.repeats > 0 {
		fmt.Fprintf(w, "  the caller was then refused under that rule %s\n", plural(int64(t.repeats), "more time"))
	}
	if t.own[len(t.own)-1].Kind == KindIntent {
		fmt.Fprintln(w, "  no outcome is recorded: the action may have happened")
	}
}

func byTime(a, b Record) int { return a.Time.Compare(b.Time) }

func printArgs(w io.Writer, args []Arg) {
	for _, a := range args {
		value := word(a.Value)
		if a.Hash != "" {
			value = fmt.Sprintf("(text of length %d, hash %s)", a.Length, word(a.Hash))
		} else if a.Value == "" {
			value = `""`
		}
		fmt.Fprintf(w, "    %s = %s\n", word(a.Path), value)
	}
}

// labelled joins pairs of label and recorded text, leaving out empty ones.
func labelled(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+" "+word(pair[1]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}
