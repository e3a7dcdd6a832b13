package redisstore_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/framework"
)

// With this variable set, the test binary is the server that replicas_test.go runs.
const asServer = "REDISSTORE_TEST_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		framework.Main(fixture())
	}
	m.Run()
}

type noteID struct {
	ID string `json:"id" validate:"id" doc:"The note's ID."`
}

type note struct {
	Text framework.Untrusted[string] `json:"text"`
}

type changed struct {
	Done bool `json:"done"`
}

func fixture() *framework.Server {
	plenty := framework.Rate{Calls: 100_000, Per: time.Minute}
	s := framework.New("notes", "1.0.0")
	s.Rate = plenty
	for name, rate := range map[string]framework.Rate{"read_note": plenty, "read_rarely": {Calls: 5, Per: time.Hour}} {
		framework.Add(s, framework.Tool[noteID, note]{
			Name: name, Description: "Returns one note.", Effect: framework.Read, Rate: rate,
			Scopes: []string{"notes"}, ScopeOnly: "the notes are made up",
			Run: func(context.Context, framework.Caller, noteID) (note, error) {
				return note{framework.Mark("Lunch at noon.")}, nil
			},
		})
	}
	framework.Add(s, framework.Tool[noteID, changed]{
		Name: "close_note", Description: "Closes one note.", Effect: framework.Write, Rate: plenty,
		Scopes: []string{"notes"}, ScopeOnly: "the notes are made up",
		Run: func(_ context.Context, _ framework.Caller, in noteID) (changed, error) {
			_, err := fmt.Println(in.ID) // standard output is the record of what ran
			return changed{true}, err
		},
	})
	framework.AddDownload(s, framework.Download[noteID]{
		Name: "export_note", Description: "Exports one note.", FileName: "note.csv",
		Scopes: []string{"notes"}, ScopeOnly: "the notes are made up",
		Run: func(_ context.Context, who framework.Caller, in noteID, file *framework.File) error {
			return file.Row(who.Subject, in.ID)
		},
	})
	return s
}
