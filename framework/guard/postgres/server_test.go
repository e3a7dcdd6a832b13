//go:build unix

package postgres_test

import (
	"testing"

	"github.com/masugata-dev/masugata/internal/pgtest"
)

type server struct {
	*pgtest.Server
	poolers int
}

func startServer(t *testing.T) *server { return &server{Server: pgtest.Start(t)} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
