package codes

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

const (
	ff1Rounds = 10
	ff1MinLen = 2
)

// FF1 is the format-preserving cipher of NIST SP 800-38G: for each length, a
// keyed permutation of the strings of digits. It is safe for concurrent use.
//
// Lengths are limited so that each half of a string fits a machine integer.
// The standard also asks for a million values or more; that is left to callers,
// as a smaller domain is still permuted.
type FF1 struct {
	block cipher.Block
	radix uint64
	// plans[i] is for strings of ff1MinLen+i digits.
	plans []ff1Plan
}

// ff1Plan is all that depends only on the key, the tweak and the length.
type ff1Plan struct {
	// moduli are radix^u and radix^v, for the even and the odd rounds.
	moduli [2]uint64
	// inputs hold, for each round, the last block of P‖Q with zero in place of
	// the half, XORed with the CBC-MAC of the blocks before it. So a round costs
	// one AES block, whatever the tweak.
	inputs [ff1Rounds][aes.BlockSize]byte
	// wide is set when a round uses 12 bytes of the MAC (the standard's d), not 8.
	wide bool
}

// NewFF1 returns the cipher for an AES key and a radix from 2 to 255.
func NewFF1(key []byte, radix int, tweak []byte) (*FF1, error) {
	if radix < 2 || radix > math.MaxUint8 {
		return nil, fmt.Errorf("FF1: radix %d is not from 2 to 255", radix)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("FF1: %w", err)
	}
	f := &FF1{block: block, radix: uint64(radix)}
	moduli := [2]uint64{f.radix, f.radix}
	for n := ff1MinLen; ; n++ {
		f.plans = append(f.plans, f.newPlan(n, moduli, tweak))
		growing := &moduli[1-n%2]
		if *growing > math.MaxInt64/f.radix {
			return f, nil
		}
		*growing *= f.radix
	}
}

func (f *FF1) newPlan(n int, moduli [2]uint64, tweak []byte) ff1Plan {
	halfBytes := (bits.Len64(moduli[1]-1) + 7) / 8 // the standard's b
	message := []byte{1, 2, 1, 0, 0, byte(f.radix), ff1Rounds, byte(n / 2)}
	message = binary.BigEndian.AppendUint32(message, uint32(n))
	message = binary.BigEndian.AppendUint32(message, uint32(len(tweak)))
	message = append(message, tweak...)
	padding := -(len(tweak) + 1 + halfBytes) & (aes.BlockSize - 1)
	message = append(message, make([]byte, padding+1+halfBytes)...)

	var mac [aes.BlockSize]byte
	for ; len(message) > aes.BlockSize; message = message[aes.BlockSize:] {
		subtle.XORBytes(mac[:], mac[:], message)
		f.block.Encrypt(mac[:], mac[:])
	}
	plan := ff1Plan{moduli: moduli, wide: halfBytes > 4}
	for round := range plan.inputs {
		message[aes.BlockSize-halfBytes-1] = byte(round)
		subtle.XORBytes(plan.inputs[round][:], mac[:], message)
	}
	return plan
}

// MaxLen returns the most digits that Encrypt and Decrypt take.
func (f *FF1) MaxLen() int { return ff1MinLen + len(f.plans) - 1 }

// Encrypt permutes digit values in place, the most significant first. It panics
// unless there are 2 to MaxLen of them, each below the radix.
func (f *FF1) Encrypt(digits []byte) {
	plan, a, b := f.split(digits)
	scratch := new([aes.BlockSize]byte)
	for round := range ff1Rounds {
		sum := a + f.mask(plan, round, b, scratch)
		if modulus := plan.moduli[round%2]; sum >= modulus {
			sum -= modulus
		}
		a, b = b, sum
	}
	f.join(digits, a, b)
}

// Decrypt undoes Encrypt, on the same terms.
func (f *FF1) Decrypt(digits []byte) {
	plan, a, b := f.split(digits)
	scratch := new([aes.BlockSize]byte)
	for round := ff1Rounds - 1; round >= 0; round-- {
		mask := f.mask(plan, round, a, scratch)
		if b < mask {
			b += plan.moduli[round%2]
		}
		a, b = b-mask, a
	}
	f.join(digits, a, b)
}

// mask is the round function: the standard's y, reduced by the round's modulus.
// What is passed to a cipher.Block escapes to the heap, so rounds share scratch.
func (f *FF1) mask(plan *ff1Plan, round int, half uint64, scratch *[aes.BlockSize]byte) uint64 {
	*scratch = plan.inputs[round]
	binary.BigEndian.PutUint64(scratch[8:], binary.BigEndian.Uint64(scratch[8:])^half)
	f.block.Encrypt(scratch[:], scratch[:])
	modulus := plan.moduli[round%2]
	if !plan.wide {
		return binary.BigEndian.Uint64(scratch[:]) % modulus
	}
	return bits.Rem64(uint64(binary.BigEndian.Uint32(scratch[:])), binary.BigEndian.Uint64(scratch[4:]), modulus)
}

func (f *FF1) split(digits []byte) (plan *ff1Plan, a, b uint64) {
	n := len(digits)
	if n < ff1MinLen || n > f.MaxLen() {
		panic(fmt.Sprintf("FF1: %d digits are not from %d to %d", n, ff1MinLen, f.MaxLen()))
	}
	return &f.plans[n-ff1MinLen], f.number(digits[:n/2]), f.number(digits[n/2:])
}

func (f *FF1) join(digits []byte, a, b uint64) {
	f.spell(digits[:len(digits)/2], a)
	f.spell(digits[len(digits)/2:], b)
}

func (f *FF1) number(digits []byte) (n uint64) {
	for _, digit := range digits {
		if uint64(digit) >= f.radix {
			panic("FF1: a digit is not below the radix")
		}
		n = n*f.radix + uint64(digit)
	}
	return n
}

func (f *FF1) spell(digits []byte, n uint64) {
	for i := len(digits) - 1; i >= 0; i-- {
		digits[i], n = byte(n%f.radix), n/f.radix
	}
}
