package guard_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/framework/guard/internal/calltest"
	"github.com/masugata-dev/masugata/internal/effect"
)

type owner struct{ user, group int }

// otherOwner returns an owner that this process can give a file to, as far from its own as it can be.
func otherOwner(t *testing.T) owner {
	if os.Geteuid() == 0 {
		return owner{1234, 5678}
	}
	groups, err := os.Getgroups()
	check(t, err)
	other := owner{os.Geteuid(), os.Getegid()}
	for _, group := range groups {
		if group != os.Getegid() {
			other.group = group
		}
	}
	return other
}

func wantOwner(t *testing.T, path string, want owner, mode fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	stat := info.Sys().(*syscall.Stat_t)
	if got := (owner{int(stat.Uid), int(stat.Gid)}); got != want || info.Mode() != mode {
		t.Errorf("%s is %v %v, want %v %v", path, got, info.Mode(), want, mode)
	}
}

func TestReplaceKeepsOwnerAndMode(t *testing.T) {
	files, path := holding(t, "old")
	ctx, user := calltest.As(t, effect.Write), otherOwner(t)
	check(t, os.Chown(path, user.user, user.group))
	for _, mode := range []fs.FileMode{0o640, 0o755, 0o660 | fs.ModeSetgid | fs.ModeSticky} {
		check(t, os.Chmod(path, mode))
		check(t, files.Replace(ctx, "a", []byte("new")))
		wantOwner(t, path, user, mode)
	}
	check(t, os.Chmod(path, 0o755|fs.ModeSetuid))
	calltest.Want(t, files.Replace(ctx, "a", nil), "file_denied")
}

func TestWhatRootCreatesBelongsToTheFoldersOwner(t *testing.T) {
	files, dir := folder(t, guard.FileOptions{})
	ctx, user := calltest.As(t, effect.Write), owner{os.Geteuid(), os.Getegid()}
	if user.user == 0 {
		user = otherOwner(t)
	}
	check(t, os.Chown(dir, user.user, user.group))
	check(t, files.Create(ctx, "a/b/c", nil))
	check(t, files.Replace(ctx, "d", nil))
	for name, mode := range map[string]fs.FileMode{"a": fs.ModeDir | 0o700, "a/b": fs.ModeDir | 0o700, "a/b/c": 0o600, "d": 0o600} {
		wantOwner(t, filepath.Join(dir, name), user, mode)
	}
}

func TestAnOwnerThatCannotBeKeptStopsTheSave(t *testing.T) {
	if os.Geteuid() != 0 {
		return // only root can make another user's file
	}
	files, path := holding(t, "old")
	check(t, errors.Join(os.Chmod(filepath.Dir(path), 0o777), os.Chmod(path, 0o666), syscall.Seteuid(1234)))
	err := files.Replace(calltest.As(t, effect.Write), "a", []byte("new"))
	check(t, syscall.Seteuid(0))
	calltest.Want(t, err, "file_denied")
	wantContent(t, path, "old")
}

// aclFor returns an ACL, as Linux stores it, that lets one more user read.
func aclFor(user uint32) []byte {
	const nobody = 1<<32 - 1
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range []struct {
		Tag, Rights uint16
		ID          uint32
	}{{0x01, 6, nobody}, {0x02, 4, user}, {0x04, 0, nobody}, {0x10, 4, nobody}, {0x20, 0, nobody}} {
		acl, _ = binary.Append(acl, binary.LittleEndian, entry)
	}
	return acl
}

func TestReplaceKeepsExtendedAttributes(t *testing.T) {
	const access = "system.posix_acl_access"
	files, dir := folder(t, guard.FileOptions{}, "tagged", "plain")
	err := errors.Join(
		unix.Setxattr(filepath.Join(dir, "tagged"), "user.tag", []byte("red"), 0),
		unix.Setxattr(filepath.Join(dir, "tagged"), access, aclFor(1234), 0),
		unix.Setxattr(dir, "system.posix_acl_default", aclFor(4321), 0))
	if !errors.Is(err, errors.ErrUnsupported) { // then there is less to keep
		check(t, err)
	}
	attributes := func(path string) (values [2]string) {
		for i, name := range []string{"user.tag", access} {
			value := make([]byte, 256)
			size, _ := unix.Getxattr(path, name, value)
			values[i] = string(value[:max(0, size)])
		}
		return values
	}
	for _, name := range []string{"tagged", "plain"} {
		before := attributes(filepath.Join(dir, name))
		check(t, files.Replace(calltest.As(t, effect.Write), name, nil))
		if after := attributes(filepath.Join(dir, name)); after != before {
			t.Errorf("%s had %q, and has %q", name, before, after)
		}
	}
}
