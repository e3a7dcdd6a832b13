package approval

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/state"
)

// A Prompt is all that a person is shown about one call. Its texts are raw and
// whole: whoever shows them escapes them, and never masks or cuts them.
type Prompt struct {
	Action
	ID      string          `json:"id"`
	Expires time.Time       `json:"expires"`
	Sources []state.Reading `json:"sources,omitzero"` // untrusted text that the caller read lately
	Private bool            `json:"private,omitzero"` // whether the caller also read private data
	Offer   string          `json:"offer,omitzero"`   // the grant that may be given too, in words
}

// MoreSources reports whether earlier sources may have been dropped from the list.
func (p *Prompt) MoreSources() bool { return len(p.Sources) >= state.MaxReadings }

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
	Preview []byte        `json:"preview,omitzero"` // bytes, as it need not be UTF-8
	Secret  bool          `json:"secret,omitzero"`  // whether any of it holds a secret
}

// An Arg is one argument. Its Path holds only names that the author chose.
// Literal tells the number 10 from the text "10".
type Arg struct {
	Path    string `json:"path"`
	Text    string `json:"text"`
	Literal bool   `json:"literal,omitzero"`
}

// Size is the number of bytes in the arguments and the preview.
func (a *Action) Size() int {
	n := len(a.Preview)
	for _, arg := range a.Args {
		n += len(arg.Text)
	}
	return n
}

// Meaning says what the effect is, for a person.
func (a *Action) Meaning() string {
	return map[effect.Effect]string{
		effect.Write:   "changes data",
		effect.Destroy: "deletes for good, or moves money",
		effect.Fetch:   "contacts an outside host, which sees the whole request",
		effect.Send:    "sends data to other people",
	}[a.Effect]
}

// What a client can be trusted to show whole.
const (
	maxFormBytes = 4000
	maxFormLines = 60
)

// hasMarkup reports whether a client that renders text would load an image, which
// carries data out before anyone has approved, or would hide a comment.
func hasMarkup(text string) bool { return sanitize.HasImage(text) || strings.Contains(text, "<!--") }

// Text returns the prompt for a form, and whether it may go into one. All that
// the server has to say comes first, and each line of the call's own text
// starts with a bar, so none can pose as ours.
func (p *Prompt) Text() (text string, fits bool) {
	if p.Secret || p.Size() > maxFormBytes || len(p.Args) > maxFormLines {
		return "", false
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s asks to run %s, which %s.\n", p.Server, p.Tool, p.Meaning())
	if len(p.To) > 0 {
		fmt.Fprintf(&b, "Goes to: %s\n", sanitize.RevealLine(strings.Join(p.To, ", ")))
	}
	fmt.Fprintf(&b, "Size: %d bytes\n", p.Size())
	if p.Private && p.Effect.Outbound() {
		b.WriteString("The model has read private data, which this call could carry out.\n")
	}
	if len(p.Sources) > 0 {
		b.WriteString("\nCaution: the model has read text written by others, which may be steering it:\n")
		if p.MoreSources() {
			b.WriteString("(Only the latest are listed.)\n")
		}
		for _, r := range p.Sources {
			fmt.Fprintf(&b, "│ %s at %s\n", sanitize.RevealLine(strings.TrimSpace(r.Tool+" "+r.About)), r.Time.UTC().Format("15:04 MST"))
		}
	}

	b.WriteString("\nThe rest is the call. Lines that start with │ come from the call, not from the server.\n")
	markup := false
	quote := func(label, text string) {
		markup = markup || hasMarkup(text) // the bars could hide it from the check below
		fmt.Fprintf(&b, "%s:\n│ %s\n", label, strings.ReplaceAll(sanitize.Reveal(text), "\n", "\n│ "))
	}
	for _, arg := range p.Args {
		kind := "Text of "
		if arg.Literal {
			kind = "Value of "
		}
		quote(kind+sanitize.RevealLine(arg.Path), arg.Text)
	}
	if len(p.Preview) > 0 {
		quote("Preview", string(p.Preview))
	}
	text = strings.TrimSuffix(b.String(), "\n")
	return text, len(text) <= maxFormBytes && strings.Count(text, "\n") < maxFormLines && !padded(text) && !markup && !hasMarkup(text)
}

// padded reports whether text has a gap wide enough to push what follows out
// of sight, or onto a line without its bar.
func padded(text string) bool {
	gap := 0
	for _, r := range text {
		switch {
		case r == '\t':
			gap += 4
		case unicode.Is(unicode.Zs, r):
			gap++
		default:
			gap = 0
		}
		if gap >= 32 {
			return true
		}
	}
	return false
}
