package framework

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/masugata-dev/masugata/internal/schema"
	"github.com/masugata-dev/masugata/internal/service"
)

// A Secret is a credential of the server's own. It never prints, logs or
// marshals, cannot be part of an input or output type, and from the moment it
// is loaded its value is masked in everything on its way to a model.
type Secret struct {
	_ schema.Forbidden
	// A function, because fmt prints unexported fields without asking them.
	value func() string
}

const secretText = "[secret]"

// LoadSecret reads the secret at source: "env:NAME" or "file:PATH". White
// space around the value is dropped. Guarded file handles deny the file.
func LoadSecret(source string) (Secret, error) {
	value, err := service.LoadSecret(source)
	if err != nil {
		return Secret{}, err
	}
	return Secret{value: func() string { return value }}, nil
}

// Reveal returns the value, to hand to whatever needs it.
func (s Secret) Reveal() string {
	if s.value == nil {
		return ""
	}
	return s.value()
}

// Format prints a placeholder, whatever the verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, secretText) }

// LogValue logs a placeholder.
func (Secret) LogValue() slog.Value { return slog.StringValue(secretText) }

// MarshalText encodes a placeholder.
func (Secret) MarshalText() ([]byte, error) { return []byte(secretText), nil }
