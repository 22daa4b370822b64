//go:build !race

// The race detector would make this walk take minutes.

package code

import "testing"

func TestScramblingIsOneToOneOverAllCodesOfFourCharacters(t *testing.T) {
	if testing.Short() {
		t.Skip("encrypts 14.8 million codes")
	}
	t.Parallel()
	const all = 62 * 62 * 62 * 62
	scrambler := Secret{1}.Scrambler(62)
	seen := make([]uint64, all/64+1)
	digits := make([]byte, 4)
	for n := range uint64(all) {
		scrambler.spell(digits, n)
		scrambler.Encrypt(digits)
		image := scrambler.number(digits)
		if seen[image/64]&(1<<(image%64)) != 0 {
			t.Fatalf("%d is the second number to become %v", n, digits)
		}
		seen[image/64] |= 1 << (image % 64)
	}
}
