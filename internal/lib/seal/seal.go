// Package seal turns bytes into text that a client can hold, and can neither read nor change.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
)

// Sealer is safe for concurrent use.
type Sealer struct {
	aead cipher.AEAD
}

// New returns the sealer of a key.
func New(key [32]byte) (Sealer, error) {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return Sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return Sealer{aead}, err
}

// Seal returns text for a URL or a cookie, which opens only with the same key and scope.
func (s Sealer) Seal(plain, scope []byte) string {
	return base64.RawURLEncoding.EncodeToString(s.aead.Seal(nil, nil, plain, scope))
}

// Open returns what was sealed.
func (s Sealer) Open(text string, scope []byte) ([]byte, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return s.aead.Open(nil, nil, data, scope)
}
