package sanitize

import (
	"strings"
	"unicode/utf8"
)

// The markers' brackets mean nothing in Markdown, HTML, JSON or any secret
// format, so a marker cannot complete the text around it into one of those.
const (
	markerOpen  = "⟦"
	markerClose = "⟧"

	secretMarker = markerOpen + "no-secret" + markerClose
	hiddenMarker = markerOpen + "no-hidden" + markerClose
	escapeMarker = markerOpen + "no-escape" + markerClose
	imageMarker  = markerOpen + "no-image" + markerClose
	cutMarker    = markerOpen + "cut-off" + markerClose
)

// marker returns the marker for the first of the kinds.
func marker(kinds Changes) string {
	switch {
	case kinds&Secret != 0:
		return secretMarker
	case kinds&HiddenText != 0:
		return hiddenMarker
	case kinds&Escape != 0:
		return escapeMarker
	default:
		return imageMarker
	}
}

// markerLen returns the length of the marker that starts s, or 0.
func markerLen(s string) int {
	for _, m := range [...]string{secretMarker, hiddenMarker, escapeMarker, imageMarker, cutMarker} {
		if strings.HasPrefix(s, m) {
			return len(m)
		}
	}
	return 0
}

// HasMarker reports whether s holds a marker that [Cleaner.Clean] or [Cut]
// leaves. Saving such text would overwrite the original with its cleaned copy.
func HasMarker(s string) bool {
	for i := range occurrences(s, markerOpen) {
		if markerLen(s[i:]) > 0 {
			return true
		}
	}
	return false
}

// Cut shortens text that is longer than maxBytes and ends it with a marker. It
// cuts between characters and never inside a marker. The result is at most
// maxBytes long, or the bare marker if that does not fit.
//
// Clean first: half a secret is no longer recognized.
func Cut(cleaned string, maxBytes int) string {
	if len(cleaned) <= max(maxBytes, 0) {
		return cleaned
	}
	n := max(maxBytes, len(cutMarker)) - len(cutMarker)
	for n > 0 && !utf8.RuneStart(cleaned[n]) {
		n--
	}
	if i := strings.LastIndex(cleaned[:n], markerOpen); i >= 0 && i+markerLen(cleaned[i:]) > n {
		n = i
	}
	// A joiner or a flag's tags would be hidden text without what followed them.
	return strings.TrimRightFunc(cleaned[:n], invisible) + cutMarker
}
