//go:build linux || darwin

package audit

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
)

// TestMain turns the test binary into a child that writes a log, when asked.
func TestMain(m *testing.M) {
	child := map[string]func(*Log) error{"flood": flood, "fill": fill}[os.Getenv("AUDIT_TEST_CHILD")]
	if child == nil {
		m.Run()
		return
	}
	l, err := Open(os.Args[1], Options{Key: testKey, MaxFileBytes: 32 << 10})
	if err == nil {
		err = child(l)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// flood writes until it is killed, and prints the id of each record written.
func flood(l *Log) error {
	var next atomic.Int64
	failed := make(chan error)
	for _, write := range []func(*Record) error{l.Write, l.Write, l.WriteDurable, l.WriteDurable} {
		go func() {
			for {
				r := sample(0)
				r.Call = fmt.Sprint(os.Getpid(), "-", next.Add(1))
				if err := write(r); err != nil {
					failed <- err
					return
				}
				fmt.Println(r.Call)
			}
		}()
	}
	return <-failed
}

// fill has the kernel cut writes short, then lifts the limit.
func fill(l *Log) error {
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old); err != nil {
		return err
	}
	for round, limit := range []uint64{5000, old.Cur} {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: old.Max}); err != nil {
			return err
		}
		for i := range 20 {
			if r := sample(round*100 + i); l.WriteDurable(r) == nil {
				fmt.Println(r.Call)
			}
		}
		if report, err := Verify(os.Args[1], testKey); err != nil || !report.OK() || report.Chains[0].Torn {
			return errors.Join(errors.New("the log does not verify"), err)
		}
		if full := errors.Is(l.Err(), syscall.EFBIG); full != (round == 0) {
			return fmt.Errorf("round %d: failing is %v", round, full)
		}
	}
	return l.Close()
}

// runChild returns the ids that a child printed. It kills it after killAfter.
func runChild(t *testing.T, name, dir string, killAfter int) (ids []string) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), "AUDIT_TEST_CHILD="+name), os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	for s := bufio.NewScanner(out); s.Scan(); {
		if ids = append(ids, s.Text()); len(ids) == killAfter {
			must(t, cmd.Process.Kill())
		}
	}
	if err := cmd.Wait(); (err != nil) != (killAfter > 0) || len(ids) < killAfter {
		t.Fatalf("child ended after %d records with %v", len(ids), err)
	}
	return ids
}

func wantCalls(t *testing.T, records []Record, ids []string) {
	t.Helper()
	have := map[string]bool{}
	for _, r := range records {
		have[r.Call] = true
	}
	for _, id := range ids {
		if !have[id] {
			t.Fatalf("record %s was acknowledged and is not in the log", id)
		}
	}
}

func TestKillLosesNoAcknowledgedRecord(t *testing.T) {
	dir := t.TempDir()
	var ids []string
	for _, after := range []int{1, 70, 150, 333, 600} {
		ids = append(ids, runChild(t, "flood", dir, after)...)
	}
	wantCalls(t, intact(t, dir, testKey), ids)
	for _, c := range verify(t, dir, testKey).Chains {
		if c.Stopped {
			t.Errorf("chain %s looks cleanly stopped", c.Name)
		}
	}
}

func TestShortWritesFromTheKernel(t *testing.T) {
	dir := t.TempDir()
	ids := runChild(t, "fill", dir, 0)
	records := intact(t, dir, testKey)
	wantCalls(t, records, ids)
	if len(ids) <= 20 || len(ids) >= 40 || len(records) != len(ids)+2 {
		t.Errorf("%d of 40 writes succeeded, and the log has %d records", len(ids), len(records))
	}
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	dir, files := written(t, 1, Options{})
	for path, want := range map[string]os.FileMode{filepath.Join(dir, folder): 0o700, files[0]: 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestRecordsDoNotVanishIntoADeletedFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		l := open(t, dir, Options{})
		must(t, os.RemoveAll(filepath.Join(dir, folder)))
		nextUpkeep()
		must(t, l.Write(sample(7)))
		for r, err := range Read(dir) {
			if err == nil && r.Call == sample(7).Call && verify(t, dir, nil).Broken() {
				return
			}
		}
		t.Error("want the new record in a new file, and the loss reported")
	})
}

func TestAnIntentDoesNotGoToADeletedFile(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, Options{})
	must(t, os.Remove(filesIn(t, dir)[0]))
	must(t, l.WriteDurable(sample(7)))
	if files := filesIn(t, dir); len(files) != 1 || !strings.Contains(contents(t, files[0]), "call-0007") {
		t.Errorf("the record is not in %v", files)
	}
}
