package approval

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// An Action is one proposed call. An approval is bound to all of it.
type Action struct {
	Server  string        `json:"server"`
	Subject string        `json:"subject"`
	Tenant  string        `json:"tenant,omitzero"`
	Client  string        `json:"client,omitzero"`
	Tool    string        `json:"tool"`
	Effect  effect.Effect `json:"effect"`
	To      []string      `json:"to,omitzero"`
	Args    []Arg         `json:"args,omitzero"`
	// Summary and Preview are the plan's. They are bytes, as they need not be UTF-8.
	Summary []byte `json:"summary,omitempty"`
	Preview []byte `json:"preview,omitzero"`
	Secret  bool   `json:"secret,omitzero"` // whether any of it holds a secret
}

// An Arg is one argument. Its Path holds only names that the author chose.
type Arg struct {
	Path    string `json:"path"`
	Text    string `json:"text"`
	Literal bool   `json:"literal,omitzero"` // it is the number 10, not the text "10"
	// File is set for bytes. Text then has them if they are text, and is empty if not.
	File *File `json:"file,omitzero"`
}

// A File describes an argument of bytes.
type File struct {
	Size   int    `json:"size"`
	Type   string `json:"type"`
	SHA256 string `json:"sha256"`
}

func (f *File) String() string { return fmt.Sprintf("%s, %d bytes", f.Type, f.Size) }

// Size is the number of bytes of text in the arguments and the plan.
func (a *Action) Size() int {
	n := len(a.Summary) + len(a.Preview)
	for _, arg := range a.Args {
		n += len(arg.Text)
	}
	return n
}

var meanings = map[effect.Effect]string{
	effect.Write:   "changes data",
	effect.Destroy: "deletes for good, or moves money",
	effect.Fetch:   "contacts an outside host",
	effect.Send:    "sends data to other people",
}

// Meaning says what the effect is, for a person.
func (a *Action) Meaning() string { return meanings[a.Effect] }

const maxTitle = 120 // bytes

// title tells a from the tool's other calls in a list. It is cut, so nothing is decided by it.
func (a *Action) title() string {
	if a.Secret {
		return "holds a secret"
	}
	var parts []string
	if len(a.To) > 0 {
		parts = append(parts, "to "+strings.Join(a.To, ", "))
	}
	for _, arg := range a.Args[:min(len(a.Args), 8)] {
		parts = append(parts, arg.Path+" "+arg.Text[:min(len(arg.Text), maxTitle)])
	}
	title := cmp.Or(string(a.Summary), strings.Join(parts, ", "))
	title = strings.Join(strings.Fields(title[:min(len(title), 2*maxTitle)]), " ")
	if len(title) > maxTitle {
		title = title[:maxTitle] + "…"
	}
	return sanitize.RevealLine(strings.ToValidUTF8(title, ""))
}

// A Prompt is all that a person is shown about one call. Its texts are raw and
// whole: whoever shows them escapes them, and never masks or cuts them.
type Prompt struct {
	Action
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
	// Findings say where the call's parts came from. Its paths are those of Args, and PreviewPath.
	Findings provenance.Findings `json:"findings,omitzero"`
	// Notes say why the person is asked, where they may not expect it.
	Notes []string `json:"notes,omitempty"`
	// Offer is the grant that may be given too, and Terms says what ends it.
	Offer string `json:"offer,omitzero"`
	Terms string `json:"terms,omitzero"`
}

// PreviewPath stands for the preview among the paths of arguments.
const PreviewPath = "(the preview)"

// Warning returns the one sentence that the question opens with, if any.
func (p *Prompt) Warning() string { return warning(&p.Action, &p.Findings) }

func warning(a *Action, f *provenance.Findings) string {
	if f.Warning == "" && a.Secret {
		return "this call holds what looks like a secret, such as a key or a password."
	}
	return f.Warning
}
