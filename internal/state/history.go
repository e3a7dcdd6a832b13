package state

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// A Memory keeps each caller's history in the journal's folders, an entry a line.
// A file that has reached half of MaxHistoryBytes takes the place of the day's older one.
const (
	newerHistory   = "history"
	olderHistory   = "history-older"
	droppedHistory = "history-dropped" // has the times at which an older file was lost
)

// Remember implements Store.
func (m *Memory) Remember(_ context.Context, caller string, entry []byte) error {
	now := m.now()
	newer := m.journal.path(date(now), caller, newerHistory)
	size, err := m.journal.write(newer, now, entry)
	if err != nil || size < MaxHistoryBytes/2 {
		return err
	}

	m.rotating.Lock()
	defer m.rotating.Unlock()
	if !isFull(newer) { // another call has moved it
		return nil
	}
	older := m.journal.path(date(now), caller, olderHistory)
	if _, err := os.Stat(older); err == nil {
		stamp := now.AppendFormat(nil, time.RFC3339Nano)
		if _, err := m.journal.write(m.journal.path(date(now), caller, droppedHistory), now, stamp); err != nil {
			return err
		}
	}
	_ = os.Rename(newer, older) // Windows refuses while the file is read, and the next entry tries again
	return nil
}

func isFull(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() >= MaxHistoryBytes/2
}

// Recall implements Store.
func (m *Memory) Recall(_ context.Context, caller string) (entries [][]byte, dropped bool, err error) {
	now := m.now()
	for _, day := range days(now) {
		// In this order, a file that is moved meanwhile is read twice or known to be lost.
		newer, newerErr := os.ReadFile(m.journal.path(day, caller, newerHistory))
		older, olderErr := os.ReadFile(m.journal.path(day, caller, olderHistory))
		losses, lossesErr := readTail(m.journal.path(day, caller, droppedHistory))
		for _, err := range []error{newerErr, olderErr, lossesErr} {
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, false, err
			}
		}
		entries = append(entries, lines(older)...)
		entries = append(entries, lines(newer)...)
		for _, stamp := range lines(losses) {
			lost, _ := time.Parse(time.RFC3339Nano, string(stamp))
			dropped = dropped || now.Sub(lost) < Retention
		}
	}
	return entries, dropped, nil
}

// lines splits what journal.write wrote.
func lines(text []byte) [][]byte { return bytes.Split(text, []byte("\n"))[1:] }
