package oauth_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/identity"
)

func BenchmarkCached(b *testing.B) {
	m := newMock()
	v, token := m.verifier(b, identity.Policy{}), m.sign(nil, object{"pad": strings.Repeat("a", 500)})
	verify(b, v, token, accepted)
	token = strings.Clone(token)
	b.ReportAllocs()
	for b.Loop() {
		if _, ok := v.Cached(token); !ok {
			b.Fatal("not cached")
		}
	}
}

// BenchmarkDistinctTokens verifies a new ES256 token each time. Run it with
// -benchtime 100000x to see how much memory the cache holds when full.
func BenchmarkDistinctTokens(b *testing.B) {
	m := newMock()
	v := m.verifier(b, identity.Policy{})
	tokens := make([]string, b.N)
	for i := range tokens {
		tokens[i] = m.sign(nil, object{"sub": strconv.Itoa(i), "client_id": "app", "jti": strings.Repeat("a", 36)})
	}
	before := liveHeap()
	b.ResetTimer()
	for _, token := range tokens {
		if _, err := v.Verify(b.Context(), token); err != nil {
			b.Fatal(err)
		}
	}
	b.StopTimer()
	b.ReportMetric((liveHeap()-before)/(1<<20), "MiB-held")
	runtime.KeepAlive(tokens)
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
