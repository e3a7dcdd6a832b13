// Command standin plays the issue tracker that the example talks to. It signs
// in anyone and keeps nothing, so it is no code to copy.
package main

import (
	"log"
	"net"
	"net/http"
	"time"

	"github.com/masugata-dev/masugata/examples/tracker/standin/fake"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:8091")
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("a stand-in tracker is at http://%s", listener.Addr())
	server := &http.Server{Handler: fake.New(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
