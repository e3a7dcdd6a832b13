package gate

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/internal/identity"
)

// maxStdioRequests is how many requests of one stdio client may be open at once.
const maxStdioRequests = 256

// Stdio serves one client, as who, until in ends and its open requests are
// answered. Cancelling ctx cancels them.
func (g *Gate) Stdio(ctx context.Context, who *identity.Caller, in io.Reader, out io.Writer) error {
	var (
		lines    = bufio.NewReaderSize(in, 64<<10)
		pipe     = &pipe{w: out}
		current  = &session{id: rand.Text()}
		open     = make(chan struct{}, maxStdioRequests)
		idle     = make(chan func()) // goroutines are reused, as growing a new one's stack is costly
		requests sync.WaitGroup
	)
	defer requests.Wait()
	defer close(idle)
	leaving, leave := context.WithCancel(g.stopping)
	defer leave() // with the input gone, no person can answer

	for {
		line, whole, err := readLine(lines, g.maxMessage)
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) == 0 && whole {
			continue
		}
		r := &Request{Caller: who, Key: who.Key(), gate: g, onStdio: true, session: current, out: pipe, leaving: leaving}
		if !whole {
			r.refuse(overBudget("bytes", g.maxMessage))
		}
		r.parse(line)
		if !r.wantsReply() {
			g.notice(r)
			continue
		}
		if r.Method == mcp.MethodInitialize && r.Fault == nil {
			current = &session{id: current.id, clientName: r.clientName, form: r.Form, url: r.URL}
		}
		r.checkVersion()

		release := func() {}
		if len(line) > smallMessage {
			release = g.reserve(r.Key, len(line))
		}
		if release == nil || len(open) == cap(open) {
			r.refuse(busy())
		}
		ctx := g.begin(ctx, r) // here, so that a cancellation on the next line finds it
		answer := func() {
			defer g.end(r)
			if release != nil {
				defer release()
			}
			reply := g.handler.Serve(ctx, r)
			if !errors.Is(context.Cause(ctx), errWithdrawn) {
				buf := r.encode(reply)
				buf.B = append(buf.B, '\n')
				_ = pipe.write(buf.B) // a client that stops reading also closes our input
				buf.Free()
			}
		}
		if r.Fault != nil || r.Method == mcp.MethodInitialize {
			answer() // in line, so a client that does not read its refusals stops being read
			continue
		}
		open <- struct{}{}
		select {
		case idle <- answer:
		default:
			requests.Go(func() {
				for next := answer; next != nil; next = <-idle {
					next()
					<-open
				}
			})
		}
	}
}

// readLine returns the next line in a slice of its own. Of a line over limit
// it keeps the start and the end, where the id is, and drops the rest.
func readLine(in *bufio.Reader, limit int) (line []byte, whole bool, err error) {
	var (
		parts [][]byte
		tail  []byte
	)
	for size := 0; ; {
		part, more, err := in.ReadLine()
		if err != nil && size == 0 {
			return nil, false, err
		}
		size += len(part)
		if size <= limit || parts == nil {
			parts = append(parts, bytes.Clone(part))
		} else {
			if tail == nil {
				tail = parts[len(parts)-1]
			}
			tail = slices.Concat(tail[max(0, len(tail)-tailBytes):], part[max(0, len(part)-tailBytes):])
		}
		switch {
		case more:
		case size > limit, len(parts) == 1:
			return append(parts[0], tail...), size <= limit, nil
		default:
			return bytes.Join(parts, nil), true, nil
		}
	}
}

// A pipe writes whole lines, one at a time.
type pipe struct {
	mu sync.Mutex
	w  io.Writer
}

func (p *pipe) send(message []byte) error { return p.write(append(message, '\n')) }

func (p *pipe) write(line []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.w.Write(line)
	return err
}
