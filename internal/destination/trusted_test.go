package destination

import "testing"

func TestAPrefixCoversOnlyPlainURLsUnderIt(t *testing.T) {
	prefix, _, err := NewPrefix("https://Docs.example/guide")
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]bool{
		"https://docs.example/guide":                  true,
		"https://DOCS.example/guide/a%20b#part":       true,
		"https://docs.example/guide-by-anyone":        false,
		"https://docs.example/guide/a?q=secret":       false,
		"https://docs.example/guide/a?":               false,
		"https://docs.example/guide/../forum":         false,
		"https://docs.example/guide/%2e%2e/forum":     false,
		"https://docs.example/guide/%252e%252e/forum": false,
		"https://docs.example/guide/..;/forum":        false,
		"https://docs.example:8443/guide/a":           false,
		"https://docs.example.thief.example/guide/a":  false,
		"https://secret@docs.example/guide/a":         false,
		"http://docs.example/guide/a":                 false,
	} {
		if got := (Prefixes{prefix}).Covers(url); got != want {
			t.Errorf("%s: %t", url, got)
		}
	}
}
