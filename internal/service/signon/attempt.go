package signon

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/base64"
	"encoding/json"
	"time"

	"duan/internal/link"
)

// AttemptLength is how long someone may spend on the provider's pages.
const AttemptLength = 15 * time.Minute

// Purpose is what is to follow once the provider has vouched for someone.
type Purpose struct {
	// Connect, if set, is the signed-in user who is connecting their account.
	Connect link.Owner `json:"connect,omitempty"`
	// Next is the page to go to.
	Next string `json:"next,omitempty"`
}

// attempt is a sign-on that has begun. The browser keeps it, sealed, so that any node can finish it.
type attempt struct {
	Purpose
	State    string    `json:"state"`
	Nonce    string    `json:"nonce"`
	Verifier string    `json:"verifier"`
	Expires  time.Time `json:"expires"`
}

type sealer struct {
	aead cipher.AEAD
}

func newSealer(key [32]byte) (sealer, error) {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}, err
}

func (s sealer) seal(a attempt) (string, error) {
	plain, err := json.Marshal(a)
	return base64.RawURLEncoding.EncodeToString(s.aead.Seal(nil, nil, plain, nil)), err
}

// open returns the attempt if it is the one that state names, and has not run out.
func (s sealer) open(sealed, state string, now time.Time) (a attempt, err error) {
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err == nil {
		data, err = s.aead.Open(nil, nil, data, nil)
	}
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil || subtle.ConstantTimeCompare([]byte(a.State), []byte(state)) == 0 || now.After(a.Expires) {
		return attempt{}, errAttemptLost.New()
	}
	return a, nil
}
