package main

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/masugata-dev/masugata/framework"
)

// NewNote is the input of create_note.
type NewNote struct {
	NoteRef
	Text string `json:"text" validate:"min=1,max=20000" doc:"The whole note."`
}

// Saved is the output of a change.
type Saved struct {
	Saved bool `json:"saved"`
}

func (f *Folder) createNote(ctx context.Context, _ framework.Caller, in NewNote) (Saved, error) {
	err := f.files.Create(ctx, in.Path, []byte(in.Text))
	if errors.Is(err, fs.ErrExist) {
		err = framework.Errorf("There is a note at that path already. Change it with edit_note.")
	}
	return Saved{true}, framework.NotDone(err) // a file appears whole or not at all
}

// Edit is the input of edit_note.
type Edit struct {
	NoteRef
	Old string `json:"old_text" validate:"max=20000" doc:"The passage to replace, exactly as read_note shows it. It must occur once. Empty only for an empty note."`
	New string `json:"new_text" validate:"max=20000" doc:"What takes its place. Empty deletes the passage."`
}

// editNote shows the person a diff of the note as the model sees it, so no secret
// is in it. The framework refuses arguments that hold a marker.
func (f *Folder) editNote(ctx context.Context, _ framework.Caller, in Edit) (framework.Plan[Saved], error) {
	before, err := f.load(ctx, in.Path)
	if err != nil {
		return framework.Plan[Saved]{}, err
	}
	after, err := before.replace(ctx, unixLines(in.Old), unixLines(in.New))
	if err != nil {
		return framework.Plan[Saved]{}, err
	}
	return framework.Plan[Saved]{
		Summary: "Change a passage of " + in.Path + ".",
		Preview: udiff.Unified("before", "after", before.shown, after.shown),
		Run: func(ctx context.Context) (Saved, error) {
			// Swap does not write over a change that was made since the note was loaded.
			err := f.files.Swap(ctx, in.Path, []byte(before.saved), []byte(after.saved))
			return Saved{true}, framework.NotDone(err)
		},
	}, nil
}

// replace makes an edit only if its whole result, as shown, is the one that was
// asked for. So it cannot change a secret, nor take away the "password:" that masks one.
func (n note) replace(ctx context.Context, old, with string) (note, error) {
	at := strings.Index(n.shown, old)
	switch {
	case at < 0:
		return note{}, framework.Errorf("old_text is not in the note. Read the note again, and copy the passage exactly.")
	case at != strings.LastIndex(n.shown, old):
		return note{}, framework.Errorf("old_text is in the note more than once. Take in more of the text around it.")
	case old == with:
		return note{}, framework.Errorf("old_text and new_text are the same.")
	}
	head, tail := n.shown[:at], n.shown[at+len(old):]
	want := head + with + tail

	// From one marker to the next, what is shown is the note's own text. That
	// stretch may also occur inside a secret, where an edit gives another result.
	if i := strings.LastIndex(head, "⟧"); i >= 0 {
		head = head[i+len("⟧"):]
	}
	tail, _, _ = strings.Cut(tail, "⟦")
	for from, tries := 0, 0; from <= len(n.text) && tries < 64; tries++ {
		i := strings.Index(n.text[from:], head+old+tail)
		if i < 0 {
			break
		}
		start := from + i + len(head)
		if edited := newNote(ctx, n.splice(start, start+len(old), with)); edited.shown == want {
			return edited, nil
		}
		from += i + 1
	}
	return note{}, framework.Errorf("That edit would change what is masked in the note, or add something that would be: " +
		"a secret, an image or hidden characters. The user must make it themselves.")
}
