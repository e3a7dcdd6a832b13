package saved

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const tool = `{"name":"a","description":"data: A."}`
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + tool + `]}}`
	for _, text := range []string{
		`[` + tool + `]`,
		`{"tools":[` + tool + `]}`,
		`{"Tools":[` + tool + `]}`,
		"\r\n" + reply + "\r\n\r\n",
		"event: message\r\nid: 1\r\ndata: " + reply + "\r\n\r\n",
		`{"tools":[],"nextCursor":"2"}` + "\n" + reply,
	} {
		if got, err := Parse([]byte(text)); err != nil || got.Partial || fmt.Sprintf("%s", got.Tools) != "["+tool+"]" {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		``:                                     ErrNotList.Error(),
		`{"jsonrpc":"2.0","id":1,"result":{}}`: ErrNotList.Error(),
		reply + "\n{":                          "line 2",
		`{"tools":[` + tool + `,7]}`:           "entry 2",
		`{"tools":[` + tool + `],"tools":[]}`:  "appears twice",
		`{"tools":[],"mcpServers":{}}`:         "both a list",
	} {
		if _, err := Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
