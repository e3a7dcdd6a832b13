package report

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/lint"
)

func unmasked(s string) string { return s }

func TestNothingActsOnTheTerminal(t *testing.T) {
	const active = "\x1b\a\r\b\x7f\u009b\u202e\u2028\U000e0041"
	const text = "a" + active + "\nforged line"
	quoted, _ := jsontext.AppendQuote(nil, text)
	definition := jsontext.Value(fmt.Sprintf(`{"name":%s,%[1]s:%[1]s}`, quoted))
	f := lint.Finding{File: text, Tool: text, Field: text, Rule: "r", Severity: lint.Warning, Message: text, End: 3}
	findings := []Finding{{Finding: f, Path: text}}
	for name, write := range map[string]func() (string, error){
		"text":  func() (string, error) { return Text(findings), nil }, //nolint:unparam // the table fixes the type
		"json":  func() (string, error) { return JSON(findings) },
		"sarif": func() (string, error) { return SARIF(findings, nil, true) },
		"show": func() (string, error) {
			return Show(lint.Server{Instructions: text, Tools: [][]byte{definition}}, []lint.Finding{f}, unmasked)
		},
		"result": func() (string, error) {
			out, _, err := Result(jsontext.Value(`{"content":[` + string(definition) + `],"structuredContent":` + string(definition) + `}`))
			return out, err
		},
	} {
		out, err := write()
		if err != nil || strings.ContainsAny(out, active) || strings.Contains(out, "\nforged") || !strings.Contains(out, "forged") {
			t.Errorf("%s: %q, %v", name, out, err)
		}
	}
}

func TestShowMarksTheTextAndTextCannotMarkItself(t *testing.T) {
	s := lint.Server{Tools: [][]byte{[]byte(`{"name":"a","description":"東京 bad ⟪fine⟫"}`)}}
	f := lint.Finding{Tool: "a", Field: "description", Rule: "r", Severity: lint.Error, Message: "why", Start: 7, End: 10}
	got, err := Show(s, []lint.Finding{f}, unmasked)
	if want := `"東京 ⟪bad⟫ \u27eafine\u27eb"` + "\n^^ error: why [r]\n"; err != nil || !strings.Contains(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}

// The types here are written from the standard, apart from those that SARIF uses.
// Decoding refuses any member that they lack.
func TestSARIF(t *testing.T) {
	type message struct{ Text string }
	var log struct {
		Schema  string `json:"$schema"`
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct {
					Name  string
					Rules []struct {
						ID               string
						ShortDescription message
					}
				}
			}
			Invocations []struct{ ExecutionSuccessful bool }
			Results     []struct {
				RuleID, Level string
				Message       message
				Locations     []struct {
					PhysicalLocation *struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine, StartColumn int }
					}
					LogicalLocations []struct{ FullyQualifiedName string }
				}
			}
		}
	}
	rule := lint.Rule{ID: "r", Summary: "A rule."}
	text, err := SARIF([]Finding{
		InSource(lint.Finding{File: "my dir/a#1.go:12:3", Rule: "r", Severity: lint.Error, Message: "[go](https://a.example) {0}"}),
		{Finding: lint.Finding{File: "t.json", Rule: "r", Severity: lint.Warning, Message: "m"}, Path: "./t.json"},
		{Finding: lint.Finding{File: "live", Rule: "r", Severity: lint.Note, Message: "m"}},
		{Finding: lint.Finding{File: "https://a.example:8443/mcp", Rule: "r", Severity: lint.Note, Message: "m"}},
	}, []lint.Rule{rule, rule}, true)
	if err == nil {
		err = json.Unmarshal([]byte(text), &log, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
	}
	if err != nil || log.Version != "2.1.0" || len(log.Runs) != 1 || len(log.Runs[0].Tool.Driver.Rules) != 1 {
		t.Fatalf("%s, %v", text, err)
	}
	var got []string
	for _, r := range log.Runs[0].Results {
		line := r.Level + " " + r.Message.Text
		if place := r.Locations[0].PhysicalLocation; place != nil {
			u, err := url.Parse(place.ArtifactLocation.URI)
			if err != nil {
				t.Fatal(err)
			}
			line += fmt.Sprint(" ", u.Path, place.Region)
		}
		got = append(got, line)
	}
	if want := `error \[go\](https://a.example) {{0}} my dir/a#1.go{12 3}|warning m t.json{1 0}|note m live{1 0}|note m ./a.example:8443/mcp{1 0}`; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	// No results means clean, and a null would mean that nothing ran.
	if text, _ := SARIF(nil, nil, true); !strings.Contains(text, `"results": []`) {
		t.Errorf("got %s", text)
	}
}
