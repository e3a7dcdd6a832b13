package guard

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// Output masking sees only what a handler returns. This file covers what it
// cannot see: a range that cuts through a secret, and a save that loses one.

const (
	// secretReach is how much text on each side of a cut is searched for secrets.
	secretReach = 64 << 10
	// maxCutSecrets bounds the work of masking one range.
	maxCutSecrets = 256
)

var (
	errCutsSecrets = refuse("file_secret", "The range starts or ends in a long list of secrets. Read another range.")
	errLosesSecret = refuse("file_secret", "The file holds a secret that was masked, and this would drop, change or unmask it. "+
		"Edit a passage that leaves the secret and its name as they are, or ask the user to make the change.")
)

// cleanerFor masks the usual secrets, and the caller's token.
func cleanerFor(p *permit.Permit) sanitize.Cleaner {
	return sanitize.Cleaner{Extra: []*sanitize.Secrets{p.Caller.Secrets()}}
}

// countSecrets returns how often each secret is found in the texts.
func countSecrets(cleaner sanitize.Cleaner, texts ...string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		for _, secret := range cleaner.Secrets(text) {
			if !joinsStrings(secret) {
				counts[secret]++
			}
		}
	}
	return counts
}

// joinsStrings reports whether a find is only the strings of a binary file, read
// across the zero bytes between them. In UTF-16, every other byte is a zero.
func joinsStrings(secret string) bool {
	zeros := strings.Count(secret, "\x00")
	return zeros > 0 && zeros < len(secret)/3
}

// maskCutSecrets returns text[start:end], with '*' for each byte of a secret
// that is found in text and would not be found in that range alone.
func maskCutSecrets(cleaner sanitize.Cleaner, text string, start, end int) ([]byte, error) {
	part := []byte(text[start:end])
	whole := countSecrets(cleaner, text)
	if len(whole) == 0 {
		return part, nil
	}
	apart := countSecrets(cleaner, text[:start], text[start:end], text[end:])
	cut := 0
	for secret, times := range whole {
		if apart[secret] >= times {
			continue
		}
		cut++
		if cut > maxCutSecrets {
			return nil, errCutsSecrets
		}
		for at := 0; ; at += len(secret) {
			skipped := strings.Index(text[at:], secret)
			if skipped < 0 {
				break
			}
			at += skipped
			for i := max(at, start); i < min(at+len(secret), end); i++ {
				part[i-start] = '*'
			}
		}
	}
	return part, nil
}

// keepsSecrets refuses unless each secret in old is in data too, and is masked
// there as often. A file of more than pieceSize is searched in pieces that overlap.
func keepsSecrets(ctx context.Context, cleaner sanitize.Cleaner, old *io.SectionReader, pieceSize int64, data []byte) error {
	var after *maskedText // most files hold no secret, and then data is not searched
	for offset := int64(0); offset < old.Size(); offset += pieceSize {
		piece, err := io.ReadAll(io.NewSectionReader(old, offset, min(pieceSize, old.Size())+secretReach))
		if err != nil {
			return err
		}
		before := newMaskedText(cleaner, piece)
		for secret, times := range before.secrets {
			if after == nil {
				after = newMaskedText(cleaner, data)
			}
			// Two rules can find one secret, so fewer finds alone prove no loss.
			found := after.secrets[secret]
			if found == 0 || found < times && after.timesMasked(secret) < before.timesMasked(secret) {
				return errLosesSecret
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// A maskedText is a text, and what masking does to it.
type maskedText struct {
	text    []byte
	secrets map[string]int
	shown   string // set only if there are secrets
}

func newMaskedText(cleaner sanitize.Cleaner, text []byte) *maskedText {
	m := &maskedText{text: text, secrets: countSecrets(cleaner, string(text))}
	if len(m.secrets) > 0 {
		m.shown, _ = cleaner.Clean(string(text), false)
	}
	return m
}

func (m *maskedText) timesMasked(secret string) int {
	return bytes.Count(m.text, []byte(secret)) - strings.Count(m.shown, secret)
}
