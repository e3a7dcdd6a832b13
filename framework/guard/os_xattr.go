//go:build linux || darwin

package guard

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// systemAttributes vouch for a file's content or say where it came from. The
// system sets them, and they must not pass to other content.
var systemAttributes = []string{"security.capability", "security.ima", "security.evm", "com.apple.macl", "com.apple.provenance"}

// copyExtendedAttributes makes those of to the same as those of from. On Linux
// they include the ACL, and to loses one that it only inherited from its folder.
func copyExtendedAttributes(to, from *os.File) error {
	want, err := extendedAttributes(from)
	if err != nil {
		return err
	}
	have, err := extendedAttributes(to)
	if err != nil {
		return err
	}
	for name := range have {
		if _, wanted := want[name]; wanted {
			continue
		}
		if err := unix.Fremovexattr(int(to.Fd()), name); err != nil {
			return fmt.Errorf("removing the attribute %s: %w", name, err)
		}
	}
	for name, value := range want {
		if current, found := have[name]; found && current == value {
			continue
		}
		if err := unix.Fsetxattr(int(to.Fd()), name, []byte(value), 0); err != nil {
			return fmt.Errorf("setting the attribute %s: %w", name, err)
		}
	}
	return nil
}

func extendedAttributes(file *os.File) (map[string]string, error) {
	fd := int(file.Fd())
	names, err := readSized(func(dst []byte) (int, error) { return unix.Flistxattr(fd, dst) })
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, fmt.Errorf("listing attributes: %w", err)
	}
	attributes := map[string]string{}
	for name := range strings.SplitSeq(names, "\x00") {
		if name == "" || slices.Contains(systemAttributes, name) {
			continue
		}
		attributes[name], err = readSized(func(dst []byte) (int, error) { return unix.Fgetxattr(fd, name, dst) })
		if err != nil {
			return nil, fmt.Errorf("reading the attribute %s: %w", name, err)
		}
	}
	return attributes, nil
}

// readSized calls read twice: without a buffer it tells the size that it needs.
func readSized(read func(dst []byte) (int, error)) (string, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return "", err
	}
	value := make([]byte, size)
	size, err = read(value)
	if err != nil {
		return "", err
	}
	return string(value[:size]), nil
}
