package gate

import (
	"testing"

	"github.com/masugata-dev/masugata/internal/catalog"
)

func TestOnlyGeminisOrderingHintIsCutFromArguments(t *testing.T) {
	tool := &catalog.Endpoint{}
	for args, want := range map[string]string{
		`{"wait_for_previous":true}`:                  `{}`,
		`{ "wait_for_previous" : false , "a":1.0}`:    `{ "a":1.0}`,
		`{"a":[1] , "wait_for_previous":true, "a":2}`: `{"a":[1], "a":2}`,
		`{"a":{},"wait_for_previous":true}`:           `{"a":{}}`,
		`{"wait_for_previous":"some text"}`:           `{"wait_for_previous":"some text"}`,
		`{"a":{"wait_for_previous":true}}`:            `{"a":{"wait_for_previous":true}}`,
		`["wait_for_previous",true]`:                  `["wait_for_previous",true]`,
	} {
		if got := withoutOrderingHint([]byte(args), tool); string(got) != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
	tool.InputSchema = []byte(`{"properties":{"wait_for_previous":{"type":"boolean"}}}`)
	if got := withoutOrderingHint([]byte(`{"wait_for_previous":true}`), tool); string(got) == "{}" {
		t.Error("a tool lost a field of its own")
	}
}
