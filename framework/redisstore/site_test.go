package redisstore_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/identity/devissuer"
)

// publicHost is only ever a Host header. The issuer sends browsers back to no other kind of name.
const publicHost = "localhost"

// A site is two server processes with one public URL, one issuer and one Redis.
type site struct {
	t      *testing.T
	dir    string
	issuer *devissuer.Issuer
	addrs  [2]string
}

func startSite(t *testing.T, redisAddr string) *site {
	s := &site{t: t, dir: t.TempDir()}
	web := httptest.NewUnstartedServer(nil)
	var err error
	s.issuer, err = devissuer.New("http://" + web.Listener.Addr().String())
	must(t, err)
	web.Config.Handler = s.issuer
	web.Start()
	t.Cleanup(web.Close)

	config := filepath.Join(s.dir, "config.toml")
	must(t, os.WriteFile(config, []byte("store = \"env:REDIS_URL\"\nkey = \"env:SERVER_KEY\"\n[page]\nclient_id = \"page\"\n"), 0o600))
	self, err := os.Executable()
	must(t, err)
	for i := range s.addrs {
		cmd := exec.Command(self, "http", "--listen", "127.0.0.1:0", "--issuer", web.URL,
			"--resource", "https://"+publicHost+"/mcp", "--config", config, "--state", t.TempDir())
		cmd.Env = append(os.Environ(), asServer+"=1", "REDIS_URL="+urlOf(redisAddr), "SERVER_KEY="+strings.Repeat("made-up.", 4))
		cmd.Stdout, cmd.Stderr = s.appendTo("stdout"), s.appendTo("log")
		must(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		})
		eventually(t, "the server listens", func() bool {
			log := s.read("log")
			if strings.Contains(log, "error:") {
				t.Fatal(log)
			}
			found := regexp.MustCompile(`serving address=(\S+)\n`).FindAllStringSubmatch(log, -1)
			if len(found) > i {
				s.addrs[i] = found[i][1]
			}
			return len(found) > i
		})
	}
	return s
}

func (s *site) appendTo(name string) *os.File {
	f, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(s.t, err)
	s.t.Cleanup(func() { f.Close() })
	return f
}

func (s *site) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	must(s.t, err)
	return string(text)
}

// ran returns the id of each note that was closed.
func (s *site) ran() []string { return strings.Fields(s.read("stdout")) }

func (s *site) awaitReady(want bool) {
	for _, addr := range s.addrs {
		eventually(s.t, fmt.Sprint("readiness is ", want), func() bool {
			res, err := http.Get("http://" + addr + "/readyz")
			must(s.t, err)
			res.Body.Close()
			return (res.StatusCode == http.StatusOK) == want
		})
	}
}

// A user calls in protocol 2026-07-28, by hand, so that each request can go to either replica.
type user struct {
	*site
	token        string
	capabilities string
}

func (s *site) user(name string) user {
	return user{s, s.issuer.Token(devissuer.Token{Subject: name, Client: "app", Audience: "https://" + publicHost + "/mcp", Scopes: []string{"notes"}}),
		`{"elicitation":{"form":{}}}`}
}

type refusal struct {
	Code string `json:"code"`
	Wait int    `json:"retryAfterSeconds"`
}

type reply struct {
	State     string              `json:"requestState"`
	Questions map[string]struct{} `json:"inputRequests"`
	Meta      struct {
		Refusal refusal `json:"dev.masugata/refusal"`
	} `json:"_meta"`
	body string
}

// outcome is "done", "asked", or the code of a refusal.
func (r reply) outcome() string {
	switch {
	case r.State != "":
		return "asked"
	case strings.Contains(r.body, `"structuredContent"`):
		return "done"
	}
	return r.Meta.Refusal.Code
}

func (u user) call(replica int, tool, id string) reply { return u.send(replica, tool, id, "") }

// approve repeats the call that asked, with the person's yes.
func (u user) approve(replica int, id string, asked reply, grant bool) reply {
	var question string
	for question = range asked.Questions {
		break
	}
	return u.send(replica, "close_note", id, fmt.Sprintf(
		`,"requestState":%q,"inputResponses":{%q:{"action":"accept","content":{"approve":true,"grant":%t}}}`, asked.State, question, grant))
}

func (u user) request(replica int, body string) *http.Request {
	req, _ := http.NewRequest(http.MethodPost, "http://"+u.addrs[replica%2]+"/mcp", strings.NewReader(body))
	req.Host = publicHost
	req.Header = http.Header{"Authorization": {"Bearer " + u.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return req
}

func (u user) send(replica int, tool, id, more string) reply {
	req := u.request(replica, fmt.Sprintf(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"id":%q}%s,"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28",
		"io.modelcontextprotocol/clientCapabilities":%s}}}`, tool, id, more, u.capabilities))
	maps.Copy(req.Header, http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {tool}})
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	var message struct {
		Result reply `json:"result"`
		Error  struct {
			Data *refusal `json:"data"`
		} `json:"error"`
	}
	message.Error.Data = &message.Result.Meta.Refusal
	_ = json.Unmarshal(body, &message) // anything else has no outcome
	message.Result.body = string(body)
	return message.Result
}

// A balancer sends each request for the public host to the other replica than the last.
type balancer struct {
	*site
	last int
}

func (b *balancer) RoundTrip(req *http.Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	if req.URL.Host == publicHost {
		b.last = 1 - b.last
		out.Host, out.URL.Scheme, out.URL.Host = publicHost, "http", b.addrs[b.last]
	}
	res, err := http.DefaultTransport.RoundTrip(out)
	if err == nil {
		res.Request = req
	}
	return res, err
}

// browser returns a function that gets a page through b, or posts a form to it,
// and says where that led. It keeps cookies.
func (b *balancer) browser() func(address string, form url.Values) (at, page string) {
	jar, err := cookiejar.New(nil)
	must(b.t, err)
	client := &http.Client{Jar: jar, Transport: b}
	return func(address string, form url.Values) (at, page string) {
		var res *http.Response
		if form == nil {
			res, err = client.Get(address)
		} else {
			res, err = client.PostForm(address, form)
		}
		must(b.t, err)
		defer res.Body.Close()
		body, _ := io.ReadAll(res.Body)
		if res.StatusCode != http.StatusOK {
			b.t.Fatalf("%s: %s", res.Status, body)
		}
		return res.Request.URL.String(), string(body)
	}
}

func want(t *testing.T, outcome string, r reply) reply {
	t.Helper()
	if r.outcome() != outcome {
		t.Fatalf("want %s, got %s", outcome, r.body)
	}
	return r
}
