package download

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"unicode"
)

const maxStem = 50 // characters, so that a name fits in 255 bytes

var validExtension = regexp.MustCompile(`^\.[a-z0-9]{1,10}$`).MatchString

// ValidName reports whether an author may declare this name for a file.
func ValidName(name string) bool {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	return validExtension(extension) && plainStem(stem) == stem
}

// IsCSV reports whether a file with this name is made of rows.
func IsCSV(name string) bool { return path.Ext(name) == ".csv" }

// plainStem returns text as the part of a name before its extension. It can name
// no folder, end no header and hide no extension.
func plainStem(text string) string {
	var stem []rune
	for _, r := range text {
		if len(stem) == maxStem {
			break
		}
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune(" -_.()", r) {
			r = '_'
		}
		stem = append(stem, r)
	}
	return cmp.Or(strings.Trim(string(stem), " .-"), "download")
}
