package sanitize

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

const benchSize = 256 << 10

// shuffled returns about benchSize bytes of the parts, in an order that a
// processor cannot learn.
func shuffled(parts ...string) string {
	rng := rand.New(rand.NewPCG(1, 2))
	var s strings.Builder
	for s.Len() < benchSize {
		s.WriteString(parts[rng.IntN(len(parts))])
	}
	return s.String()
}

var prose = shuffled(strings.SplitAfter(`The customer wrote on Tuesday to say that the monthly invoice had not arrived. She asked
us to reset her password, and the page said "Something went wrong" in the Zürich office — but not at home. Our guide at
https://example.com/help/exports covers the usual causes. The key point: the session token expires early, so people are
signed out in the middle of a task. We agreed to follow up by Friday (order 58213), and to call sooner if it comes back! `, " ")...)

func benchClean(b *testing.B, name, text string) {
	b.Run(name, func(b *testing.B) {
		c := Cleaner{Extra: []*Secrets{NewSecrets(jwt)}}
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			c.Clean(text, true)
		}
	})
}

func BenchmarkHonest(b *testing.B) {
	code, err := os.ReadFile("markdown.go")
	if err != nil {
		b.Fatal(err)
	}
	benchClean(b, "prose", prose)
	benchClean(b, "code", shuffled(strings.SplitAfter(string(code), "\n")...))
	benchClean(b, "prose with images", strings.ReplaceAll(prose, "Friday", "Friday ![the page](https://example.com/shots/1042.png)"))
	benchClean(b, "code with a secret", shuffled(strings.SplitAfter(string(code), "\n")...)+"key := `"+awsKey+"`\n")
	benchClean(b, "logs", shuffled(
		"2026-03-01T12:00:07.123Z level=info msg=\"request done\" path=/api/v1/tickets/1042 status=200 id=550e8400-e29b-41d4-a716-446655440000\n",
		`{"time":"2026-03-01T12:00:08Z","level":"warn","commit":"9fceb02d0ae598e95dc970b74767f19372d61af8","url":"https://example.com/a?b=c"}`+"\n",
		"192.0.2.7 - - [01/Mar/2026:12:00:09 +0000] \"GET /static/app.min.js HTTP/1.1\" 304 0\n"))
	benchClean(b, "japanese", shuffled("お問い合わせ", "ありがとうございます。", "請求書が", "届いていない", "とのこと、", "東京都", "パスワードを", "ID 1042 ", "\n"))
	benchClean(b, "persian", shuffled("می\u200cخواهم ", "صورتحساب ", "را ", "دریافت ", "کنم. ", "\n"))
	benchClean(b, "10B", "TCK-104200")
	benchClean(b, "40B", prose[:40])
	benchClean(b, "200B", strings.ToValidUTF8(prose[:200], ""))
}

// BenchmarkHostile repeats what makes each scanner work hardest.
func BenchmarkHostile(b *testing.B) {
	for name, unit := range map[string]string{
		"jwt": "eyJ", "jwt dots": "eyJaaaaaaaaaaaaaa-", "own token": jwt[:60], "prefix": "sk-", "prefix group": "gl", "short body": "pypi-AgE", "tokens": awsKey + " ",
		"names": "pwd=", "keys": "token:", "header": "authorization:", "colons": ":", "urls": "://a:", "dsn": "a:bb@tcp(", "key headers": "-----BEGIN PRIVATE" + " KEY-----",
		"controls": "a\x00", "escapes": "\x1b\x01", "open escapes": "\x1b]", "joiners": "م\u200c", "marks": " \u200f", "selectors": "葛\ufe00",
		"images": "![]()", "brackets": "![", "macros": "a![b]", "labels": "a![b]:", "tags": "<svg>", "open tags": "<a", "styles": "<a style='&a",
		"elements": "<a>b</pwd", "options": " --pwd", "cookies": "cookie: a=b; ", "cookie names": "cookie=a;",
		"calls": "pwd=(", "arguments": `("pwd",`, "sign-ins": "auth(,", "pairs": "value=", "rows": "pwd | |\n", "sentences": " pwd is a1234567",
		"short options": " -p", "lines": "pwd:\n", "wrapped": madeUp(alnum, 64) + "\n", "strings": ` "`, "at": "@", "lists": "pwd:[''",
		"all": "\x1b\x00![](pwd=",
	} {
		benchClean(b, name, shuffled(unit))
	}
	benchClean(b, "names after an escape", "\x1b[0m"+shuffled("pwd="))
	benchClean(b, "mixed", shuffled("\x1b", "\x00", ":", "=", "pwd:", "![", "<a"))
	benchClean(b, "values", shuffled("\x1b", " pwd=", " token=", "%s", "*", "ab", "Cd", "ef", "Ghi", "1"))
	benchClean(b, "fragments", shuffled(fragments...))
}

func BenchmarkNewSecrets(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		NewSecrets(jwt)
	}
}
