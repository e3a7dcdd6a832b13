package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/masugata-dev/masugata/cmd/masugata/internal/clientconfig"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// secrets holds the token and the credentials met in configs. A server may
// repeat them, so they are masked on the way out. They are not masked on the
// way in: a config could then hide text from the linter by calling it a secret.
var secrets masker

// A masker builds its function again only after a credential was added.
type masker struct {
	mu    sync.Mutex
	known clientconfig.Masker
	mask  func(string) string
}

func (m *masker) Add(server string, values ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = clientconfig.Masker{}
	}
	before := len(m.known)
	m.known.Add(server, values...)
	if len(m.known) > before {
		m.mask = nil
	}
}

// Mask returns text with each credential masked.
func (m *masker) Mask(text string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mask == nil {
		m.mask = m.known.Func()
	}
	return m.mask(text)
}

// quoteSecretNumbers keeps indented JSON valid when it is masked. Each value ends a line.
func quoteSecretNumbers(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, ",\n")
		start := strings.LastIndex(body, " ") + 1
		if value := body[start:]; !strings.HasSuffix(value, `"`) && secrets.Mask(value) != value {
			line = body[:start] + `"` + value + `"` + line[len(body):]
		}
		b.WriteString(line)
	}
	return b.String()
}

// A maskedWriter masks secrets in each write.
type maskedWriter struct{ to io.Writer }

func (w maskedWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.to, secrets.Mask(string(p)))
	return len(p), err
}

// emit writes text, which is already safe for a terminal, to standard output.
func emit(text string) error {
	_, err := os.Stdout.WriteString(secrets.Mask(text))
	return err
}

// maxMessageBytes bounds a message on standard error, which may quote a server or a file.
const maxMessageBytes = 16 << 10

// brief returns a message masked, and then cut to length.
func brief(message string) string {
	message = secrets.Mask(message)
	if len(message) > maxMessageBytes {
		return strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
	}
	return message
}

// notice writes a line to standard error.
func notice(format string, args ...any) {
	fmt.Fprintln(os.Stderr, sanitize.RevealLine(brief(fmt.Sprintf(format, args...))))
}

// failures is several errors, each printed with its own hint.
type failures []error

func (f failures) Error() string { return errors.Join(f...).Error() }

func join(errs []error) error {
	if len(errs) == 0 {
		return nil
	}
	return failures(errs)
}

// printError writes err and its hint to standard error. Either may quote a
// server or a file, so neither is trusted with the terminal, and further lines
// are indented so that they cannot pose as ours.
func printError(err error) {
	if several, ok := errors.AsType[failures](err); ok {
		for _, err := range several {
			printError(err)
		}
		return
	}
	fmt.Fprintln(os.Stderr, "error:", strings.ReplaceAll(sanitize.Reveal(brief(err.Error())), "\n", "\n  "))
	var h hinter
	if errors.As(err, &h) {
		fmt.Fprintln(os.Stderr, "hint:", sanitize.RevealLine(brief(h.Hint())))
	}
}
