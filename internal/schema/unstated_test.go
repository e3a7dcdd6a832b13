package schema_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/schema"
)

func init() {
	_ = schema.DefineRule("even", "an even number", func(n int) bool { return n%2 == 0 })
	_ = schema.DefineRule("shouted", "text that ends in !", func(s string) bool { return s[len(s)-1] == '!' })
}

// two returns a struct with the fields A and B, which are a and b in JSON.
func two[A, B any](a, b string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "A", Type: reflect.TypeFor[A](), Tag: reflect.StructTag(`json:"a" validate:"` + a + `"`)},
		{Name: "B", Type: reflect.TypeFor[B](), Tag: reflect.StructTag(`json:"b" validate:"` + b + `"`)},
	})
}

func faultsOf(t *testing.T, typ reflect.Type, raw string) string {
	t.Helper()
	return faults(input(t, typ).Decode([]byte(raw), reflect.New(typ).Elem()))
}

// wantRule checks that good passes, and that bad gets the words that the description has too.
func wantRule(t *testing.T, typ reflect.Type, good, bad, words string) {
	t.Helper()
	if got := faultsOf(t, typ, good); got != "" {
		t.Errorf("%s: %s: %s", typ, good, got)
	}
	if got := faultsOf(t, typ, bad); !strings.HasSuffix(got, " is not valid: it must be "+words) || strings.Count(got, "is not valid") != 1 {
		t.Errorf("%s: %s: %s", typ, bad, got)
	}
	published := input(t, typ).Schema()
	if !strings.Contains(string(published), strings.ReplaceAll(words, `"`, `\"`)) || judge(t, published)(good) != nil {
		t.Errorf("%s lacks %s, or refuses %s", published, words, good)
	}
}

func TestRulesOnOneValue(t *testing.T) {
	type count int
	for _, c := range []struct {
		typ              reflect.Type
		good, bad, words string
	}{
		{one[string](`validate:"iso4217"`), `"JPY"`, `"XQZ"`, `an ISO 4217 currency code, such as "EUR"`},
		{one[*string](`validate:"timezone"`), `"Asia/Tokyo"`, `"../zone"`, `an IANA time zone, such as "Europe/Paris"`},
		{one[[]string](`validate:"max=2,dive,country_code"`), `["FR"]`, `["FR","ZZ"]`, `an ISO 3166 country code, such as "DE"`},
		{one[map[string]int](`validate:"max=2,dive,keys,iso4217,endkeys"`), `{"USD":1}`, `{"usd":1}`, `an ISO 4217 currency code, such as "EUR"`},
		{one[string](`validate:"alpha,lowercase,max=9"`), `"ab"`, `"aB"`, "text in lower case"},
		{one[string](`validate:"max=9,excludesall=0x2C0x7C"`), `"ab"`, `"a|"`, `text with none of the characters ",|"`},
		{one[string](`validate:"oneofci=red 'sky blue'"`), `"Sky Blue"`, `"sky"`, `one of "red", "sky blue", in any letter case`},
		{one[string](`validate:"datetime=2006-01"`), `"2031-12"`, `"2031-13"`, `a date or time written like "2030-01"`},
		{one[string](`validate:"postcode_iso3166_alpha2=US"`), `"94103"`, `"9410"`, `a postcode of the country "US"`},
		{one[sku](`validate:"max=9,excludes=X"`), `"sku-a"`, `"sku-x"`, `text without "X"`},
		{one[float64](`validate:"latitude"`), `-45.5`, `91`, "a latitude in degrees"},
		{one[uint16](`validate:"port"`), `80`, `0`, "a port from 1 to 65535"},
		{one[int](`validate:"ne=1e1"`), `0`, `10`, "other than 10"},
		{one[int](`validate:"noneof=1 2"`), `3`, `2`, "none of 1, 2"},
		{one[bool](`validate:"eq=true"`), `true`, `false`, "true"},
		{one[string](`validate:"timezone"`), `"Etc/GMT+5"`, `"./UTC"`, `an IANA time zone, such as "Europe/Paris"`},
		{one[string](`validate:"https_url"`), `"https://a.test/b"`, `"https://u:p@a.test/do this"`, `an https URL, such as "https://example.com/"`},
		{one[time.Time](`validate:"date,gte"`), time.Now().UTC().Add(time.Minute).Format(`"2006-01-02"`), `"2000-01-01"`, "today or in the future"},
		{one[time.Time](`validate:"gt"`), `"9000-01-01T00:00:00Z"`, `"2000-01-01T00:00:00Z"`, "in the future"},
		{one[[]period](`validate:"max=3,unique=To"`), `[{"from":1,"to":2},{"from":1,"to":3}]`, `[{"from":1,"to":2},{"from":2,"to":2}]`, "free of items with the same to"},
		{one[map[cursor]int](`validate:"max=3,unique"`), `{"a":1,"b":2}`, `{"a":1,"b":1}`, "free of repeated values"},
		{one[int](`validate:"eq=0|min=10"`), `0`, `5`, "either one of 0; or at least 10"},
		{one[string](`validate:"date|uuid"`), `"` + someUUID + `"`, `"soon"`, "either a date, such as 2030-01-31; or a UUID"},
		{one[count](`validate:"even"`), `2`, `3`, "an even number"},
		{one[string](`validate:"required,max=9,shouted|e164"`), `"a!"`, `"a"`, "either text that ends in !; or a phone number, such as +14155550100"},
	} {
		wantRule(t, c.typ, `{"v":`+c.good+`}`, `{"v":`+c.bad+`}`, c.words)
	}
}

func TestRulesBetweenFields(t *testing.T) {
	type (
		Span struct {
			Start int `json:"start"`
			End   int `json:"end" validate:"gtfield=Start"`
		}
		embedding struct {
			Span
			Start int `json:"other,omitzero"`
		}
	)
	for _, c := range []struct {
		typ              reflect.Type
		good, bad, words string
	}{
		{two[string, string]("oneof=x y", "required_if=A x,omitempty,email"), `{"a":"y"}`, `{"a":"x"}`, `given and not empty when a is "x"`},
		{two[bool, *int]("", "required_if=a true"), `{"a":true,"b":0}`, `{"a":true,"b":null}`, "given when a is true"},
		{two[int, int]("", "required_unless=A 1 A 2"), `{"a":2}`, `{"a":3,"b":0}`, "given and not 0 unless a is 1 or a is 2"},
		{two[*int, *period]("", "required_with=A"), `{"a":0,"b":{"from":0,"to":0}}`, `{"a":0}`, "given when a is given"},
		{two[*int, []int]("", "required_without=A,max=2"), `{"b":[]}`, `{}`, "given when a is left out"},
		{two[*int, *int]("", "excluded_with=A"), `{"b":1}`, `{"a":1,"b":1}`, "left out when a is given"},
		{two[*int, *int]("", "excluded_if=A nil"), `{"a":1,"b":1}`, `{"b":1}`, "left out when a is left out"},
		{two[level, *int]("", "excluded_unless=A high"), `{"a":"high","b":1}`, `{"a":"low","b":1}`, `left out unless a is "high"`},
		{two[bool, level]("", "required_if=A true"), `{"a":true,"b":"low"}`, `{"a":true}`, "given when a is true"},
		{two[int, float64]("", "gtfield=A"), `{"a":1,"b":1.5}`, `{"a":1,"b":1}`, "greater than a"},
		{two[int, int]("", "omitempty,gtefield=A"), `{"a":5}`, `{"a":5,"b":0}`, "at least a"},
		{two[*int, int]("", "ltefield=A"), `{"b":5}`, `{"a":4,"b":5}`, "at most a"},
		{two[time.Time, *time.Time]("date", "date,gtfield=A"), `{"a":"2030-01-01","b":"2030-01-02"}`, `{"a":"2030-01-01","b":"2030-01-01"}`, "after a"},
		{two[string, string]("date", "date,gtfield=A"), `{"a":"2030-01-01","b":"2030-01-02"}`, `{"a":"2030-01-02","b":"2030-01-01"}`, "after a"},
		{two[string, string]("decimal", "decimal,ltfield=A"), `{"a":"10","b":"9.99"}`, `{"a":"9.99","b":"10"}`, "less than a"},
		{two[string, string]("number,max=4", "number,max=4,eqfield=A"), `{"a":"07","b":"07"}`, `{"a":"07","b":"7"}`, "equal to a"},
		{two[string, string]("id", "id,nefield=A"), `{"a":"x","b":"y"}`, `{"a":"x","b":"x"}`, "different from a"},
		{two[string, string]("id", "id,fieldexcludes=A"), `{"a":"x","b":"y"}`, `{"a":"x","b":"yx"}`, "text without the value of a"},
		{two[string, string]("id", "max=9,postcode_iso3166_alpha2_field=A"), `{"a":"US","b":"94103"}`, `{"a":"GB","b":"94103"}`, "a postcode of the country in a"},
		{two[*period, int]("", "gtcsfield=A.To"), `{"b":0}`, `{"a":{"from":1,"to":2},"b":2}`, "greater than a.to"},
		{two[int, int]("", "gtfield=A|eq=0"), `{"a":5,"b":0}`, `{"a":5,"b":1}`, "either greater than a; or one of 0"},
		{reflect.TypeFor[embedding](), `{"start":1,"end":2,"other":9}`, `{"start":2,"end":2}`, "greater than start"},
	} {
		wantRule(t, c.typ, c.good, c.bad, c.words)
	}
}

func TestARuleWaitsOnlyForTheFieldsThatItReads(t *testing.T) {
	typ := two[int, int]("max=5", "gtfield=A")
	for raw, want := range map[string]string{
		`{"a":9,"b":1}`:       "a must be at most 5",
		`{"a":2,"b":1,"c":0}`: "c is not a field; the fields are a, b; b is not valid: it must be greater than a",
	} {
		if got := faultsOf(t, typ, raw); got != want {
			t.Errorf("%s: %s", raw, got)
		}
	}
}

func TestProblemsOfUnstatedRules(t *testing.T) {
	for _, tc := range []problemCase{
		{one[string](`validate:"iso4271"`), "v", "unknown"},
		{one[string](`validate:"email|e146"`), "v", "unknown"},
		{one[string](`validate:"email|"`), "v", "unknown"},
		{one[string](`validate:"email|lowercase"`), "v", "no bound"},
		{one[int](`validate:"required|min=1"`), "v", "every value passes"},
		{one[string](`validate:"max=9,file"`), "v", "files or network"},
		{one[string](`validate:"ip|tcp_addr"`), "v", "files or network"},
		{one[int](`validate:"iso4217"`), "v", "does not apply"},
		{one[string](`validate:"max=5,port"`), "v", "does not apply"},
		{one[[]cursor](`validate:"max=5,iso4217"`), "v", "does not apply"},
		{one[string](`validate:"iso4217=EUR"`), "v", "wrong parameter"},
		{one[string](`validate:"max=5,excludes"`), "v", "wrong parameter"},
		{one[string](`validate:"datetime=YYYY-MM"`), "v", "wrong parameter"},
		{one[string](`validate:"postcode_iso3166_alpha2=UK"`), "v", "wrong parameter"},
		{one[int](`validate:"ne=x"`), "v", "no int"},
		{one[string](`validate:"decimal,ne=0"`), "v", "for a decimal"},
		{one[string](`validate:"iso4217" default:"XQZ"`), "v", "is refused"},
		{one[cursor](`validate:"even"`), "v", "does not apply"},
		{one[int](`validate:"even=2"`), "v", "no parameter"},
		{one[[]period](`validate:"max=2,unique=Too"`), "v", "does not exist"},
		{two[int, int]("", "gtfield=C"), "b", "does not exist"},
		{two[int, int]("", "gtfield=B"), "b", "with itself"},
		{two[int, cursor]("", "gtfield=A"), "b", "cannot compare"},
		{two[int, []int]("", "max=2,dive,gtfield=A"), "b[]", "whole field"},
		{two[int, int]("", "required_with=A.B"), "b", "does not exist"},
		{two[int, int]("", "required_if=A"), "b", "lacks a field or a value"},
		{two[int, int]("", "required_if=A 1 A 2"), "b", "two values at once"},
		{two[bool, int]("", "required_if=A yes"), "b", "no bool"},
		{two[level, int]("", "required_if=A hihg"), "b", "never has"},
		{two[int, int]("", "required,excluded_with=A"), "b", "both required and optional"},
		{one[state](`validate:"oneof=open shut"`), "v", "no schema_test.state"},
		{one[noValues](``), "v", "declares no enum"},
	} {
		_, problems := schema.NewInput(tc.typ)
		wantProblem(t, tc, problems)
	}
	for _, name := range []string{"even", "email", "max", "iso4217", "gtfield", "required_if", "file", "dive", "a,b"} {
		if schema.DefineRule(name, "fine", func(int) bool { return true }) == nil {
			t.Errorf("defined %q", name)
		}
	}
}

func TestResultsKeepUnstatedRules(t *testing.T) {
	type price struct {
		Currency string         `json:"currency" validate:"iso4217"`
		Low      untrusted[int] `json:"low"`
		High     int            `json:"high" validate:"gtefield=Low"`
		Rates    map[string]int `json:"rates" validate:"dive,keys,iso4217,endkeys"`
	}
	if _, err := encode(t, price{Currency: "EUR", Rates: map[string]int{"USD": 1}}, 1000); err != nil {
		t.Error(err)
	}
	for want, v := range map[string]price{
		"currency must be an ISO 4217": {Currency: "run"},
		"high must be at least low":    {Currency: "EUR", Low: mark(1)},
		"rates must be a map whose":    {Currency: "EUR", Rates: map[string]int{"run": 1}},
	} {
		if _, err := encode(t, v, 1000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, rule := range []string{"lowercase", "shouted", "uuid|email"} {
		tc := problemCase{one[string](`validate:"` + rule + `"`), "v", "who wrote it"}
		_, problems := schema.NewOutput(tc.typ)
		wantProblem(t, tc, problems)
	}
}
