package guard

import (
	"errors"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/permit"
)

// fill returns the arguments, with values in place of each "{}".
func fill(fixed, values []string) ([]string, error) {
	args := slices.Clone(fixed)
	for i, arg := range args {
		if arg != slot {
			continue
		}
		if len(values) == 0 {
			return nil, errors.New("guard: the command got fewer values than it has {}")
		}
		if err := checkValue(values[0]); err != nil {
			return nil, err
		}
		args[i], values = values[0], values[1:]
	}
	if len(values) > 0 {
		return nil, errors.New("guard: the command got more values than it has {}")
	}
	return args, nil
}

func checkValue(value string) error {
	marks := "-+@"
	if runtime.GOOS == "windows" {
		marks += "/"
	}
	switch {
	case len(value) > maxValue:
		return tooLarge("A value for a command is longer than 8 KiB.")
	case strings.IndexAny(strings.TrimSpace(value), marks) == 0:
		return refuse("command_value", "A value starts like an option, which a command may not be given.")
	case strings.ContainsRune(value, 0):
		return refuse("command_value", "A value for a command holds a NUL character.")
	}
	return nil
}

var isWebURL = regexp.MustCompile(`(?i)^\s*https?://\S*\s*$`).MatchString

// checkReach refuses a value that leads where no call may go: to a file of the
// server's own or, for a command that goes outside, to a host that was not
// approved. dir is the command's working folder.
func (c *Command) checkReach(p *permit.Permit, dir, value string) error {
	if c.action.effect.Outbound() && isWebURL(value) {
		host, err := destination.Parse(value)
		if err != nil || !slices.Contains(p.To, host) {
			return refuse("destination", "A value for a command is a URL on a host that was not approved.")
		}
	}
	if !filepath.IsAbs(value) {
		value = dir + string(filepath.Separator) + value // Join would drop a link before ".."
	}
	target, exists := resolve(value)
	if !exists {
		return nil
	}
	own, err := newProtected(p, target)
	if err != nil {
		return err
	}
	if own.hasPath(target) {
		return refuse("file_denied", "A value for a command names a file of the server's own.")
	}
	return nil
}

// resolve returns the absolute path that name leads to, if there is something there.
func resolve(name string) (target string, exists bool) {
	target, err := filepath.EvalSymlinks(name)
	if err == nil {
		target, err = realPath(target)
	}
	return target, err == nil
}
