//go:build !race

// The race detector would make this walk take minutes.

package codes

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestScramblingIsOneToOneOverAllCodesOfFourCharacters(t *testing.T) {
	if testing.Short() {
		t.Skip("encrypts 14.8 million codes")
	}
	const each = 62 * 62 * 62
	scrambler := Secret{1}.Scrambler(62)
	seen := make([]atomic.Uint64, 62*each/64+1)
	var walkers sync.WaitGroup
	for first := range uint64(62) {
		walkers.Go(func() {
			digits := make([]byte, 4)
			for n := first * each; n < (first+1)*each; n++ {
				scrambler.spell(digits, n)
				scrambler.Encrypt(digits)
				image := scrambler.number(digits)
				if bit := uint64(1) << (image % 64); seen[image/64].Or(bit)&bit != 0 {
					t.Errorf("%d is not the only number to become %v", n, digits)
					return
				}
			}
		})
	}
	walkers.Wait()
}
