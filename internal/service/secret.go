package service

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/textfile"
)

// LoadSecret reads the secret at "env:NAME" or "file:PATH". From then on its value
// is masked, and guarded handles deny its file.
func LoadSecret(source string) (string, error) {
	var value string
	scheme, name, _ := strings.Cut(source, ":")
	switch scheme {
	case "env":
		value = os.Getenv(name)
	case "file":
		text, err := textfile.Read(name, 64<<10)
		if err != nil {
			return "", fmt.Errorf("reading a secret: %w", err)
		}
		if err := permit.NoteSecretFile(name); err != nil {
			return "", fmt.Errorf("reading a secret: %w", err)
		}
		value = string(text)
	default:
		// The source is not quoted: it may be the secret itself, pasted by mistake.
		return "", errors.New(`a secret is given as "env:NAME" or "file:PATH"`)
	}
	value = strings.TrimSpace(value)
	if len(value) < sanitize.MinSecret {
		return "", fmt.Errorf("the secret at %s is unset or under %d bytes, too short to mask", source, sanitize.MinSecret)
	}
	sanitize.Register(value)
	return value, nil
}
