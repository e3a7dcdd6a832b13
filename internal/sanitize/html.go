package sanitize

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An attribute is a set of the HTML attributes that name something to load.
type attribute uint8

const (
	src attribute = 1 << iota
	href
	data
	background
	httpEquiv
	attributeCount = iota
)

// loadsThrough returns the attributes by which a lower-case tag loads
// something without a click.
func loadsThrough(tag []byte) attribute {
	switch string(tag) {
	case "img", "source", "video", "audio", "track", "iframe", "frame", "fencedframe", "portal",
		"embed", "input", "bgsound", "picture", "model", "amp-img":
		return src
	case "image", "feimage", "use", "script":
		return src | href
	case "link", "base":
		return href
	case "object", "applet", "param":
		return data | src
	case "body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "col", "colgroup", "marquee":
		return background
	case "meta":
		return httpEquiv
	}
	return 0
}

// attributeAt returns the loading attribute whose name ends text, or 0.
func attributeAt(text string) attribute {
	switch {
	case hasSuffixFold(text, "src"), hasSuffixFold(text, "srcset"), hasSuffixFold(text, "srcdoc"), hasSuffixFold(text, "poster"):
		return src | href // a link may preload an imagesrcset
	case hasSuffixFold(text, "href"):
		return href
	case hasSuffixFold(text, "data"), hasSuffixFold(text, "codebase"):
		return data
	case hasSuffixFold(text, "background"):
		return background
	case hasSuffixFold(text, "http-equiv"):
		return httpEquiv
	}
	return 0
}

// findHTMLLoads returns the < of each tag, and the = of each style attribute,
// that can load something.
//
// Where a tag ends depends on the renderer, so it is not parsed: a tag that can
// load is disarmed if it has room for attributes and one that loads follows
// anywhere. List<Image> and "usage: cp <source>" have no such room.
func findHTMLLoads(s string) edits {
	first := -1
	for i := range occurrences(s, "<") {
		if letter.at(s, i+1) {
			first = i
			break
		}
	}
	if first < 0 {
		return nil
	}
	var tags, styles edits
	var last [attributeCount]int // where each attribute is last set
	for i := range occurrences(s, "=") {
		if i < first {
			continue
		}
		name := s[:(space|blockQuote).skipBack(s, i)]
		if !letter.at(name, len(name)-1) {
			continue
		}
		if hasSuffixFold(name, "style") && styleLoads(s, i+1) {
			styles = styles.add(i, i+1, Image)
		}
		for set, bit := attributeAt(name), 0; set != 0; set, bit = set>>1, bit+1 {
			if set&1 != 0 {
				last[bit] = i
			}
		}
	}

	var sheet, script answer
	for i := range occurrences(s, "<") {
		var buf [12]byte
		tag := buf[:0]
		for j := i + 1; len(tag) < len(buf) && (letter|dash).at(s, j); j++ {
			tag = append(tag, toLower(s[j]))
		}
		after := i + 1 + len(tag)
		room := space.at(s, after) || strings.HasPrefix(s[after:], "/")
		if !room && !strings.HasPrefix(s[after:], ">") {
			continue
		}
		var loads bool
		switch string(tag) {
		case "svg": // it can load through many attributes and child tags
			loads = true
		case "style":
			loads = sheet.get(func() bool { return cssLoads(s[i:]) })
		case "script":
			loads = script.get(func() bool { return containsFold(s[i:], "</script") })
		}
		for set, bit := loadsThrough(tag), 0; room && set != 0; set, bit = set>>1, bit+1 {
			loads = loads || set&1 != 0 && last[bit] > i
		}
		if loads {
			tags = tags.add(i, i+1, Image)
		}
	}
	return merge(tags, styles)
}

// An answer holds the result of reading the rest of a text, so that it is read once.
type answer struct{ known, yes bool }

func (a *answer) get(ask func() bool) bool {
	if !a.known {
		a.known, a.yes = true, ask()
	}
	return a.yes
}

// styleLoads reports whether the style attribute with its value at s[i] can load something.
func styleLoads(s string, i int) bool {
	i = space.skip(s, i)
	if strings.HasPrefix(s[i:], ">") {
		return space.at(s, i-1) // a block quote's mark: the value comes after it
	}
	var value string
	if rest := s[i:]; strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		value, _, _ = strings.Cut(rest[1:], rest[:1])
	} else {
		end := 0
		for ; end < len(rest) && !space.has(rest[end]) && rest[end] != '>'; end++ {
			if rest[end] == '=' && hasSuffixFold(rest[:end], "style") {
				return true // reading on from each of these would take quadratic time
			}
		}
		value = rest[:end]
	}
	return cssLoads(value)
}

// cssLoads reports whether css names a way to load something, however it is escaped.
func cssLoads(css string) bool {
	css = html.UnescapeString(css)
	var recent uint64 // the last eight characters, lower-cased
	for i := 0; i < len(css); i++ {
		b := css[i]
		if b == '\\' && i+1 < len(css) {
			if css[i+1] == '\\' {
				continue // Markdown may turn two into one
			}
			end := hex.skip(css[:min(len(css), i+7)], i+1)
			if end == i+1 {
				i++
				b = css[i]
			} else {
				code, _ := strconv.ParseUint(css[i+1:end], 16, 32) // at most six hex digits
				b, i = byte(min(code, utf8.RuneSelf)), (space|blockQuote).skip(css, end)-1
			}
		}
		recent = recent<<8 | uint64(toLower(b))
		if b != '(' && toLower(b) != 't' {
			continue
		}
		for _, name := range [...]string{"url(", "src(", "image(", "age-set(", "@import"} {
			n := 0
			for n < len(name) && name[len(name)-1-n] == byte(recent>>(8*n)) {
				n++
			}
			if n == len(name) {
				return true
			}
		}
	}
	return false
}
