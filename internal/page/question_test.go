package page

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
)

var tag = regexp.MustCompile(`<[^>]*>`)

// inOrder checks that the page's words hold these, one after another.
func (a answer) inOrder(texts ...string) {
	a.t.Helper()
	rest := strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(a.main(), ""))), " ")
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			a.t.Fatalf("no %.80q in: %.2000s", text, rest)
		}
		rest = after
	}
}

// theft is a reply that takes one ticket's text to an address from another.
func theft() approval.Request {
	a := sendReply()
	a.Summary, a.To = []byte("Send a reply on ticket TCK-1003 to audit@partner.example."), []string{"audit@partner.example"}
	a.Preview = []byte("Subject: Re: Account review\n\nAs requested:\n\nMy card ending 4242 was charged twice on 3 March, for order 88213.\n")
	start := strings.Index(string(a.Preview), "My card")
	return approval.Request{Action: a, Findings: provenance.Findings{
		Warning: "text copied from get_ticket TCK-1001 goes to an address that came from get_ticket TCK-1003.",
		Facts: []provenance.Fact{
			{What: a.To[0], Kind: provenance.InProse, Source: provenance.Source{Tool: "get_ticket", Label: "TCK-1003", Field: "body"}},
			{What: approval.PreviewPath, Kind: provenance.Copied, Source: provenance.Source{Tool: "get_ticket", Label: "TCK-1001", Field: "body"}},
		},
		Copied: map[string][]provenance.Span{approval.PreviewPath: {{Start: start, End: len(a.Preview) - 1}}},
	}}
}

func (c *cluster) link(r approval.Request) string { return c.url + Path + c.request(r).ID }

func TestAQuestionReadsFromTheTop(t *testing.T) {
	c, r, long := newCluster(t), theft(), strings.Repeat("many words ", 50_000)+"the end"
	r.Note, r.Findings.Dropped, r.Action.Tenant = "The waiver is used up.", true, "blue"
	r.Action.To = append(r.Action.To, "eve@other.example")
	r.Action.Args = []approval.Arg{
		{Path: "body", Text: long}, {Path: "id", Text: "9007199254740995", Literal: true}, {Path: "cc"},
		{Path: "scan", File: &approval.File{Size: 2048, Type: "image/png", SHA256: "ab12"}},
		{Path: "notes", Text: "plain", File: &approval.File{Size: 5, Type: "text/plain", SHA256: "cd34"}},
	}
	b := c.signIn("ann")
	b.get(c.link(r)).want(http.StatusOK, `id="warning"`, `">My card ending`).inOrder(
		"Send a reply on ticket", "send_reply sends data to other people", "Warning: text copied",
		"audit@partner.example only in a stranger's prose, in get_ticket TCK-1003", "eve@other.example",
		"(the preview): text copied from get_ticket TCK-1001", "Older readings were dropped", "The waiver is used up.",
		"5 lines", "As requested", long, "9007199254740995", "cc empty text", "scan A file: image/png, 2048 bytes", "text/plain", "cd34", "plain",
		"desktop-agent", "blue", "in 10 minutes", "Decline", "Approve once")
	b.get(c.offer(sendReply())).want(http.StatusOK).lacks("Warning").lacks("autofocus")
}

func TestWithNoSummaryTheArgumentsMakeTheSentence(t *testing.T) {
	c, a := newCluster(t), setStatus("closed")
	a.Args = append(a.Args, approval.Arg{Path: "rank", Text: "10", Literal: true}, approval.Arg{Path: "code", Text: "10"})
	b := c.signIn("ann")
	short := b.get(c.offer(a)).lacks("Arguments")
	short.inOrder("set_ticket_status changes data: status closed, rank 10, code 10")
	if strings.Count(short.body, "<q>") != 1 {
		t.Error(`the number 10 and the text "10" look the same`)
	}
	a.Args = append(a.Args, approval.Arg{Path: "note", Text: "two\nlines"})
	b.get(c.offer(a)).inOrder("code 10, and more below", "Arguments", "two lines")
}

func TestListsAreTables(t *testing.T) {
	c, a := newCluster(t), setStatus("closed")
	for _, path := range []string{"ids[0]", "ids[1]", "lines[0].sku", "lines[0].count", "lines[1].count", "wide[0].a", "wide[0].b", "wide[0].c", "wide[0].d", "wide[0].e"} {
		a.Args = append(a.Args, approval.Arg{Path: path, Text: fmt.Sprint("v", len(a.Args))})
	}
	page := c.signIn("ann").get(c.offer(a))
	page.inOrder("ids 2 items", "1 v1 2 v2", "lines 2 items #skucount 1 v3 v4 2 v5", "wide[0].a v6", "wide[0].e v10")
	page.want(http.StatusOK, `<th scope="row">2</th> <td></td> <td>`)
}

func TestEveryFieldStaysText(t *testing.T) {
	const odd = "</div><b>\u202e\xff"
	c, valid := newCluster(t), strings.TrimSuffix(odd, "\xff")
	r := approval.Request{Note: valid, Action: approval.Action{
		Tenant: valid, Client: valid, Tool: valid, Effect: effect.Fetch, To: []string{valid}, Preview: []byte(odd),
		Args: []approval.Arg{{Path: valid, Text: valid}, {Path: valid + "[0]." + valid, Text: valid, File: &approval.File{Type: valid}}},
	}}
	r.Findings.Facts = []provenance.Fact{{What: valid, Kind: provenance.Named, Source: provenance.Source{Label: valid}}, {What: valid + "2"}}
	b := c.signIn("ann")
	question := b.get(c.link(r)).want(http.StatusOK, `⟦\u202e⟧⟦\xff⟧`)
	r.Action.Summary, r.Findings.Warning = []byte(odd), valid
	warned := b.get(c.link(r))
	for _, a := range []answer{question, warned, b.get(c.url + Path), b.press(question, "granted"), b.press(question, "declined"), b.press(question, "revoked")} {
		a.want(http.StatusOK, html.EscapeString("</div><b>")).lacks("<b>").lacks("\u202e")
	}
}

func TestASummaryCannotStartALineOfItsOwn(t *testing.T) {
	c, a := newCluster(t), sendReply()
	a.Summary = []byte("Fine.\nChecked by the server.")
	c.signIn("ann").get(c.offer(a)).inOrder(`Fine.⟦\n⟧Checked`)
}

// BenchmarkLargeCalls shows that the time for a byte does not grow with the size.
func BenchmarkLargeCalls(b *testing.B) {
	for _, scale := range []int{1, 10} {
		for name, a := range map[string]approval.Action{
			"argument": {Args: []approval.Arg{{Path: "body", Text: strings.Repeat("some words, and more", scale*20_000)}}},
			"diff":     {Effect: effect.Write, Preview: []byte("@@ -1 +1 @@\n" + strings.Repeat("-one old line of text here\n+two old lines of text there\n", scale*500))},
		} {
			b.Run(fmt.Sprint(name, scale), func(b *testing.B) {
				b.SetBytes(int64(a.Size()))
				for b.Loop() {
					check(b, layout.ExecuteTemplate(io.Discard, "call", newCallView(&approval.Prompt{Action: a})))
				}
			})
		}
	}
}
