package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// The checks serve both directions. Each returns the broken rule in words that
// follow "must be", or "" if there is none. The same words go into descriptions.

// checkText checks the length first, so no other rule sees more than the bound.
func (n *node) checkText(s string) string {
	if n.enum != nil && !slices.Contains(n.enum, s) {
		return n.enumWords()
	}
	if !n.fitsText(s) {
		if n.shape != nil || n.tests != nil {
			return n.limits()
		}
		return n.sizeWords()
	}
	if n.shape != nil && !n.shape.valid(s) {
		return n.shape.words
	}
	for _, p := range n.patterns {
		if !p.MatchString(s) {
			return p.words
		}
	}
	return ""
}

// fitsText counts characters only when the number of bytes leaves a doubt.
func (n *node) fitsText(s string) bool {
	fewest := (len(s) + utf8.UTFMax - 1) / utf8.UTFMax
	return n.min <= fewest && len(s) <= n.max || n.fits(utf8.RuneCountInString(s))
}

func (n *node) fits(size int) bool { return n.min <= size && size <= n.max }

func (n *node) checkNumber(v reflect.Value) string {
	if n.enum != nil {
		if text, _ := n.text(v); !slices.Contains(n.enum, text) {
			return n.enumWords()
		}
	}
	for _, b := range n.bounds {
		if !b.admits(v) {
			return b.words + " " + b.limit
		}
	}
	return ""
}

// checkItems checks a list or map as a whole.
func (n *node) checkItems(v reflect.Value) string {
	if !n.fits(v.Len()) {
		return n.sizeWords()
	}
	if n.unique {
		seen := make(map[string]bool, v.Len())
		for i := range v.Len() {
			text, _ := n.elem.text(v.Index(i)) // an item without text fails its own check
			if seen[text] {
				return uniqueWords
			}
			seen[text] = true
		}
	}
	return ""
}

const uniqueWords = "free of repeated items"

func (n *node) enumWords() string { return "one of " + join(n.enum, ", ", n.literal) }

// literal returns a value of n's enum as JSON.
func (n *node) literal(value string) string {
	if n.kind.isString() {
		return quote(value)
	}
	return value
}

func (n *node) unit() string {
	switch n.kind {
	case kindList:
		return "items"
	case kindMap:
		return "entries"
	case kindBytes:
		return "bytes"
	}
	return "characters"
}

func (n *node) sizeWords() string {
	switch {
	case n.min == n.max:
		return fmt.Sprintf("exactly %d %s long", n.max, n.unit())
	case n.min == 0:
		return fmt.Sprintf("at most %d %s long", n.max, n.unit())
	case n.max == unbounded:
		return fmt.Sprintf("at least %d %s long", n.min, n.unit())
	}
	return fmt.Sprintf("%d to %d %s long", n.min, n.max, n.unit())
}

// limits lists all of n's own rules.
func (n *node) limits() string {
	var list []string
	if n.kind == kindBytes {
		list = append(list, base64Words)
	}
	if n.shape != nil {
		list = append(list, n.shape.words)
	}
	if n.enum != nil {
		list = append(list, n.enumWords())
	}
	for _, p := range n.patterns {
		list = append(list, p.words)
	}
	for _, b := range n.bounds {
		list = append(list, b.words+" "+b.limit)
	}
	implied := n.shape != nil && n.shape.closed && n.max == n.shape.max && n.min <= 1
	for _, t := range n.tests {
		list = append(list, t.words)
		implied = implied || t.closed && n.max == t.max && n.min <= 1
	}
	if (n.min > 0 || n.max != unbounded) && !implied {
		list = append(list, n.sizeWords())
	}
	if n.unique {
		list = append(list, uniqueWords)
	}
	return strings.Join(list, ", and ")
}

const base64Words = "standard base64 with padding"

// typeWords names what a value of n's type looks like.
func (n *node) typeWords() string {
	switch n.kind {
	case kindBool:
		return "true or false"
	case kindInt, kindUint:
		low, high := n.intRange()
		return "an integer from " + low + " to " + high
	case kindFloat:
		return "a finite number"
	case kindList:
		return "a list"
	case kindStruct, kindMap:
		return "an object"
	}
	if n.shape != nil && n.shape.signed {
		return n.shape.words
	}
	return "a string"
}

// intRange returns the range of n's Go type.
func (n *node) intRange() (low, high string) {
	spare := 64 - n.typ.Bits()
	if n.kind == kindUint {
		return "0", fmt.Sprint(^uint64(0) >> spare)
	}
	top := int64(^uint64(0) >> (spare + 1))
	return fmt.Sprint(-top - 1), fmt.Sprint(top)
}
