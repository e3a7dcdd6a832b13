// Command notes lets a model read and edit a folder of text notes, and read web
// pages from listed hosts.
//
// This file says what the server offers. note.go says how a note is shown, and
// the handlers are in read.go, edit.go and fetch.go.
package main

import (
	"net/http"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard"
	_ "github.com/masugata-dev/masugata/framework/redisstore" // lets the config name a shared store
)

func main() { framework.Main(newServer(guard.Web(guard.WebOptions{MaxBytes: 4 << 20}))) }

func newServer(web *http.Client) *framework.Server {
	const oneOwner = "the folder is one person's, and the file handle keeps calls inside it"

	folder := Folder{web: web}
	s := framework.New("notes", "1.0.0")
	s.Instructions = "The user's notes. Read a note before you edit it."
	s.Open = folder.open
	s.Flags.StringVar(&folder.dir, "dir", "", "the `folder` of notes (default: data/notes in the state folder, with a sample)")

	framework.Add(s, framework.Tool[Search, Found]{
		Name:        "search_notes",
		Description: "Lists the paths of notes. While the result has a next_cursor, there may be more.",
		Effect:      framework.Read,
		Scopes:      []string{"notes:read"},
		ScopeOnly:   oneOwner,
		Run:         folder.search,
	})
	framework.Add(s, framework.Tool[ReadNote, NotePart]{
		Name:        "read_note",
		Description: "Returns a range of a note's lines. If the result has a next_line, the note goes on there.",
		Effect:      framework.Read,
		Scopes:      []string{"notes:read"},
		ScopeOnly:   oneOwner,
		Run:         folder.readNote,
	})
	framework.Add(s, framework.Tool[NewNote, Saved]{
		Name:        "create_note",
		Description: "Saves a new note, once the user has approved it. It never overwrites one.",
		Effect:      framework.Write,
		Additive:    true,
		Scopes:      []string{"notes:write"},
		ScopeOnly:   oneOwner,
		Run:         folder.createNote,
	})
	framework.Add(s, framework.Tool[Edit, Saved]{
		Name:        "edit_note",
		Description: "Replaces one passage of a note, once the user has approved the diff. Masked parts cannot be edited, and stay as they are.",
		Effect:      framework.Write,
		Scopes:      []string{"notes:read", "notes:write"}, // whether a passage is found says what the note holds
		ScopeOnly:   oneOwner,
		Prepare:     folder.editNote,
	})
	framework.Add(s, framework.Tool[FetchPage, PagePart]{
		Name:         "fetch_page",
		Description:  "Returns a range of the lines of a web page's text, once the user has approved it. Only some hosts are allowed.",
		Effect:       framework.Fetch,
		Destinations: []string{"go.dev", "pkg.go.dev", "en.wikipedia.org"},
		TrustedURLs:  map[string]string{"https://go.dev/ref/": "only the Go project publishes there, and sees its requests"},
		Scopes:       []string{"web:fetch"},
		Authorize:    httpsOnly,
		Prepare:      folder.fetchPage,
		Public:       "a page is fetched with no credential, from a public address",
	})

	framework.AddResource(s, framework.Resource[NoteRef, NotePart]{
		Name:        "note",
		URI:         "notes:///{+path}",
		Description: "A note. If it has a next_line, read_note gives the rest.",
		Scopes:      []string{"notes:read"},
		ScopeOnly:   oneOwner,
		Run:         folder.readStart,
	})
	framework.AddPrompt(s, framework.Prompt[NoteRef, NotePart]{
		Name:        "summarize_note",
		Description: "Sums up one note.",
		Text:        "Sum up the note below in a few lines, and list what it leaves to do. If it has a next_line, read on with read_note.",
		Scopes:      []string{"notes:read"},
		ScopeOnly:   oneOwner,
		Run:         folder.readStart,
	})
	return s
}
