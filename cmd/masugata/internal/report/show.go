package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/upstream"
	"github.com/masugata-dev/masugata/lint"
)

// Show returns every definition of s, whole. Each finding is printed under the
// line that it is about, and the text that it is about is put between ⟪ and ⟫.
// The result has been through mask.
func Show(s lint.Server, findings []lint.Finding, mask func(string) string) (string, error) {
	byName := map[string][]lint.Finding{}
	for _, f := range findings {
		byName[f.Tool] = append(byName[f.Tool], f)
	}
	uses := map[string]int{}
	for _, d := range slices.Concat(s.Tools, s.Prompts, s.Resources) {
		uses[upstream.Name(d)]++
	}
	var b strings.Builder
	if s.Instructions != "" {
		b.WriteString("== instructions\n")
		text := `{"instructions":"` + safejson.Text(s.Instructions) + `"}`
		if err := show(&b, jsontext.Value(text), byName[""], mask); err != nil {
			return "", err
		}
		delete(byName, "")
	}
	for _, list := range []struct {
		kind        string
		definitions [][]byte
	}{{"tool", s.Tools}, {"prompt", s.Prompts}, {"resource", s.Resources}} {
		for _, d := range list.definitions {
			name := upstream.Name(d)
			fmt.Fprintf(&b, "== %s %s\n", list.kind, safejson.Text(name))
			// A finding does not say which of two namesakes it is in: those go last.
			var own []lint.Finding
			if uses[name] == 1 {
				own = byName[name]
				delete(byName, name)
			}
			if err := show(&b, d, own, mask); err != nil {
				return "", fmt.Errorf("%s %q: %w", list.kind, name, err)
			}
		}
	}
	var rest []Finding
	for _, f := range findings {
		if byName[f.Tool] != nil {
			rest = append(rest, Finding{Finding: f})
		}
	}
	b.WriteString(Text(rest))
	return mask(b.String()), nil
}

func show(b *strings.Builder, definition jsontext.Value, findings []lint.Finding, mask func(string) string) error {
	text, err := safejson.Indent(definition)
	if err != nil {
		return err
	}
	byField := map[string][]lint.Finding{}
	for _, f := range findings {
		byField[f.Field] = append(byField[f.Field], f)
	}
	// Indented JSON has one value on a line, so the lines that end in a string
	// are the definition's texts, in order.
	texts := lint.Texts(definition)
	uses := map[string]int{}
	for _, t := range texts {
		uses[t.Field]++
	}
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, ",\n")
		if len(texts) == 0 || !strings.HasSuffix(body, `"`) {
			b.WriteString(line)
			continue
		}
		t := texts[0]
		texts = texts[1:]
		key, ok := strings.CutSuffix(body, `"`+safejson.Text(t.Value)+`"`)
		if !ok || uses[t.Field] > 1 {
			b.WriteString(line)
			continue
		}
		if mask(t.Value) == t.Value { // a mark inside a secret would keep it from being masked
			line = key + `"` + mark(t.Value, byField[t.Field]) + `"` + line[len(body):]
		}
		b.WriteString(line)
		for _, f := range byField[t.Field] {
			fmt.Fprintf(b, "^^ %s\n", verdict(f))
		}
		delete(byField, t.Field)
	}
	for _, f := range findings {
		if byField[f.Field] != nil {
			fmt.Fprintf(b, "^^ %s\n", strings.TrimPrefix(safejson.Text(f.Field)+": "+verdict(f), ": "))
		}
	}
	b.WriteString("\n")
	return nil
}

// mark returns value as the inside of a JSON string, with the findings' spans
// marked. Spans that overlap become one.
func mark(value string, findings []lint.Finding) string {
	depthChange := map[int]int{}
	for _, f := range findings {
		if 0 <= f.Start && f.Start < f.End && f.End <= len(value) {
			depthChange[f.Start]++
			depthChange[f.End]--
		}
	}
	var b strings.Builder
	from, depth, open := 0, 0, false
	for i := 0; i <= len(value); i++ {
		depth += depthChange[i]
		if open == (depth > 0) || i < len(value) && !utf8.RuneStart(value[i]) {
			continue
		}
		b.WriteString(safejson.Text(value[from:i]))
		from = i
		open = !open
		if open {
			b.WriteRune(safejson.Open)
		} else {
			b.WriteRune(safejson.Close)
		}
	}
	return b.String() + safejson.Text(value[from:])
}
