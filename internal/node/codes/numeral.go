package codes

import (
	"math"
	"slices"
)

// numerals writes numbers as digits, so that no two numbers are written alike.
type numerals struct {
	radix  int
	length int
	// scrambler is nil for plain order.
	scrambler *FF1
}

// digits returns n in as many digits as it needs, and at least length.
func (w numerals) digits(n uint64) []byte {
	digits := make([]byte, 0, w.length+8)
	for n > 0 || len(digits) < w.length {
		digits = append(digits, byte(n%uint64(w.radix)))
		n /= uint64(w.radix)
	}
	slices.Reverse(digits)
	if w.scrambler != nil {
		w.scrambler.Encrypt(digits)
	}
	return digits
}

// lowDigits returns the last length digits of a big-endian number of any size,
// which it overwrites.
func lowDigits(number []byte, radix, length int) []byte {
	digits := make([]byte, length, length+8)
	for i := length - 1; i >= 0; i-- {
		remainder := 0
		for j, b := range number {
			value := remainder<<8 | int(b)
			number[j], remainder = byte(value/radix), value%radix
		}
		digits[i] = byte(remainder)
	}
	return digits
}

// digitsFor returns how many digits hold every number of the given bits.
func digitsFor(bits float64, radix int) int {
	return int(math.Ceil(bits/math.Log2(float64(radix)) - 1e-9))
}
