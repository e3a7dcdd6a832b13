package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/buffer"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/schema"
)

// result checks, marks and cleans the output, in one pass.
func (c *call) result(output catalog.Output) (Outcome, error) {
	c.finished = true
	limit, buf := c.Endpoint.MaxResult, buffer.Get()
	encoded, untrusted, err := output(buf.B, c.cleaner(), limit)
	if errors.Is(err, schema.ErrTooLarge) {
		return Outcome{}, &Refusal{Code: CodeTooLarge, Text: fmt.Sprintf("The result is over the limit of %d bytes. Ask for less at a time.", limit)}
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("the output breaks its own schema: %w", err)
	}
	buf.B = encoded
	files, err := c.cleanAttachments()
	if err != nil {
		return Outcome{}, err
	}
	value := &Value{JSON: encoded, Attachments: files, buffer: buf}
	return Outcome{
		Value: value, Labels: c.labels(untrusted || len(files) > 0, len(files) > 0 || !value.Empty()),
		Decision: audit.DecisionAllowed, Rule: c.allowedBy(), Ending: audit.OutcomeOK,
	}, nil
}

// What one result may have attached.
const (
	maxAttachments   = 8
	maxAttachedBytes = 4 << 20
)

// An Attachment is an image, a sound or a file in a result.
type Attachment struct {
	MediaType string
	Data      []byte
	Text      bool // Data is JSON that holds the cleaned, marked text
}

// Attach adds a file to the result of the running call.
func Attach(ctx context.Context, mediaType string, data []byte) error {
	c, err := callFrom(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(c.Endpoint.Attaches, mediaType) {
		return fmt.Errorf("the media type %q is not listed in Attaches", mediaType)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	size := len(data)
	for _, f := range c.attachments {
		size += len(f.Data)
	}
	if len(c.attachments) == maxAttachments || size > maxAttachedBytes {
		return &Refusal{Code: CodeTooLarge, Text: "The result is over the limit of 8 files and 4 MiB. Ask for less at a time."}
	}
	c.attachments = append(c.attachments, Attachment{MediaType: mediaType, Data: bytes.Clone(data)})
	return nil
}

// cleanAttachments goes by what a file holds, as its media type may be a stranger's word.
func (c *call) cleanAttachments() ([]Attachment, error) {
	c.mu.Lock()
	files := slices.Clone(c.attachments)
	c.mu.Unlock()
	for i, f := range files {
		found := mimetype.Detect(f.Data)
		confirmed := isA(found, f.MediaType)
		looksLikeText := isA(found, "text/plain") || utf8.Valid(f.Data) && !confirmed && !isImage(found.String())
		switch {
		case looksLikeText || strings.HasPrefix(f.MediaType, "text/"):
			text := schema.AppendUntrusted(nil, "attached "+f.MediaType, []string{string(f.Data)}, c.cleaner(), c.Endpoint.MaxResult)
			files[i] = Attachment{MediaType: "application/json", Data: text, Text: true}
		case isImage(f.MediaType) && !confirmed:
			return nil, fmt.Errorf("a file attached as %s looks like %s", f.MediaType, found)
		case c.cleaner().HasSecret(string(f.Data)):
			return nil, errors.New("an attached file holds a secret, and is not text that could be masked")
		}
	}
	return files, nil
}

// isA reports whether found is mediaType or a kind of it. Unknown bytes are no kind of anything.
func isA(found *mimetype.MIME, mediaType string) bool {
	for ; found.Parent() != nil; found = found.Parent() {
		if found.Is(mediaType) {
			return true
		}
	}
	return false
}

func isImage(mediaType string) bool { return strings.HasPrefix(mediaType, "image/") }
