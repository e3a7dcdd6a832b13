package schema

import (
	"fmt"
	"net"
	"net/netip"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-playground/validator/v10"
)

// shape is a named form of string. What is published (format, pattern, max)
// and what is checked (valid, max) accept the same strings; a property test holds them to it.
type shape struct {
	words           string
	format, pattern string
	valid           func(string) bool
	max             int    // 0 if the shape does not bound the length
	closed          bool   // cannot carry prose
	layout          string // of a date or time
	signed          bool   // a decimal: comparisons speak of its value
}

const (
	hostPattern     = `[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?`
	emailPattern    = `^[!#-?A-~]+@[A-Za-z0-9.-]+\.[A-Za-z][A-Za-z0-9-]*[A-Za-z]$`
	urlPattern      = `^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?([/?#][!-~]*)?$`
	clockPattern    = `([01][0-9]|2[0-3]):[0-5][0-9]`
	dateTimePattern = `^[0-9-]{10}T` + clockPattern + `:[0-5][0-9](\.[0-9]{1,9})?(Z|[+-]` + clockPattern + `)$`
	ipv4Pattern     = `^[0-9.]+$`
)

var (
	shapeID = &shape{words: "an id of letters, digits and ._:-", pattern: `^[A-Za-z0-9._:-]+$`, max: 64,
		valid: func(s string) bool { return wordOf(s, "._:-") }}
	shapeDate = &shape{words: "a date, such as 2030-01-31", format: "date", max: 10, closed: true, layout: time.DateOnly,
		valid: passes("datetime=" + time.DateOnly)}
	shapeDateTime = &shape{words: "a date and time with a zone, such as 2030-01-31T09:30:00Z", format: "date-time", pattern: dateTimePattern, max: 35, closed: true, layout: time.RFC3339,
		valid: both(matches(dateTimePattern), passes("datetime="+time.RFC3339))}
	shapeClock = &shape{words: "a time of day, such as 09:30", pattern: "^" + clockPattern + "$", max: 5, closed: true, layout: "15:04",
		valid: matches("^" + clockPattern + "$")}
	// Alone, validator/v10's url and email rules pass whole sentences.
	shapeURL = &shape{words: "an http or https URL in ASCII, without spaces or a user name", format: "uri", pattern: urlPattern, max: 8192,
		valid: both(matches(urlPattern), passes("http_url"))}
	shapeEmail = &shape{words: "one email address, such as ann@example.com", format: "email", pattern: emailPattern, max: 254,
		valid: both(both(matches(emailPattern), passes("email")), func(s string) bool {
			local, host, _ := strings.Cut(s, "@")
			return len(local) <= 64 && shapeHost.valid(host)
		})}
	shapeHost = &shape{words: "a host name", format: "hostname", pattern: "^" + hostPattern + `(\.` + hostPattern + ")*$", max: 253,
		valid: passes("hostname_rfc1123")}
)

var shapes = map[string]*shape{
	"id": shapeID, "date": shapeDate, "email": shapeEmail,
	"url": shapeURL, "http_url": shapeURL, "hostname": shapeHost, "hostname_rfc1123": shapeHost,

	"uuid":  {words: "a UUID", format: "uuid", max: 36, closed: true, valid: passes("uuid")},
	"uuid4": {words: "a version 4 UUID in lower case", format: "uuid", pattern: `^[0-9a-f-]{14}4[0-9a-f-]{4}[89ab][0-9a-f-]{16}$`, max: 36, closed: true, valid: passes("uuid4")},
	"e164":  {words: "a phone number, such as +14155550100", pattern: `^\+[1-9][0-9]{7,14}$`, max: 16, closed: true, valid: passes("startswith=+,e164")},
	"ip":    {words: "an IPv4 or IPv6 address", format: formatIP, max: 45, closed: true, valid: passes("ip")},
	"ipv4":  {words: "an IPv4 address", format: "ipv4", pattern: ipv4Pattern, max: 15, closed: true, valid: passes("excludes=:,ip")},
	"ipv6":  {words: "an IPv6 address", format: "ipv6", max: 45, closed: true, valid: passes("contains=:,ip")},

	"number":      {words: "digits only", pattern: `^[0-9]+$`, closed: true, valid: passes("number")},
	"numeric":     {words: "a number in a string", pattern: `^[-+]?[0-9]+(\.[0-9]+)?$`, closed: true, valid: passes("numeric")},
	"alpha":       {words: "ASCII letters only", pattern: `^[A-Za-z]+$`, valid: passes("alpha")},
	"alphanum":    {words: "ASCII letters and digits only", pattern: `^[A-Za-z0-9]+$`, valid: passes("alphanum")},
	"hexadecimal": {words: "hexadecimal digits", pattern: `^(0[xX])?[0-9A-Fa-f]+$`, valid: passes("hexadecimal")},
	"printascii":  {words: "printable ASCII on one line", pattern: `^[ -~]*$`, valid: passes("printascii")},
}

// formatIP is published as a choice of ipv4 and ipv6, as JSON Schema has no format for both.
const formatIP = "ip"

// shapeFor returns the shape that a rule names; nil if the name is known but its value is not.
func shapeFor(name, param string) (s *shape, known bool) {
	switch name {
	case "decimal":
		return decimalShape(param), true
	case "datetime":
		s, known = map[string]*shape{"": shapeDateTime, time.RFC3339: shapeDateTime, time.DateOnly: shapeDate, "15:04": shapeClock}[param]
		return s, known // any other layout is left to validator/v10
	}
	s, known = shapes[name]
	if param != "" {
		s = nil
	}
	return s, known
}

// shapeOfType returns the shape of a well-known text type, or nil. Going by a
// name is safe, as each value is still checked against the shape.
func shapeOfType(t reflect.Type) *shape {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return shapeDateTime
	case t == reflect.TypeFor[netip.Addr](), t == reflect.TypeFor[net.IP]():
		return shapes["ip"]
	case t.Name() == "UUID":
		return shapes["uuid"]
	case t.Name() == "Decimal":
		return decimalShape("")
	}
	return nil
}

// decimalShape reads "", "SCALE" or "DIGITS.SCALE".
func decimalShape(param string) *shape {
	switch {
	case param == "":
		param = "20.18"
	case !strings.Contains(param, "."):
		param = "20." + param
	}
	before, after, _ := strings.Cut(param, ".")
	digits, err1 := strconv.ParseUint(before, 10, 7)
	scale, err2 := strconv.ParseUint(after, 10, 7)
	if err1 != nil || err2 != nil || digits == 0 {
		return nil
	}
	s := &shape{max: int(digits+scale) + len("-."), closed: true, signed: true}
	s.words = fmt.Sprintf(`a whole number in a string, such as "7", of at most %d digits`, digits)
	fraction := ""
	if scale > 0 {
		s.words = fmt.Sprintf(`a decimal in a string, such as "7.5", with at most %d digits before the point and %d after`, digits, scale)
		fraction = fmt.Sprintf(`(\.[0-9]{1,%d})?`, scale)
	}
	s.pattern = fmt.Sprintf(`^-?(0|[1-9][0-9]{0,%d})%s$`, digits-1, fraction)
	s.valid = matches(s.pattern)
	return s
}

var checker = sync.OnceValue(func() *validator.Validate { return validator.New() })

func passes(tag string) func(string) bool {
	return func(s string) bool { return checker().Var(s, tag) == nil }
}

func matches(expr string) func(string) bool {
	re := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	return func(s string) bool { return re().MatchString(s) }
}

func both(a, b func(string) bool) func(string) bool {
	return func(s string) bool { return a(s) && b(s) }
}
