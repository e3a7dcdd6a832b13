package pipeline

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/question"
	"github.com/masugata-dev/masugata/internal/schema"
)

// This file carries the answers to a tool's own questions from one attempt to
// the next. They travel sealed, so any replica can take the next attempt.

// A dialog is what a call has asked and been told.
type dialog struct {
	Expires time.Time                 `json:"expires"`
	Asked   int                       `json:"asked"`
	Open    string                    `json:"open"`    // the digest of the form that was put last
	Answers map[string]jsontext.Value `json:"answers"` // by the digest of their form

	// These are of one attempt. The author's code reaches them under the call's lock.
	binding string         // of the call's own arguments
	sent    int            // how many of the call's arguments are its own. Answers follow them
	leaves  []schema.Leaf  // of the answers that the running step was given
	waiting *question.Form // what it asked, and has no answer to
	stopped error          // why it may not go on
}

// openDialog gives a call that can ask what its earlier attempts were told.
func (c *call) openDialog() error {
	if len(c.Endpoint.Asks) == 0 {
		return nil
	}
	arguments := sha256.New()
	for _, leaf := range c.args {
		fmt.Fprintf(arguments, "%q %d %q\n", leaf.Path, leaf.Kind, leaf.Text)
	}
	d := &dialog{binding: string(arguments.Sum(nil)), sent: len(c.args), Answers: map[string]jsontext.Value{}}
	c.dialog = d
	if c.Answer.Dialog == "" {
		return nil
	}
	plain, err := c.pipeline.Dialogs.Open(c.Answer.Dialog, c.dialogBinding()...)
	if err != nil || json.Unmarshal(plain, d) != nil || !c.pipeline.Now().Before(d.Expires) {
		return &Refusal{Code: approval.RuleInvalid, Text: "Nothing was done. The question has expired, or was asked for another call. Call again."}
	}
	return nil
}

// sealDialog hands the answers so far to q, which is the tool's next question or its approval.
func (c *call) sealDialog(q *Question) error {
	if q == nil || c.dialog == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialog.Expires = c.pipeline.Now().Add(c.pipeline.Desk.Expires)
	plain, err := json.Marshal(c.dialog)
	q.Dialog = c.pipeline.Dialogs.Seal(plain, c.dialogBinding()...)
	return err
}

func (c *call) dialogBinding() []string {
	return []string{c.key, c.Caller.Tenant, c.Caller.Client, c.Endpoint.Label(), c.dialog.binding}
}
