package sanitize

import (
	"encoding/binary"
	"math/bits"
)

// These searches test eight bytes at once, as one number. They judge nothing:
// they only lead a scanner to the next place that it has to look at.
//
// They read all of every text. With plain loops in their place, 256 KiB of prose
// was measured to take about 0.28 ms longer, which is about a fifth of such a call's CPU.

const (
	ones = 0x0101010101010101 // times b: b in each byte
	tops = ones * 0x80
)

// load64 returns the first eight bytes of s in a single load, without a copy.
func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// skipPrintable returns the end of the run of printable ASCII that starts at i.
func skipPrintable(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		// A byte below space borrows into its top bit, and DEL carries into it.
		x := load64(s[i : i+8])
		if stop := (x | (x - ones*' ') | (x + ones)) & tops; stop != 0 {
			return i + bits.TrailingZeros64(stop)/8
		}
	}
	for i < len(s) && s[i]-' ' < 0x7f-' ' {
		i++
	}
	return i
}

// skipWords moves i past places at which no 16 graphic characters start.
func skipWords(s string, i int) int {
	for ; i+16 <= len(s); i += 5 { // five places share their last twelve bytes
		w := s[i+4 : i+16]
		// A space or a control borrows into its top bit.
		if x, y := load64(w), load64(w[4:]); (x|y|(x-ones*'!')|(y-ones*'!'))&tops == 0 {
			break
		}
	}
	return i
}

// nextDigit returns the place of the first digit at or after i, or len(s).
func nextDigit(s string, i int) int {
	for ; i+32 <= len(s); i += 32 {
		w := s[i : i+32]
		if digitsIn(w)|digitsIn(w[8:])|digitsIn(w[16:])|digitsIn(w[24:]) != 0 {
			break
		}
	}
	for i+8 <= len(s) && digitsIn(s[i:]) == 0 {
		i += 8
	}
	for i < len(s) && !digit.has(s[i]) {
		i++
	}
	return i
}

// digitsIn is zero if none of the first eight bytes of s is a digit.
func digitsIn(s string) uint64 {
	x := load64(s) ^ (ones * '0') // digits become 0 to 9
	return (x - ones*10) &^ x & tops
}
