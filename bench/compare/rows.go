package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/bench/internal/rig"
)

// The servers.
const (
	ours     = "masugata"
	mcpGo    = "mcp-go"
	goSDK    = "go-sdk"
	hardened = "hardened"
)

// A row is either one load on every server, or one load at several sizes on ours.
type row struct {
	name    string
	cells   []*cell
	targets []target
	growth  float64 // for sizes: the most that CPU per call should grow from one to the next
}

// A target bounds our CPU per call, as a multiple of the least among peers. One
// with no peers bounds our latency.
type target struct {
	ratio   float64
	peers   []string
	latency time.Duration
}

// A cell is one server under one load.
type cell struct {
	name    string
	profile string // the name of its profile, for our own server
	spec    rig.Spec
	load
	samples []sample
}

// A load is one request, repeated.
type load struct {
	message rig.Message
	scope   string
	want    string // each reply must hold this,
	times   int    // that many times

	atOnce   int  // calls in flight
	users    int  // 0 is one; if more than atOnce, they take turns
	sessions bool // the protocol from before 2026
	approve  bool // a call is two requests: the question, and the answer
	start    bool // measure from the start of the process to its first reply
}

// usualAtOnce is the number of calls in flight over HTTP, where a row names no other.
const usualAtOnce = 8

var readOnlyEcho = rig.Spec{Program: rig.Echo, Flags: []string{"--read-only"}}

func echo(size int) load {
	const end = " THE END" // it comes back in the text block and in the structured content
	return load{message: rig.Ticket(rig.Prose(size-len(end)) + end), scope: "tickets:read", want: end, times: 2, atOnce: usualAtOnce}
}

func comparisons() (rows []row) {
	bare := []string{mcpGo, goSDK}
	for _, transport := range []string{"http", "stdio", "session", "asking"} {
		for i, size := range []string{"200B", "16KiB", "256KiB"} {
			l, spec := echo([]int{200, 16 << 10, 256 << 10}[i]), readOnlyEcho
			targets := []target{{ratio: 0.25, peers: bare}}
			if i == 0 {
				targets = []target{{ratio: 0.5, peers: bare}, {ratio: 0.25, peers: []string{hardened}}}
			}
			switch transport {
			case "stdio":
				spec.Stdio, l.atOnce = true, 1
			case "session":
				l.sessions, targets = true, []target{{ratio: 1, peers: []string{mcpGo}}}
			case "asking": // a server that has a risky tool keeps fingerprints of every call
				spec.Flags = nil
			}
			rows = append(rows, compared(transport+"/"+size, spec, l, targets...))
		}
	}

	// Our server has further tools, which this caller's scope hides.
	const tools = 500
	list := load{message: rig.Message{Method: "tools/list"}, scope: "tickets:read", want: `"inputSchema"`, times: tools, atOnce: usualAtOnce}
	start := echo(200)
	start.start, start.atOnce = true, 1
	return append(rows,
		compared("list/500", rig.Spec{Program: rig.Fixture, Tools: tools, Config: rig.RaisedLimits}, list, target{ratio: 0.1, peers: []string{goSDK}}),
		compared("start/500", rig.Spec{Program: rig.Fixture, Tools: tools, Stdio: true}, start, target{latency: 300 * time.Millisecond}))
}

func compared(name string, spec rig.Spec, l load, targets ...target) row {
	r := row{name: name, targets: targets, cells: []*cell{{name: ours, profile: strings.ReplaceAll(name, "/", "-"), spec: spec, load: l}}}
	for _, kind := range []string{mcpGo, goSDK, hardened} {
		peer := rig.Spec{Program: rig.Peer, Kind: kind, Stdio: spec.Stdio, Tools: spec.Tools}
		if l.sessions {
			peer.Flags = []string{"--sessions"}
		}
		r.cells = append(r.cells, &cell{name: kind, spec: peer, load: l})
	}
	return r
}

func growths() []row {
	fixture := rig.Spec{Program: rig.Fixture, Config: rig.RaisedLimits}
	counted := func(tool, args string, count int) load {
		return load{
			message: rig.Message{Tool: tool, Args: args}, scope: "fixture", atOnce: usualAtOnce,
			want: fmt.Sprintf(`{"count":%d}`, count), times: 1,
		}
	}
	return []row{
		grown("rows", "rows", 10, fixture, []int{1000, 10_000}, func(n int) load {
			l := counted("list_rows", fmt.Sprintf(`{"count":%d}`, n), n)
			l.want, l.times = "has not arrived", 2*n
			return l
		}),
		grown("nested", "orders", 10, fixture, []int{100, 1000}, func(n int) load {
			const parcel = `{"to":{"city":"Zürich"},"items":[{"sku":"ABC-1","quantity":2},{"sku":"XYZ-77","quantity":1}]}`
			orders := strings.Repeat(`,{"id":"ORD-1042","parcels":[`+parcel+","+parcel+"]}", n)
			return counted("count_items", `{"orders":[`+orders[1:]+"]}", 4*n)
		}),
		grown("users", "users", 1, readOnlyEcho, []int{1000, 10_000}, func(n int) load {
			l := echo(200)
			l.users = n
			return l
		}),
		grown("approval", "bytes", 10, fixture, []int{200, 2000}, func(n int) load {
			l := counted("set_note", `{"text":`+rig.Quote(rig.Prose(n))+"}", n)
			l.approve, l.users = true, l.atOnce // one user's equal calls would share a question
			return l
		}),
		grown("durable", "at once", 1, fixture, []int{1, 10, 100}, func(n int) load {
			l := counted("add_entry", `{"count":1}`, 1)
			l.atOnce = n
			return l
		}),
	}
}

func grown(name, unit string, growth float64, spec rig.Spec, sizes []int, at func(size int) load) row {
	r := row{name: name, growth: growth}
	for _, n := range sizes {
		r.cells = append(r.cells, &cell{name: fmt.Sprint(n, " ", unit), profile: fmt.Sprint(name, "-", n), spec: spec, load: at(n)})
	}
	return r
}
