package framework

import (
	"context"
	"flag"
	"io"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/servercli"
	"github.com/masugata-dev/masugata/internal/service"
)

// A Server is a set of tools, resources and prompts. Define it whole, then hand
// it to [Main] or call [Server.Start].
type Server struct {
	// Instructions tell the model what the server is for. A sentence on
	// untrusted fields is always added.
	Instructions string

	// Flags takes the author's own flags, which Main parses with its own.
	Flags *flag.FlagSet

	// Open, if set, opens what the tools need. It runs once flags are read and
	// the definitions have passed their checks, and only if the server is going
	// to serve. dataDir is a private folder for the server's own files. What it
	// returns, if not nil, is closed after the last call.
	Open func(ctx context.Context, dataDir string) (io.Closer, error)

	// TenantClaim names the claim that holds a caller's tenant. Set it if the
	// tools rely on Caller.Tenant: a caller without one is then refused, with or
	// without a config file. The operator can name another claim, but not none.
	TenantClaim string

	// ScopeOnly says why the scopes are enough, for each tool, resource and
	// prompt that has neither Authorize nor a ScopeOnly of its own.
	ScopeOnly string

	// Rate limits each caller over all tools. The default is 600 a minute.
	Rate Rate
	// CallsAtOnce caps the calls in progress. The default is 512. One tool may
	// take a half of them, one caller an eighth, and both together a sixteenth.
	CallsAtOnce int

	name, version string
	endpoints     []*catalog.Endpoint
}

// New returns a server with no tools. Its name also names its state folder.
func New(name, version string) *Server {
	return &Server{name: name, version: version, Flags: flag.NewFlagSet(name, flag.ContinueOnError)}
}

func (s *Server) add(spec catalog.Spec, code catalog.Code) {
	s.endpoints = append(s.endpoints, catalog.NewEndpoint(spec, code))
}

func (s *Server) definition() *service.Server {
	endpoints := make([]*catalog.Endpoint, len(s.endpoints))
	for i, e := range s.endpoints {
		endpoints[i] = e.OrScopeOnly(s.ScopeOnly)
	}
	return &service.Server{
		Name: s.name, Version: s.version, Instructions: s.Instructions, Endpoints: endpoints,
		Open: s.Open, TenantClaim: s.TenantClaim, Rate: config.Rate(s.Rate), CallsAtOnce: s.CallsAtOnce,
	}
}

// Main runs s as the command line says, and exits. "--help" lists the commands.
// It stops cleanly on SIGINT and SIGTERM.
func Main(s *Server) { servercli.Main(s.name, s.Flags, s.definition) }
