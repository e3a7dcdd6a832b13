// Package rig builds and starts the servers under bench, signs callers in, and
// sends requests. It reaches only processes that it started, over loopback or
// their standard streams.
package rig

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/masugata-dev/masugata/internal/identity/devissuer"
)

// resource is the audience of every token. A server on loopback takes any port.
const resource = "http://127.0.0.1/mcp"

// The programs that a Rig can start, as paths under bench.
const (
	Echo    = "echo"
	Fixture = "internal/fixture"
	Peer    = "internal/peer"
)

// A Rig is a folder of built servers, and an issuer that they all trust.
type Rig struct {
	dir    string
	issuer *devissuer.Issuer
	web    *httptest.Server
}

// New builds the programs, with one toolchain and the same settings. It must
// run inside the module. The servers' state goes into the temporary folder.
func New(programs ...string) (_ *Rig, err error) {
	r := &Rig{web: httptest.NewUnstartedServer(nil)}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if r.issuer, err = devissuer.New("http://" + r.web.Listener.Addr().String()); err != nil {
		return nil, err
	}
	r.web.Config.Handler = r.issuer
	r.web.Start()
	if r.dir, err = os.MkdirTemp("", "masugata-bench-"); err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-o", r.dir+string(filepath.Separator))
	for _, program := range programs {
		build.Args = append(build.Args, "github.com/masugata-dev/masugata/bench/"+program)
	}
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the servers: %w\n%s", err, out)
	}
	return r, nil
}

// Close removes all that the rig and its servers wrote. Stop them first.
func (r *Rig) Close() {
	r.web.Close()
	_ = os.RemoveAll(r.dir) // it is in the temporary folder
}

// Token signs in a user, with ES256.
func (r *Rig) Token(user string, scopes ...string) string {
	return r.issuer.Token(devissuer.Token{Subject: user, Client: "bench", Audience: resource, Scopes: scopes, TTL: 12 * time.Hour})
}
