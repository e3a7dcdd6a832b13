package page

import (
	"html"
	"math/rand/v2"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/state"
)

const diff = "--- a/refunds.md\n+++ b/refunds.md\n@@ -1,4 +1,5 @@\n # Refunds\n \n-Refunds take ten days.\n+Refunds take five days.\n+They go to the card that paid.\n Ask billing if in doubt.\n"

func TestShowsAllOfAPrompt(t *testing.T) {
	d := newDesktop(t)
	check(t, d.store.Expose(t.Context(), d.ann.Key(), state.Reading{Time: d.Desk.Now(), Tool: "get_ticket", Untrusted: true, Private: true}))
	a, long := sendReply(), strings.Repeat("many words ", 50_000)+"the end"
	a.Secret, a.Tenant, a.To = true, "blue", append(a.To, "eve@other.example")
	a.Args = []approval.Arg{{Path: "body", Text: long}, {Path: "id", Text: "9007199254740995", Literal: true}, {Path: "cc"}}
	_, link := d.offer(a)
	newClient(t).get(link).want(http.StatusOK, "send_reply", "sends data to other people", "dana@customer.example", "eve@other.example",
		strconv.Itoa(a.Size())+" bytes", "desktop-agent", "blue", "in 10 minutes", long, "9007199254740995", "empty text",
		string(a.Preview), "5 lines", "get_ticket", "id=TCK-1042", "private data", "a secret")

	d = newDesktop(t)
	_, link = d.offer(sendReply())
	newClient(t).get(link).want(http.StatusOK).lacks("<aside")
}

func TestEveryFieldStaysText(t *testing.T) {
	const odd = "</div><b>\u202e\xff"
	d, b, valid := newDesktop(t), newClient(t), strings.TrimSuffix(odd, "\xff")
	check(t, d.store.Expose(t.Context(), d.ann.Key(), state.Reading{Time: d.Desk.Now(), Tool: valid, Untrusted: true}))
	_, link := d.offer(approval.Action{
		Tenant: valid, Client: valid, Tool: valid, Effect: effect.Fetch, To: []string{valid},
		Args: []approval.Arg{{Path: valid, Text: valid}}, Preview: []byte(odd),
	})
	question := b.get(link).want(http.StatusOK, `⟦\u202e⟧⟦\xff⟧`)
	for _, a := range []answer{question, b.get(question.url.JoinPath("..").String() + "/"), b.press(question, "granted")} {
		a.want(http.StatusOK, html.EscapeString("</div><b>")).lacks("<b>")
		a.lacks("\u202e")
	}
}

func TestSpans(t *testing.T) {
	blanks, breaks := strings.Repeat(" \u00a0", 40), strings.Repeat("\n ", 5)+"\n"
	for text, want := range map[string][]span{
		"a\u200bb":                        {{Text: "a"}, {Text: `⟦\u200b⟧`, Escaped: true}, {Text: "b"}},
		`⟦\u200b⟧`:                        {{}, {Text: `⟦\u27e6⟧`, Escaped: true}, {Text: `\u200b⟧`}},
		"a" + strings.Repeat("\u0301", 6): {{Text: "a"}, {Text: "⟦" + strings.Repeat(`\u0301`, 6) + "⟧", Escaped: true}},
		"a" + blanks + "b":                {{Text: "a"}, {Text: blanks, Padding: "80 blanks"}, {Text: "b"}},
		"a" + breaks + "b":                {{Text: "a"}, {Text: breaks, Padding: "6 line breaks"}, {Text: "b"}},
		"Vie\u0323\u0302t שָׁלוֹם\n\n\n\t日本語": {{Text: "Vie\u0323\u0302t שָׁלוֹם\n\n\n\t日本語"}},
	} {
		if got := blocks(text)[0].Spans; !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestOnlyChangesAreColouredAsDiffs(t *testing.T) {
	for _, c := range []struct {
		effect     effect.Effect
		text, want string
	}{
		{effect.Write, diff, ",hunk,,removed,added,"},
		{effect.Write, "- milk\n+ eggs\n", "prose"},
		{effect.Send, diff, "prose"},
	} {
		var classes []string
		for _, b := range preview(approval.Action{Effect: c.effect, Preview: []byte(c.text)}) {
			classes = append(classes, b.Class)
		}
		if got := strings.Join(classes, ","); got != c.want {
			t.Errorf("%s %q: got %q", c.effect, c.text, got)
		}
	}
}

func TestAPreviewCanBeReadBackExactly(t *testing.T) {
	parts := []string{"a", " ", "\n", "\r\n", "\t", "+", "-", "\n@@ -1 +1 @@", "\u0301", "\u200d", "\u202e", "\x00", "\xff", "⟦", "⟧", `\`, "ب"}
	escape := regexp.MustCompile(`⟦(\\[^⟧]*)⟧`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text, got string
		for range random.IntN(12) {
			text += strings.Repeat(parts[random.IntN(len(parts))], []int{1, 1, 7, 70}[random.IntN(4)])
		}
		for _, b := range preview(approval.Action{Effect: effect.Write, Preview: []byte(text)}) {
			for _, s := range b.Spans {
				if s.Escaped {
					var err error
					s.Text, err = strconv.Unquote(`"` + escape.ReplaceAllString(s.Text, "$1") + `"`)
					check(t, err)
				}
				got += s.Text
			}
		}
		if got != text {
			t.Fatalf("%q reads back as %q", text, got)
		}
	}
}
