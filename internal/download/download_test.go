package download

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/sanitize"
	"github.com/masugata-dev/masugata/internal/state"
)

const secret = "correct horse, battery staple"

type sink struct {
	bytes.Buffer
	name string
}

func (s *sink) Send(name string, piece []byte) error {
	s.name = name
	_, err := s.Write(piece)
	return err
}

func newFile(name string) (*File, *sink) {
	s, cleaner := new(sink), sanitize.Cleaner{Extra: []*sanitize.Secrets{sanitize.NewSecrets(secret)}}
	return NewFile(name, s, func() sanitize.Cleaner { return cleaner }), s
}

func TestCellsStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"-5": "-5", "-0.25": "-0.25", "1e-9": "1e-9", "00123": `"'00123"`, "12E3": `"'12E3"`, "1234567890123456": `"'1234567890123456"`, "": `""`,
		"Zoë, \"Z\"\nline": "\"Zoë, \"\"Z\"\"\nline\"", "a=b-c@d": `"a=b-c@d"`,

		"=1+1": `"'=1+1"`, "+15551234": `"'+15551234"`, "-5+A1": `"'-5+A1"`, "@SUM(A1)": `"'@SUM(A1)"`,
		"\tx": "\"'\tx\"", "\rx": "\"'\rx\"", "\n=1": "\"'\n'=1\"", "-5\n": "\"'-5\n\"",
		"  =1": `"'  =1"`, "\u200b\x00=1": "\"'\u200b\x00=1\"", "＝1": `"'＝1"`,
		`a;=1;"@b`: `"a;'=1;'""@b"`, `a","=1`: `"a"",""=1"`,
	} {
		if got := string(appendCell(nil, cell)); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

// A lenient reader stands for a spreadsheet, whichever separator it expects.
func FuzzNoCellStartsAFormula(f *testing.F) {
	f.Add("=1", "a;-2+A1")
	f.Add("a\n@b", "\t\"+c")
	f.Fuzz(func(t *testing.T, a, b string) {
		file, out := newFile("a.csv")
		if file.Row([]string{"first", a, b, "last"}) != nil || file.Finish() != nil {
			return
		}
		for _, separator := range ",;\t" {
			r := csv.NewReader(bytes.NewReader(out.Bytes()))
			r.Comma, r.LazyQuotes, r.FieldsPerRecord = separator, true, -1
			rows, _ := r.ReadAll()
			for _, row := range rows {
				for _, cell := range row {
					if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 && !isNumber(cell) {
						t.Errorf("with %q between cells, %q has the cell %q", separator, out, cell)
					}
				}
			}
		}
	})
}

func TestNoPartOfASecretIsSentWhereverItFalls(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", 48) + secret))
	for _, spelling := range []string{secret, encoded, encoded[:76] + "\r\n" + encoded[76:]} {
		for before := pieceBytes - 200; before < pieceBytes+800; before += 7 {
			file, out := newFile("a.txt")
			_, _ = file.Write(bytes.Repeat([]byte{' '}, before))
			for _, b := range []byte(spelling + strings.Repeat(" ", 1000)) {
				_, _ = file.Write([]byte{b})
			}
			err := file.Finish()
			if sent := strings.Trim(out.String(), " eHh4"); !errors.Is(err, errSecret) || sent != "" { // eHh4 is xxx
				t.Fatalf("after %d bytes: sent %q, and the error is %v", before, sent, err)
			}
		}
	}
}

func TestBytesArriveAsTheyAreThroughASmallBuffer(t *testing.T) {
	data := bytes.Repeat([]byte("\x00\xff=password: hunter2hunter2\n"), 100_000)
	file, out := newFile("a.bin")
	_, err := file.Write(data)
	if err := errors.Join(err, file.Finish()); err != nil || !bytes.Equal(out.Bytes(), data) {
		t.Errorf("got %d bytes of %d: %v", out.Len(), len(data), err)
	}
	if cap(file.buf) > 4*pieceBytes {
		t.Errorf("the buffer grew to %d bytes", cap(file.buf))
	}
}

func TestMisuseIsFinal(t *testing.T) {
	for want, misuse := range map[error]func(*File){
		errNotRows:  func(f *File) { _ = f.Row(nil) },
		errLateName: func(f *File) { f.Rename("late") },
		errEnded:    (*File).Close,
	} {
		file, out := newFile("a.txt")
		_, _ = file.Write([]byte("a"))
		misuse(file)
		_, _ = file.Write(make([]byte, 3*pieceBytes))
		if err := file.Finish(); !errors.Is(err, want) || out.Len() > 0 {
			t.Errorf("sent %d bytes with the error %v, want %v", out.Len(), err, want)
		}
	}
}

func TestNames(t *testing.T) {
	for stem, want := range map[string]string{
		"": "download.csv", "..": "download.csv", `C:\a/b`: "C__a_b.csv", "請求書 (2)": "請求書 (2).csv",
		secret: "_no-secret_.csv", strings.Repeat("é", 300): strings.Repeat("é", maxStem) + ".csv",
	} {
		file, out := newFile("a.csv")
		file.Rename(stem)
		if err := file.Finish(); err != nil || out.name != want {
			t.Errorf("%q: got %q, want %q: %v", stem, out.name, want, err)
		}
	}
}

func TestARequestIsFoundOnlyByItsCallerAndKey(t *testing.T) {
	now, key := time.Now(), []byte(strings.Repeat("k", 32))
	store := state.NewMemory(t.TempDir(), state.Options{Server: "s", Now: time.Now})
	defer store.Close()
	ann := &identity.Caller{Issuer: "i", Subject: "ann", Tenant: "acme"}
	id, err := NewLinks(store, key, time.Now).Keep(t.Context(), Request{Caller: ann, Tool: "export", Expires: now.Add(Life)})
	if err != nil || !IsID(id) {
		t.Fatal(id, err)
	}
	for name, c := range map[string]struct {
		who   identity.Visitor
		key   []byte
		later time.Duration
		want  error
	}{
		"another replica": {identity.Visitor{Issuer: "i", Subject: "ann", Tenant: "acme"}, key, 0, nil},
		"another user":    {identity.Visitor{Issuer: "i", Subject: "bob"}, key, 0, ErrGone},
		"another issuer":  {identity.Visitor{Issuer: "j", Subject: "ann"}, key, 0, ErrGone},
		"another tenant":  {identity.Visitor{Issuer: "i", Subject: "ann", Tenant: "initech"}, key, 0, ErrGone},
		"another key":     {identity.Visitor{Issuer: "i", Subject: "ann"}, bytes.ToUpper(key), 0, ErrGone},
		"kept too long":   {identity.Visitor{Issuer: "i", Subject: "ann"}, key, Life, ErrGone},
	} {
		links := NewLinks(store, c.key, func() time.Time { return now.Add(c.later) })
		if _, err := links.Find(t.Context(), c.who, id); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
