//go:build unix

package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A Server is a PostgreSQL of the test's own, on a socket in a temporary folder.
type Server struct {
	Dir       string
	databases int
}

// Start skips the test if PostgreSQL is not installed.
func Start(t *testing.T) *Server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("PostgreSQL is not installed: no initdb on PATH or in /usr/lib/postgresql")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	check(t, err)
	// Not t.TempDir: a socket's path must be short, and another user may need to enter.
	dir, err := os.MkdirTemp("/tmp", "pg")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	owner := Unprivileged(t, dir)
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), program), append(args, "-D", filepath.Join(dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	run("initdb", "--username=admin", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	run("pg_ctl", "start", "--wait", "--log", filepath.Join(dir, "log"), "-o", "-F -p 5432 -c listen_addresses= -k "+dir)
	t.Cleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
	s := &Server{Dir: dir}
	s.Admin(t, "CREATE ROLE app LOGIN")
	return s
}

// Unprivileged gives dir to "nobody" if the test runs as root, which PostgreSQL refuses to.
func Unprivileged(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	check(t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	check(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// Address returns a connection string.
func (s *Server) Address(role, database string) string {
	return fmt.Sprintf("host=%s port=5432 user=%s dbname=%s", s.Dir, role, database)
}

// Admin runs a statement as the superuser.
func (s *Server) Admin(t *testing.T, statement string) {
	t.Helper()
	s.AdminIn(t, "postgres", statement)
}

// AdminIn is Admin in the given database.
func (s *Server) AdminIn(t *testing.T, database, statement string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.Address("admin", database))
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	check(t, err)
}

// NewDatabase returns the name of an empty database that the role "app" owns.
func (s *Server) NewDatabase(t *testing.T) string {
	s.databases++
	name := fmt.Sprint("test", s.databases)
	s.Admin(t, "CREATE DATABASE "+name+" OWNER app")
	return name
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
