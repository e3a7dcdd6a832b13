package sanitize

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"
	"unicode/utf8"
)

// MinSecret is the length in bytes of the shortest exact value that is masked,
// not counting white space around it. Shorter ones turn up in honest text.
const MinSecret = 8

const (
	gramLen   = 4
	maxStride = 24
)

// Secrets is an immutable set of exact values. Each is also found base64-encoded
// (either alphabet, at any alignment), in hex, URL-encoded and JSON-escaped, and
// across the lines of a wrapped block. Nil is empty.
//
// A search reads four bytes (a gram) at every stride. All spellings are long
// enough to cover one such place with one of their first stride grams, so only
// those are indexed.
type Secrets struct {
	spellings []spelling
	stride    int
	grams     []gram   // sorted by value
	filter    []uint64 // one bit for each gram's hash; a power of two long
	phrase    bool     // some value has a space or is not ASCII
}

// A spelling is one way to write a value. In base64, the character before
// (lead) and after (trail) may mix bits of the value with bits of its neighbors.
type spelling struct {
	text        string
	lead, trail bool
	padded      bool
}

type gram struct {
	value    uint32
	spelling int32
	offset   uint8
}

// gramAt returns the first four bytes of s as one number.
func gramAt(s string) uint32 { return binary.LittleEndian.Uint32([]byte(s[:gramLen])) }

// NewSecrets returns the set of the values that are at least [MinSecret] long.
func NewSecrets(values ...string) *Secrets {
	set := &Secrets{stride: maxStride}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) >= MinSecret {
			set.spellings = append(set.spellings, spellings(value)...)
			set.stride = min(set.stride, len(value)-gramLen+1) // no spelling is shorter than its value
			set.phrase = set.phrase || graphic.skip(value, 0) < len(value)
		}
	}
	if len(set.spellings) == 0 {
		return nil
	}
	set.grams = make([]gram, 0, len(set.spellings)*set.stride)
	set.filter = make([]uint64, 1<<bits.Len(uint(cap(set.grams)/2)))
	for i, sp := range set.spellings {
		for offset := range set.stride {
			value := gramAt(sp.text[offset:])
			set.grams = append(set.grams, gram{value, int32(i), uint8(offset)})
			slot, bit := set.hash(value)
			set.filter[slot] |= bit
		}
	}
	slices.SortFunc(set.grams, func(a, b gram) int { return cmp.Compare(a.value, b.value) })
	return set
}

// Format keeps the values out of anything printed.
func (*Secrets) Format(f fmt.State, _ rune) { fmt.Fprint(f, secretMarker) }

func (set *Secrets) hasPhrase() bool { return set != nil && set.phrase }

func (set *Secrets) hash(value uint32) (slot int, bit uint64) {
	h := uint64(value) * 0x9e3779b97f4a7c15
	return int(h>>33) & (len(set.filter) - 1), 1 << (h >> 58)
}

// find adds each place where s spells a value of the set.
func (set *Secrets) find(found edits, s string) edits {
	if set == nil || len(set.grams) == 0 {
		return found
	}
	for i := set.stride - 1; i+gramLen <= len(s); i += set.stride {
		value := gramAt(s[i:])
		if slot, bit := set.hash(value); set.filter[slot]&bit == 0 {
			continue
		}
		first, _ := slices.BinarySearchFunc(set.grams, value, func(g gram, v uint32) int { return cmp.Compare(g.value, v) })
		for _, g := range set.grams[first:] {
			if g.value != value {
				break
			}
			sp, start := &set.spellings[g.spelling], i-int(g.offset)
			if strings.HasPrefix(s[start:], sp.text) {
				start, end := sp.span(s, start, start+len(sp.text))
				found = found.add(start, end, Secret)
			}
		}
	}
	return found
}

// span returns what to mask for the spelling at s[start:end].
func (sp *spelling) span(s string, start, end int) (int, int) {
	const encoded = base64Std | base64URL
	if sp.lead && encoded.at(s, start-1) {
		start--
	}
	if sp.trail && encoded.at(s, end) {
		end++
	}
	for limit := end + 2; sp.padded && end < limit && equals.at(s, end); {
		end++
	}
	return start, end
}

var (
	registered atomic.Pointer[Secrets]
	registry   struct {
		sync.Mutex
		values []string
	}
)

// Register makes every [Cleaner] in the process mask value, as [NewSecrets]
// would. It is for the few secrets that a server loads, which it keeps for good.
// It is safe for concurrent use, and a repeated value changes nothing.
func Register(value string) {
	registry.Lock()
	defer registry.Unlock()
	if !slices.Contains(registry.values, value) {
		registry.values = append(registry.values, value)
		registered.Store(NewSecrets(registry.values...))
	}
}

// spellings returns the distinct ways in which common encoders write value.
func spellings(value string) []spelling {
	all := []spelling{{text: value}}
	add := func(sp spelling) {
		if !slices.ContainsFunc(all, func(have spelling) bool { return have.text == sp.text }) {
			all = append(all, sp)
		}
	}
	add(spelling{text: fmt.Sprintf("%x", value)})
	add(spelling{text: fmt.Sprintf("%X", value)})
	shifted := append(make([]byte, 2, 2+len(value)), value...)
	for before := range 3 {
		// Keep the characters whose six bits all come from the value.
		data := shifted[2-before:]
		text := base64.RawStdEncoding.EncodeToString(data)[(before*8+5)/6 : len(data)*8/6]
		ragged := len(data)%3 != 0
		for _, alphabet := range [...][2]string{{"+", "/"}, {"-", "_"}, {"%2B", "%2F"}, {"+", `\/`}} {
			respelled := strings.ReplaceAll(strings.ReplaceAll(text, "+", alphabet[0]), "/", alphabet[1])
			add(spelling{text: respelled, lead: before > 0, trail: ragged, padded: ragged})
		}
	}
	if (base64URL|dot).skip(value, 0) == len(value) {
		return all // nothing to escape, as in most tokens
	}
	// What Go, JavaScript, Python, Java and browsers leave as it is in a URL.
	for _, safe := range [...]string{"", "~", "*", "~/", "~!*'()", "~$&+=:@", "~$&+,;=", "~$&+,/:;=@", "~!*'()#$&+,/:;=?@"} {
		for _, format := range [...]string{"%%%02X", "%%%02x"} {
			text := percentEncode(value, safe, format)
			add(spelling{text: text})
			add(spelling{text: strings.ReplaceAll(text, "%20", "+")})
		}
	}
	for _, unsafe := range [...]string{"", "<>&\u2028\u2029", "<>&'+\"`"} {
		for _, format := range [...]string{`\u%04x`, `\u%04X`} {
			for _, asciiOnly := range [...]bool{false, true} {
				text := jsonEscape(value, unsafe, format, asciiOnly)
				add(spelling{text: text})
				add(spelling{text: strings.ReplaceAll(text, "/", `\/`)})
			}
		}
	}
	return all
}

func percentEncode(value, safe, format string) string {
	var out []byte
	for _, b := range []byte(value) {
		if (base64URL | dot).has(b) || strings.IndexByte(safe, b) >= 0 {
			out = append(out, b)
		} else {
			out = fmt.Appendf(out, format, b)
		}
	}
	return string(out)
}

func jsonEscape(value, unsafe, format string, asciiOnly bool) string {
	const special, short = "\"\\\b\f\n\r\t", `"\bfnrt`
	var out []byte
	for _, r := range value {
		i, coded := strings.IndexRune(special, r), strings.ContainsRune(unsafe, r)
		switch {
		case i >= 0 && !coded:
			out = append(out, '\\', short[i])
		case coded || r < ' ' || asciiOnly && r >= utf8.RuneSelf:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, format, unit)
			}
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}
