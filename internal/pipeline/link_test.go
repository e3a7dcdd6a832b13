package pipeline

import (
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/config"
)

// A tablessPage could open no tab.
type tablessPage struct {
	Page
	told bool
}

func (*tablessPage) Offer(string) (string, error) { return "http://127.0.0.1/", nil }

func (p *tablessPage) Directions(string) (command string, first bool) {
	first = !p.told
	p.told = true
	return "desk approvals", first
}

type formlessPerson struct{ Person }

func (formlessPerson) Client() Client { return Client{} }

func TestWithNoTabTheModelIsToldBeforeACallIsHeld(t *testing.T) {
	p := &Pipeline{Config: config.Default()}
	in := Invocation{Page: &tablessPage{}, Person: formlessPerson{}}
	if _, refusal := p.link(t.Context(), in, "ID", ""); refusal == nil || !strings.Contains(refusal.Text, "desk approvals") {
		t.Errorf("the first call got %+v", refusal)
	}
	if q, _ := p.link(t.Context(), in, "ID", ""); q == nil || !q.hold || !strings.Contains(q.Text, "desk approvals") {
		t.Errorf("its repeat got %+v", q)
	}
}
