package report

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// Result returns a tool's result for a person, and whether it is an error. Text
// is printed as text. Other blocks are printed as JSON, and so is structured
// content that no text repeats, since some clients show the model only that.
func Result(raw jsontext.Value) (text string, isError bool, err error) {
	var result struct {
		Content    []jsontext.Value `json:"content"`
		Structured jsontext.Value   `json:"structuredContent"`
		IsError    bool             `json:"isError"`
	}
	if err := json.Unmarshal(raw, &result, safejson.Lenient); err != nil {
		return "", false, fmt.Errorf("the answer is not a tool's result: %w", err)
	}
	var b strings.Builder
	var rest []jsontext.Value
	structured := safejson.Ordered(result.Structured)
	repeated := false
	for _, raw := range result.Content {
		var block struct {
			Type string `json:"type"`
			Text string `json:"text"`
		}
		if json.Unmarshal(raw, &block) != nil || block.Type != "text" {
			rest = append(rest, raw)
			continue
		}
		revealInPieces(&b, strings.TrimSuffix(block.Text, "\n"))
		b.WriteString("\n")
		repeated = repeated || bytes.Equal(safejson.Ordered(jsontext.Value(block.Text)), structured)
	}
	if len(structured) > 0 && structured.Kind() != jsontext.KindNull && !repeated {
		rest = append(rest, result.Structured)
	}
	for _, value := range rest {
		indented, err := safejson.Indent(value)
		if err != nil {
			return "", false, err
		}
		b.WriteString(indented)
	}
	return b.String(), result.IsError, nil
}

// revealInPieces keeps down the memory that a long text of hidden characters takes.
func revealInPieces(b *strings.Builder, text string) {
	const pieceBytes = 1 << 20
	for text != "" {
		end := min(len(text), pieceBytes)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		b.WriteString(sanitize.Reveal(text[:end]))
		text = text[end:]
	}
}
