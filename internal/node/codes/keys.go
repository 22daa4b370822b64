package codes

import (
	"crypto/hmac"
	"crypto/sha256"

	"duan/internal/link"
	"duan/internal/store"
)

// Base62 lists the characters of a code in the order of their digit values.
const Base62 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// These are part of the stored format: changing one loses every link.
const (
	scramblePurpose = "scramble"
	minUnscrambled  = 4
	maxUnscrambled  = 16
	tagUnscrambled  = "\x01"
	tagVerbatim     = "\x02"
)

// Secret is made at a store's first start. Its links cannot be found without it.
type Secret [32]byte

// Derive returns a key for one purpose, which tells nothing of the others.
func (s Secret) Derive(purpose string) [32]byte {
	mac := hmac.New(sha256.New, s[:])
	mac.Write([]byte(purpose))
	return [32]byte(mac.Sum(nil))
}

// Scrambler returns the store's permutation of codes written in a radix. It
// panics unless the radix is from 2 to 255. Making one is slow, so keep it.
func (s Secret) Scrambler(radix int) *FF1 {
	key := s.Derive(scramblePurpose)
	scrambler, err := NewFF1(key[:16], radix, nil)
	if err != nil {
		panic(err)
	}
	return scrambler
}

// Keys maps links to the ids that they are stored under. The mapping is
// one-to-one and depends on no setting. It is safe for concurrent use.
type Keys struct {
	scrambler *FF1
}

// NewKeys returns the mapping of the store that has this secret.
func NewKeys(secret Secret) *Keys {
	return &Keys{scrambler: secret.Scrambler(len(Base62))}
}

// ID returns the domain followed by the code's key. For a code of 4 to 16 base62
// characters that is the byte 1 and its unscrambled digits, one byte each, so
// that counted codes of one length reach the index in order. For any other it is
// the byte 2 and the code.
func (k *Keys) ID(ref link.Ref) store.ID {
	var buffer [maxUnscrambled]byte
	digits, ok := unscramblable(buffer[:0], ref.Code)
	if !ok {
		return store.ID(ref.Domain + tagVerbatim + ref.Code)
	}
	k.scrambler.Decrypt(digits)
	return store.ID(ref.Domain + tagUnscrambled + string(digits))
}

// unscramblable appends the digit values of a code that is stored unscrambled.
func unscramblable(digits []byte, code string) (_ []byte, ok bool) {
	if len(code) < minUnscrambled || len(code) > maxUnscrambled {
		return nil, false
	}
	for i := range len(code) {
		switch c := code[i]; {
		case '0' <= c && c <= '9':
			digits = append(digits, c-'0')
		case 'a' <= c && c <= 'z':
			digits = append(digits, c-'a'+10)
		case 'A' <= c && c <= 'Z':
			digits = append(digits, c-'A'+36)
		default:
			return nil, false
		}
	}
	return digits, true
}
