package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/masugata-dev/masugata/bench/internal/rig"
)

// grace is how much longer than planned a measurement may take before it fails.
const grace = 2 * time.Minute

// A sample is one measurement. Times are in nanoseconds.
type sample struct{ cpu, p50, p99, perSecond, peakMiB float64 }

func measure(ctx context.Context, r *rig.Rig, c *cell, o options) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*o.time+grace)
	defer cancel()
	spec := c.spec
	if o.profile != "" && c.profile != "" {
		spec.Flags = append([]string{"--profile", filepath.Join(o.profile, c.profile)}, spec.Flags...)
	}
	d := &driver{load: c.load}
	for i := range max(1, c.users) {
		d.tokens = append(d.tokens, r.Token(fmt.Sprint("user-", i), c.scope))
	}

	began := time.Now()
	server, err := r.Start(ctx, spec)
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(server.State)
	defer server.Stop()
	if err := d.connect(ctx, server); err != nil {
		return sample{}, err
	}
	if c.start {
		if _, err := d.drive(ctx, 0, 1); err != nil {
			return sample{}, err
		}
		took := time.Since(began)
		used, err := server.Usage()
		return summarize([]time.Duration{took}, took, used), err
	}

	// In the warm-up every user calls at least once.
	if _, err := d.drive(ctx, o.time/4, len(d.tokens)); err != nil {
		return sample{}, err
	}
	before, err := server.Usage()
	if err != nil {
		return sample{}, err
	}
	began = time.Now()
	latencies, err := d.drive(ctx, o.time, 1)
	if err != nil {
		return sample{}, err
	}
	elapsed := time.Since(began)
	used, err := server.Usage()
	used.CPU -= before.CPU
	return summarize(latencies, elapsed, used), err
}

func summarize(latencies []time.Duration, elapsed time.Duration, used rig.Usage) sample {
	slices.Sort(latencies)
	n := len(latencies)
	return sample{
		cpu: float64(used.CPU) / float64(n), peakMiB: used.PeakMiB,
		p50: float64(latencies[n/2]), p99: float64(latencies[n*99/100]), perSecond: float64(n) / elapsed.Seconds(),
	}
}

// A driver keeps a load's calls in flight.
type driver struct {
	load
	tokens  []string
	turn    atomic.Int64
	callers []caller
}

type caller struct {
	*rig.Client
	request *rig.Request
}

func (d *driver) connect(ctx context.Context, server *rig.Server) error {
	for i := range d.atOnce {
		client := &rig.Client{Server: server, Token: d.tokens[i%len(d.tokens)]}
		if d.sessions {
			if err := client.OpenSession(ctx); err != nil {
				return err
			}
		}
		d.callers = append(d.callers, caller{client, client.Encode(d.message)})
	}
	return nil
}

// drive calls until span has passed and least calls are made, and returns how
// long each took. It stops at the first that fails.
func (d *driver) drive(ctx context.Context, span time.Duration, least int) ([]time.Duration, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		wg        sync.WaitGroup
		begun     atomic.Int64
		latencies = make([][]time.Duration, len(d.callers))
		end       = time.Now().Add(span)
	)
	for i, c := range d.callers {
		wg.Go(func() {
			for ctx.Err() == nil && (begun.Add(1) <= int64(least) || time.Now().Before(end)) {
				took, err := d.call(ctx, c)
				if err != nil {
					fail(err)
				}
				latencies[i] = append(latencies[i], took)
			}
		})
	}
	wg.Wait()
	return slices.Concat(latencies...), context.Cause(ctx)
}

func (d *driver) call(ctx context.Context, c caller) (time.Duration, error) {
	if d.users > d.atOnce {
		c.Token = d.tokens[int(d.turn.Add(1))%d.users]
	}
	if !d.approve {
		return c.Call(ctx, c.request, d.want, d.times)
	}
	text, asking, err := c.Send(ctx, c.request)
	if err != nil {
		return 0, err
	}
	question, err := rig.Parse(text)
	if err != nil || question.Result == nil || question.Result.State == "" {
		return 0, cmp.Or(err, fmt.Errorf("the server asked for no approval: %.300q", text))
	}
	answer := d.message
	answer.Params = `"requestState":` + rig.Quote(question.Result.State) + `,"inputResponses":{"approval":{"action":"accept","content":{"approve":true}}},`
	running, err := c.Call(ctx, c.Encode(answer), d.want, d.times)
	return asking + running, err
}
