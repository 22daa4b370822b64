package codes

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strings"
)

const (
	lowercase = "0123456789abcdefghijklmnopqrstuvwxyz"
	// readable leaves out 0, O, o, 1, l and I.
	readable = "23456789abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ"
	// usable is what stands in a URL as it is, and what look-up never drops.
	usable = Base62 + "-_~"
)

// alphabet returns the characters that a value of --code-alphabet stands for.
func alphabet(name string, secret Secret) (string, error) {
	switch name {
	case "base62":
		return Base62, nil
	case "lowercase":
		return lowercase, nil
	case "readable":
		return readable, nil
	case "shuffled":
		// Sorting by a keyed hash gives the same order in every release of Go.
		characters := []byte(Base62)
		slices.SortFunc(characters, func(a, b byte) int {
			x, y := secret.Derive("alphabet "+string(a)), secret.Derive("alphabet "+string(b))
			return slices.Compare(x[:], y[:])
		})
		return string(characters), nil
	}
	if number, named := strings.CutPrefix(strings.ToLower(name), "base"); named && strings.Trim(number, "0123456789") == "" {
		// Taken as characters, "base58" would be an alphabet of six.
		return "", fmt.Errorf("--code-alphabet: there is no alphabet named %q; use base62, shuffled, lowercase or readable, or list the characters", name)
	}
	for i, r := range name {
		if !strings.ContainsRune(usable, r) || strings.ContainsRune(name[:i], r) {
			return "", fmt.Errorf("--code-alphabet: %q is repeated, or is not an ASCII letter, a digit, -, _ or ~; the named alphabets are base62, shuffled, lowercase and readable", r)
		}
	}
	if len(name) < 2 {
		return "", fmt.Errorf("--code-alphabet needs at least 2 characters")
	}
	return name, nil
}

// shape turns a generator's digits into a code.
type shape struct {
	alphabet string
	// filler is the places, from 1 and ascending, that get a random character.
	filler []int
	check  bool
}

// extra is how many characters a code has beyond its digits.
func (s shape) extra() int {
	if s.check {
		return len(s.filler) + 1
	}
	return len(s.filler)
}

// spell may overwrite digits.
func (s shape) spell(digits []byte) string {
	radix := len(s.alphabet)
	for _, place := range s.filler {
		digits = slices.Insert(digits, place-1, byte(mathrand.IntN(radix)))
	}
	if s.check {
		digits = append(digits, checkDigit(digits, radix))
	}
	for i, d := range digits {
		digits[i] = s.alphabet[d]
	}
	return string(digits)
}

// passes reports whether a code ends in the right check character.
func (s shape) passes(code string) bool {
	digits := make([]byte, len(code))
	for i := range digits {
		d := strings.IndexByte(s.alphabet, code[i])
		if d < 0 {
			return false
		}
		digits[i] = byte(d)
	}
	last := len(digits) - 1
	return last > 0 && digits[last] == checkDigit(digits[:last], len(s.alphabet))
}

// checkDigit is the Luhn mod N algorithm. That adds up the two digits of a
// doubled value, which for an odd N would give two values one sum and so let a
// wrong character through. There the carry is dropped.
func checkDigit(digits []byte, radix int) byte {
	sum := 0
	for i, d := range digits {
		value := int(d)
		if (len(digits)-i)%2 == 1 {
			if value *= 2; value >= radix && radix%2 == 0 {
				value++
			}
		}
		sum += value
	}
	return byte((radix - sum%radix) % radix)
}

// randomDigits returns digits that cannot be predicted, each equally likely.
func randomDigits(radix, length int) []byte {
	digits, noise := make([]byte, 0, length+8), make([]byte, length+8)
	for len(digits) < length {
		_, _ = rand.Read(noise) // never fails
		for _, b := range noise {
			if int(b) < 256-256%radix && len(digits) < length {
				digits = append(digits, byte(int(b)%radix))
			}
		}
	}
	return digits
}

// Unguessable returns a code for a secret link: 16 random base62 characters,
// which is 95 bits, whatever the settings.
func Unguessable() string { return shape{alphabet: Base62}.spell(randomDigits(len(Base62), 16)) }
