package once

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// Token is the secret that a page puts in its forms. It is never stored.
type Token string

// NewToken returns a token that says when it was made.
func NewToken(now time.Time) Token {
	return Token(strconv.FormatInt(now.Unix(), 10) + "." + rand.Text())
}

// Made returns when a token was made, or the zero time if it does not say.
func (t Token) Made() time.Time {
	text, _, _ := strings.Cut(string(t), ".")
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// Key identifies one sending of a form. It names the record of the result, and
// encrypts it.
type Key struct {
	name   string
	cipher cipher.AEAD
}

// Key returns the key of a form with this token and content. A form that is
// corrected and sent again has another key, and so acts.
func (t Token) Key(content ...string) Key {
	mac := hmac.New(sha256.New, []byte(t))
	for _, part := range content {
		mac.Write(binary.AppendUvarint(nil, uint64(len(part))))
		mac.Write([]byte(part))
	}
	sum := mac.Sum(nil)
	// Neither call fails with a key of 16 bytes.
	block, _ := aes.NewCipher(sum[16:])
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return Key{name: hex.EncodeToString(sum[:16]), cipher: gcm}
}

func (k Key) seal(plain []byte) []byte { return k.cipher.Seal(nil, nil, plain, nil) }

func (k Key) open(sealed []byte) ([]byte, error) { return k.cipher.Open(nil, nil, sealed, nil) }
