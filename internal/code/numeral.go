package code

import "slices"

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
