package sanitize

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestEveryFormatIsMaskedAndDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../docs/cleaning.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range formats {
		if !strings.Contains(strings.Join(strings.Fields(string(doc)), " "), f.name) {
			t.Errorf("docs/cleaning.md does not list %q", f.name)
		}
		for prefix := range strings.FieldsSeq(f.prefixes) {
			token := "«" + prefix + madeUp(f.body, f.length) + "»"
			wantMasked(t, token, "Use "+token+".", `{"a":"x\n`+token+`"}`, "鍵は"+token+"です", "?q=a%20"+token+"&b")
			tooShort := prefix + madeUp(f.body, 8)
			wantClean(t, Cleaner{}, tooShort, tooShort)
			if len(prefix) > maxPrefix {
				t.Errorf("%q is longer than maxPrefix", prefix)
			}
		}
	}
}

func TestSecretsLoseOnlyTheirOwnSpan(t *testing.T) {
	opaque := madeUp(alnum, 32)
	wantMasked(t,
		"see «"+jwt+"». Next", "x«"+jwt+"»", "«"+jwt[:strings.LastIndexByte(jwt, '.')]+"».",
		"«"+jwt[:strings.IndexByte(jwt, '.')]+".."+opaque+"."+opaque+"."+opaque+"»",
		"x«"+githubToken+"»", "«"+githubToken+githubToken+"»", "«"+awsKey+"»-old", "bot123456789«:AA"+madeUp(alnum, 33)+"»/getMe",

		"a\n«"+keyBlock("PRIVATE KEY", "\n")+"»\nb", "«"+keyBlock("OPENSSH PRIVATE KEY", "\r\n")+"»", `"«`+keyBlock("RSA PRIVATE KEY", `\n`)+`»\n"`,
		"> «"+keyBlock("PGP PRIVATE KEY BLOCK", "\n> ")+"»", "«"+keyBlock("EC PRIVATE KEY", " ")+"»",
		"«"+keyBlock("PRIVATE KEY", "\n")[:110]+"»\n\nThat is all I have.",

		"postgres://app:«hunter»@db:5432/app", "redis://:«p@ss#1»@cache", "https://ann:«a%2Fb»@example.com/?to=b@example.com", "dsn app:«hunter»@tcp(db)/app",
		"Server=db;User Id=app;Password=«correcthorse»;Port=1", "AccountName=a;AccountKey=«"+madeUp(alnum|plusSlash, 86)+"==»;Suffix=b",

		"Authorization: Basic «YW5uOmh1bnRlcg==»\r\n", `{"authorization": "Bearer «abc123def»"}`, "Authorization: «"+opaque+"»", "sent bearer «"+opaque+"».",
		"X-Api-Key: «"+opaque+"»", "api_key: «550e8400-e29b-41d4-a716-446655440000»", "?access_token=«"+opaque+"»&page=2", `clientSecret := "«`+opaque+`»"`,
		"aws_secret_access_key = «"+madeUp(alnum|plusSlash, 40)+"»", `env["API_TOKEN"] = '«`+opaque+`»'`, `{\"password\":\"«hunter22»\"}`,
		"password=«hunter2»", "My password: «Tr0ub4dor&3».", "DB_PASSWORD=«correcthorse»\n", "--password=«s3cr3t!» -v", `'passwd' => '«a(b)c;d!9»'`,
		"token: «"+madeUp(alnum, 500)+"» end", "パスワード password=«hunter22»です",
	)
}

func TestNothingInvisibleSplitsASecret(t *testing.T) {
	const phrase = "رمز عبور 葛飾 secret"
	c := Cleaner{Extra: []*Secrets{NewSecrets(phrase, "made-up-value")}}
	for _, secret := range []string{awsKey, githubToken, jwt[:36] + ".eyJhIjoxfQ.c2ln", phrase, "made-up-value", keyBlock("PRIVATE KEY", "\n")} {
		for _, gap := range []string{"\u200b", "\u200c", "\u200f", "\ufe0f", "\U000E0100", "\u00ad", "\x00", "\xff", "\x1b", "\x1b[1;31m", "\x1b]0;t\a", asTags("x")} {
			for i := range secret {
				if i > 0 {
					wantClean(t, c, "א "+secret[:i]+gap+secret[i:]+" z", "א §S z")
				}
			}
		}
	}
}

func TestExactValuesInEveryEncoding(t *testing.T) {
	for _, value := range []string{"eight888", `p@ss/w"ord+<é> ~~~???😀`, madeUp(graphic, 41), madeUp(base64URL, 800)} {
		c := Cleaner{Extra: []*Secrets{NewSecrets("short", value+"\n")}}
		quoted, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		escaped := string(quoted[1 : len(quoted)-1])
		for _, spelled := range []string{
			fmt.Sprintf("%x", value), fmt.Sprintf("%X", value),
			value, url.QueryEscape(value), url.PathEscape(value), escaped, strings.ReplaceAll(escaped, "/", `\/`),
			base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
		} {
			for pad := range maxStride + 1 {
				before := strings.Repeat("x", pad)
				wantClean(t, c, before+spelled, before+"§S")
				wantClean(t, c, before+spelled+" short", before+"§S short")
			}
		}
		for _, enc := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding} {
			for n := range 9 {
				text := enc.EncodeToString([]byte("abcde"[:n%3+3] + value + "fg"[:n/3]))
				if got, _ := c.Clean(text, false); !strings.HasPrefix(got, "YWJj") || len(got) > len(secretMarker)+10 || !HasMarker(got) {
					t.Errorf("Clean(%q) = %q", text, got)
				}
				if !c.HasSecret(url.QueryEscape(text)) {
					t.Errorf("%q passes when URL-encoded", text)
				}
			}
		}
		wantClean(t, Cleaner{}, value, value)
	}
}

func TestRegister(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			value := fmt.Sprint("registered value ", i%8)
			Register(value)
			wantClean(t, Cleaner{}, "a "+value, "a §S")
		})
	}
	wg.Wait()
	if len(registry.values) != 8 {
		t.Errorf("%d values are registered, want 8", len(registry.values))
	}
	registry.values = nil
	registered.Store(nil)
}

func TestSecretsDoNotPrint(t *testing.T) {
	set := NewSecrets("made-up-value")
	if got := fmt.Sprintf("%v %+v %#v", set, set, Cleaner{Extra: []*Secrets{set}}); strings.Contains(got, "made-up") {
		t.Errorf("printed %s", got)
	}
}

func TestNamesInOtherSyntax(t *testing.T) {
	key := madeUp(alnum, 24)
	wantMasked(t,
		"mysql --password «Xk29fjq8» -h db", "tool --api-key '«"+key+"»'", "<db:password>«Xk29fjq8»</db:password>",
		"Cookie: theme=dark; session=«"+key+"»; lang=en", "set-cookie: id=«s%3A"+key+"»; Path=/",
		`{"Cookie":"a=b","Set-Cookie":["id=«`+key+`»; Path=/"]}`, "map[Cookie:[id=«"+key+"»]]", "document.cookie = 'id=«"+key+"»'",
		"**Password:** «Xk29fjq8»", "**API key**: «"+key+"»", "password:\u00a0«Xk29fjq8»", "SECRET_KEY_BASE=«"+key+"»",
		"password=«Xk29fjäq8»", `"password": "«пароль2931»"`, "password=«Xk29fjq8»です",
		"DB_PASSWORD=«Xk29fj;q8Lm2»", ";Password=«Xk29fjq8»;User Id=sa", "password: «Xk29fjq8»,ipv6only:true",
	)
	for _, s := range []string{
		"the --password requirements", "--password --port5432x", "--token $TOKEN", "<password>${db.password}</password>",
		"Cookie: theme=dark; lang=en", `"password": "Contraseña"`, "next page token: " + key, "<a><![CDATA[x < 1]]></a>",
	} {
		wantClean(t, Cleaner{}, s, s)
	}
	wantClean(t, Cleaner{}, "<![a](//a.test)", "<§I[a](//a.test)")
	wantClean(t, Cleaner{}, "a\x1b[0m\x01\x1b[0mb", "a§Hb")
}

func TestCleanMember(t *testing.T) {
	key := madeUp(alnum, 24)
	for _, tc := range []struct{ name, value, want string }{
		{"password", "Xk29(fj,q8", secretMarker},
		{"clientSecret", key + "\n", secretMarker},
		{"Authorization", "Basic " + key, secretMarker},
		{"password", "is too short", "is too short"},
		{"nextPageToken", key, key},
		{"id", key, key},
		{"", awsKey, secretMarker},
		{"password", "Xk29\u200bfjq8", secretMarker},
		{"Cookie", "theme=dark; sid=" + key + ";b=" + key, "theme=dark; sid=" + secretMarker + ";b=" + secretMarker},
		{"set-cookie", `sid="` + key + `"; Secure; Path=/`, `sid="` + secretMarker + `"; Secure; Path=/`},
		{"HTTP_COOKIE", "a=1|2; sid=" + key[:9] + "\x00" + key[9:], "a=1|2; sid=" + secretMarker},
		{"Cookie", "theme=dark; lang=en", "theme=dark; lang=en"},
		{"cookie", "Oatmeal2030", "Oatmeal2030"},
	} {
		if got, changes := (Cleaner{}).CleanMember(tc.name, tc.value); got != tc.want || (changes&Secret != 0) != (got != tc.value) {
			t.Errorf("%s: %q became %q, %v", tc.name, tc.value, got, changes.Names())
		}
	}
}

func TestSecretsAsPeopleWriteThem(t *testing.T) {
	key := madeUp(alnum, 24)
	wantMasked(t,
		"my password is «Hunter22!» Please help", "Your password is: «hunter22».", "The API key is «"+key+"».",
		"Password:\r\n  «Hunter22»\r\nThanks", "Password: “«Hunter22»”", "Password: «Welcome.2030»", "Passcode: «839201»",
		"<b>Password:</b>&nbsp;«Hunter22»", "<strong>Password</strong>: «Hunter22»", "*Password:* «Hunter22»",
		"Passwort: «Hunter22»", "Mot de passe : «Hunter22»", "Contraseña: «Hunter22»", "Пароль: «Hunter22»", "パスワード：「«Hunter22»」",
		"curl -u ann:«Hunter22» https://example.com", "curl --user 'ann:«Hunter22»'", "PAYMENTS_KEY=«"+key+"»",
		"password=none&token=«"+key+"»", "token=access_token=«"+key+"»",
	)
}

func TestBusinessTextPasses(t *testing.T) {
	for _, s := range []string{
		"The password is case-sensitive.", "The password is Argon2id hashed", "The password is 12-character", "The password is base64.",
		"The token is valid until 2030-01-31.", "Reset your password:\nhttps://example.com/reset/12345", "if password:\n    sha256sum = 1",
		"Prior authorization: PA-2030-0001234567890", "Account key: ACME-2030-000123", "Token: 2030-01-31T09:30:00Z", "boarding_pass: LH4412", "parking_pass: P2-0417",
		"docker run -u 1000:1000 --user app:staff", "STRIPE_PUBLIC_KEY=" + madeUp(alnum, 24), "password: ******** user12345",
		"IBAN DE89370400440532013000, tracking 1Z999AA10123456784", "d.privateKey = ed25519PrivateKey",
	} {
		wantClean(t, Cleaner{}, s, s)
	}
}

func TestExactValuesInWrappedBlocks(t *testing.T) {
	value := madeUp(graphic, 70)
	c := Cleaner{Extra: []*Secrets{NewSecrets(value)}}
	wrap := func(text, lineEnd string) (block string) {
		for line := range slices.Chunk([]byte(text), 64) {
			block += string(line) + lineEnd
		}
		return block
	}
	for _, lineEnd := range []string{"\n", "\r\n", "\n    ", `\n`} {
		for pad := range 50 {
			before := strings.Repeat("-", pad)
			for _, text := range []string{base64.StdEncoding.EncodeToString([]byte(before + value)), fmt.Sprintf("%x", before+value)} {
				if got, _ := c.Clean(wrap(text, lineEnd), false); !HasMarker(got) || len(got) > 2*pad+len(secretMarker)+20 {
					t.Errorf("%q became %q", wrap(text, lineEnd), got)
				}
			}
			other := wrap(base64.StdEncoding.EncodeToString([]byte(before+value[:60])), lineEnd)
			wantClean(t, c, other, other)
		}
	}
}
