package interop

import (
	"encoding/pem"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A person uses the help desk's approval page in two tabs, signed in by a real
// provider. page.mjs has the steps. Of its three replies, one is approved in the end.
func TestThePageTellsHowEachRequestStands(t *testing.T) {
	needNode(t)
	browser := needChromium(t)
	proxy := httptest.NewUnstartedServer(nil)
	t.Cleanup(proxy.Close)
	resource := "https://" + proxy.Listener.Addr().String() + "/mcp"
	issuer := serve(t, node(t, "provider.mjs", resource), `^issuer: (\S+)`)[0]

	state := t.TempDir()
	helpdesk := exec.Command(build(t, "helpdesk"), "http", "--listen", "127.0.0.1:0", "--issuer", issuer, "--resource", resource,
		"--state", state, "--config", write(t, "config.toml", []byte(helpdeskConfig)))
	helpdesk.Env = append(os.Environ(), "PAGE_SECRET=page secret+/=")
	address := serve(t, helpdesk, `serving address=(\S+)`)[0]
	proxy.Config.Handler = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.StartTLS()

	person := node(t, "page.mjs", resource, browser)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	person.Env = append(person.Env, "NODE_EXTRA_CA_CERTS="+write(t, "proxy.pem", certificate))
	run(t, person)

	if mail, _ := filepath.Glob(filepath.Join(state, "data", "outbox", "*.eml")); len(mail) != 1 {
		t.Errorf("the outbox holds %q, want one message", mail)
	}
}
